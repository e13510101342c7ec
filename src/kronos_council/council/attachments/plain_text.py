"""A text file as the seats must see it: all that it holds, and nothing hidden."""

import re

from kronos_council.core.messages import Message
from kronos_council.council.attachments.upload import NotText

# Short texts fit many code pages, so the guess is kept to those that people still save in.
_DECLARED = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")
_GUESSED = ("utf-16-le", "utf-16-be", "cp1252", "cp949", "cp932", "gb18030", "cp1251")
# Controls but tab and newline, and all that has no width or changes the direction of the text.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u180e\u200b-\u200f\u2028-\u202e"
    "\u2060-\u206f\u3164\ud800-\udfff\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e01ef]"
)


def decode(name: str, content: bytes) -> tuple[str, list[Message]]:
    """The text, with a notice if its encoding was guessed."""
    from chardet import detect

    found = detect(content, include_encodings=_DECLARED + _GUESSED, compat_names=False)
    encoding = found["encoding"] or "utf-8"
    text = content.decode(encoding, "backslashreplace")
    if "\0" in text:
        raise NotText(Message("attachments.binary", name=name))
    if encoding in _DECLARED:
        return text, []
    return text, [Message("attachments.guessed_encoding", name=name, encoding=encoding.upper())]


def visible(text: str) -> str:
    """Lines keep their numbers. Their endings show only where they differ, as in a diff."""
    if text.count("\r\n") == text.count("\n"):
        text = text.replace("\r\n" if "\n" in text else "\r", "\n")
    shown = _INVISIBLE.sub(lambda m: "␍" if m[0] == "\r" else f"⟨U+{ord(m[0]):04X}⟩", text)
    return shown.rstrip("\n")
