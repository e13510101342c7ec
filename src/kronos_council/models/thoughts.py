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
_MARKER = re.compile("|".join(map(re.escape, _MARKERS)))
_UNFINISHED = {marker[:size] for marker in _MARKERS for size in range(1, len(marker))}
_LONGEST = max(map(len, _MARKERS))
_MARKER_START = re.compile(r"[<\[◁]")
_QUOTE = re.compile(r'(?<!\\)"')
_FENCE = re.compile(r"^[ \t]*```(?!.*```).*", re.M)
_JSON_LINE = re.compile(r'\s*\{\s*"|\s*"\w+"\s*:|\s+"')
_JSON_GOES_ON = re.compile(r'\s*(?:[}\]]|,?\s*$|,\s*")')
_WORD_GOES_ON = re.compile("[A-Za-z0-9]")  # A Korean particle may follow a closing mark.


class ThoughtFilter:
    """A marker in code or quotes, or a tag in mid-line that is never closed, is only talked about.

    Some chat templates open the reasoning themselves. So with `hold`, the reply is kept back
    until a closing marker, or its end, shows what it was. Reasoning may also leave a backtick or
    a quote open, so from a marker that seems to be within one, the rest is read at the end.
    """

    def __init__(self, *, hold: bool) -> None:
        self.seen = False
        self.unopened = False
        """Reasoning was closed that nothing had opened."""
        self._inside = self._fenced = self._shown_in_code = self._awaits_the_end = False
        self._doubtful: str | None = "" if hold else None
        self._speech = self._unread = self._line = ""

    def thought_apart(self) -> None:
        """The provider has sent reasoning in a field of its own."""
        self.seen = True
        if self._doubtful == "":
            self._doubtful = None

    def feed(self, text: str) -> str:
        """Return the part of `text` that is known to be speech."""
        self._unread += text
        if not self._awaits_the_end:
            self._read(is_whole=False)
        if self._awaits_the_end:
            return ""
        speech, self._speech = self._speech, ""
        return speech

    def finish(self) -> str:
        """Return what was held back and turned out to be speech."""
        self._read(is_whole=True)
        held, found = _WORDED_CLOSER.subn("", self._doubtful or "")
        if found:
            self.seen = self.unopened = True
        return self._speech + held

    def _read(self, *, is_whole: bool) -> None:
        text, done, end = self._unread, 0, len(self._unread)
        if _MARKER_START.search(text):
            for found in _MARKER.finditer(text):
                self._plain(text[done : found.start()])
                marker, done = found[0], found.end()
                mark = self._open_mark(marker)
                if mark and not is_whole:
                    self._unread, self._awaits_the_end = text[found.start() :], True
                    return
                if mark and _closes(mark, self._line, marker, text[done:]):
                    self._plain(marker)
                else:
                    self._marker(marker)
            starts = () if is_whole else _MARKER_START.finditer(text, max(end - _LONGEST, done))
            end = next((m.start() for m in starts if text[m.start() :] in _UNFINISHED), end)
        self._plain(text[done:end])
        self._unread = text[end:]

    def _plain(self, text: str) -> None:
        lines, _, self._line = (self._line + text).rpartition("\n")
        if self._inside:
            return
        if lines:
            self._fenced ^= len(_FENCE.findall(lines)) % 2 == 1
        if self._doubtful is None:
            self._speech += text
        else:
            self._doubtful += text

    def _marker(self, marker: str) -> None:
        special = marker.startswith("<|")
        if marker in _CLOSERS:
            if not (self._inside or self.seen or self._doubtful):
                self._speech = ""
            self.unopened |= not (self._inside or self.seen)
            self.seen, self._inside, self._fenced = True, False, False
            self._doubtful, self._line = None, ""
        elif self._fenced and not self._inside:
            self._plain(marker)
        elif marker in _WRAPPERS:
            self._plain("" if special or self.seen else marker)
        elif self._line.strip() and not special:
            self._doubtful = self._doubtful or ""
            self._plain(marker)
        else:
            self.seen = self._inside = True
            self._speech, self._doubtful = self._speech + (self._doubtful or ""), None

    def _open_mark(self, marker: str) -> str:
        """The backtick, quote or fence within which the marker seems to stand, if any."""
        line = self._line
        in_code, in_quotes = line.count("`") % 2, len(_QUOTE.findall(line)) % 2
        if in_quotes and not self._inside and _JSON_LINE.match(line):
            return '"'
        if (in_code and line.endswith("`")) or (in_quotes and line.endswith('"')):
            return line[-1]
        if self._inside:
            return ""
        if self._fenced:
            # Reasoning that nothing opened may leave a fence open; an example opens its tag.
            self._shown_in_code |= marker in _PAIRS
            if self._shown_in_code:
                return "```"
            if line.endswith("'"):
                return "'"
        return "`" * in_code


def _closes(mark: str, before: str, marker: str, rest: str) -> bool:
    """Whether the `rest` of the reply closes the `mark` that the line `before` a marker left open.

    An answer may have a stray mark of its own, so this one must stand as a closing mark does.
    """
    if mark == "```":
        fences = _FENCE.findall(rest)
        return len(fences) % 2 == 1 and not fences[0].strip("` \t\r")
    line = rest.partition("\n")[0].replace("```", "")
    if line.startswith(mark) and line[1:2] in " .,;:?)]":
        return True
    within, *after = _QUOTE.split(line) if mark == '"' else line.split(mark)
    if len(after) % 2 == 0:
        return False
    if mark == '"' and _JSON_LINE.match(before) and _JSON_GOES_ON.match(line, len(within) + 1):
        return True
    span = before.rpartition(mark)[2] + marker + within
    if span != span.strip() or _WORD_GOES_ON.match(after[0]):
        return False
    is_example = marker not in _CLOSERS or any(opener in span for opener in _PAIRS)
    is_literal = f"'{marker}'" in span or f'"{marker}"' in span
    return is_example or is_literal or " " not in within
