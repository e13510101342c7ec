"""Keeping reasoning out of a reply, however it is marked and however it is split across chunks."""

import re

_TAG_NAMES = (
    *("think", "thinking", "thought", "reasoning", "Think", "Thought", "THINK"),
    *("Thinking", "THINKING", "scratchpad"),
    *("seed:think", "mm:think", "longcat_think", "ifm|think", "ifm|think_fast", "ifm|think_faster"),
)
# What opens reasoning in the chat templates of open models, and what closes it.
_PAIRS = {f"<{name}>": f"</{name}>" for name in _TAG_NAMES} | {
    "<|channel|>analysis": "<|channel|>final",  # gpt-oss
    "<|channel|>commentary": "<|channel|>final",
    "<|channel>thought": "<channel|>",  # Gemma 4
    "[THINK]": "[/THINK]",  # Mistral
    "◁think▷": "◁/think▷",  # Kimi
    "<|open|>think<|sep|>": "<|close|>think<|sep|>",
    "<|START_THINKING|>": "<|END_THINKING|>",  # Command
    "<|inner_prefix|>": "<|inner_suffix|>",  # Apertus
    "<|think|>": "<|content|>",  # Solar
    "<|think:start|>": "<|think:end|>",
    "<|content_thinking|>": "<|content_text|>",  # Inkling
    "<|begin_of_thought|>": "<|end_of_thought|>",  # OpenThinker
}
_CLOSERS = {*_PAIRS.values(), "[BEGIN FINAL RESPONSE]"}  # Apriel
# What those templates put around the answer.
_WRAPPERS = {
    *("<|start|>assistant", "<|begin|>assistant", "<|message|>", "<|constrain|>json", "<|end|>"),
    *("<|return|>", "<|eom|>", "<|eot|>", "<|message_model|>", "<|end_message|>"),
    *("<|START_RESPONSE|>", "<|END_RESPONSE|>", "<|begin_of_solution|>", "<|end_of_solution|>"),
    *("<|open|>response<|sep|>", "<|close|>response<|sep|>", "<|close|>message<|sep|>"),
    *("<answer>", "</answer>", "<response>", "</response>", "[END FINAL RESPONSE]"),
    *("<|begin_of_box|>", "<|end_of_box|>"),  # GLM
}
# Closers in plain words: gpt-oss without its special tokens, Granite, and Muse.
_WORDED_CLOSER = re.compile(
    r"\A\s*(?:analysis.*assistantfinal|(?:to=self.*)?to=user"
    r"|Here(?: is|'s) my thought process:.*Here(?: is|'s) my response:)",
    re.S,
)
_MARKERS = {*_PAIRS, *_CLOSERS, *_WRAPPERS}
_MARKER = re.compile(f"({'|'.join(map(re.escape, _MARKERS))})")
_UNFINISHED = {marker[:size] for marker in _MARKERS for size in range(1, len(marker))}
_LONGEST = max(map(len, _MARKERS))
_MARKER_START = re.compile(r"[<\[◁]")
_QUOTE = re.compile(r'(?<!\\)"')


class ThoughtFilter:
    """A marker in code or quotes, or a tag in mid-line that is never closed, is only talked about.

    Some chat templates open the reasoning themselves. So with `hold`, the reply is kept back
    until a closing marker, or its end, shows what it was.
    """

    def __init__(self, *, hold: bool) -> None:
        self.seen = False
        self.unopened = False
        """Reasoning was closed that nothing had opened."""
        self._inside = self._fenced = self._shown_in_code = False
        self._doubtful: str | None = "" if hold else None
        self._unfinished = ""
        self._line = ""

    def thought_apart(self) -> None:
        """The provider has sent reasoning in a field of its own."""
        self.seen = True
        if self._doubtful == "":
            self._doubtful = None

    def feed(self, text: str) -> str:
        """Return the part of `text` that is known to be speech."""
        text, self._unfinished = self._unfinished + text, ""
        if not _MARKER_START.search(text):
            return self._plain(text)
        *parts, last = _MARKER.split(text)
        starts = _MARKER_START.finditer(last, max(len(last) - _LONGEST, 0))
        cut = next((m.start() for m in starts if last[m.start() :] in _UNFINISHED), len(last))
        self._unfinished, speech = last[cut:], ""
        for number, part in enumerate([*parts, last[:cut]]):
            speech = self._marker(part, speech) if number % 2 else speech + self._plain(part)
        return speech

    def finish(self) -> str:
        """Return what was held back and turned out to be speech."""
        held, found = _WORDED_CLOSER.subn("", self._doubtful or "")
        if found:
            self.seen = self.unopened = True
        return "" if self._inside else held + self._unfinished

    def _plain(self, text: str) -> str:
        *lines, self._line = (self._line + text).split("\n")
        if self._inside:
            return ""
        for line in lines:
            self._fenced ^= line.lstrip().startswith("```") and line.count("```") == 1
        if self._doubtful is None:
            return text
        self._doubtful += text
        return ""

    def _marker(self, marker: str, speech: str) -> str:
        """Return `speech`, which came just before the marker, with the marker's effect on it."""
        special = marker.startswith("<|")
        if self._is_talked_about(marker) or (marker in _WRAPPERS and not (special or self.seen)):
            return speech + self._plain(marker)
        if marker in _CLOSERS:
            if not (self._inside or self.seen or self._doubtful):
                speech = ""
            self.unopened |= not (self._inside or self.seen)
            self.seen, self._inside, self._fenced = True, False, False
            self._doubtful, self._line = None, ""
        elif marker in _PAIRS and self._line.strip() and not special:
            self._doubtful = self._doubtful or ""
            self._plain(marker)
        elif marker in _PAIRS:
            self.seen = self._inside = True
            speech, self._doubtful = speech + (self._doubtful or ""), None
        return speech

    def _is_talked_about(self, marker: str) -> bool:
        line = self._line
        in_code, in_quotes = line.count("`") % 2, len(_QUOTE.findall(line)) % 2
        if (in_code and line.endswith("`")) or (in_quotes and line.endswith('"')):
            return True
        if self._inside:
            return False
        if self._fenced:
            # Reasoning that nothing opened may leave a fence open; an example opens its tag.
            self._shown_in_code |= marker not in _CLOSERS
            if self._shown_in_code:
                return True
        return bool(in_code or (in_quotes and line.lstrip().startswith(("{", '"'))))
