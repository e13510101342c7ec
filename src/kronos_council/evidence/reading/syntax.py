"""Python source as syntax trees, parsed only as far as a question needs."""

import ast
import re
from array import array
from functools import cache, cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from kronos_council.evidence.code.parsing import parse, walk

if TYPE_CHECKING:
    from kronos_council.evidence.archives import Archive


FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef

IN_STRING = "\x01"
# Closing quotes are optional so that an unclosed string is scanned once, not once per quote.
_LITERAL = re.compile(
    r"#[^\n]*+"
    r'|"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?'
    r"|'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'(?:[^'\\\n]++|\\.)*+'?",
    re.DOTALL,
)
_F_PREFIX = re.compile(r"(?i)\b(?:fr?|rf)\Z")
_FIELD = re.compile(r"\{(?:[^{}]++|\{[^{}]*+\})*+\}?")
_RUN_IN_FIELD = re.compile(r"(?<=\.)[^\W\d]\w*+|\b[^\W\d]\w*+(?=\()")
_DEF = re.compile(r"\n([ \t]{0,200}+)(?:async[ \t]++)?def[ \t]++(\w++)")
_NO_PARAMETERS = ast.arguments([], [], None, [], [], None, [])
_OPENS_BLOCK = re.compile(r"(?m):[^\S\n]*+$")
_WORD = re.compile(r"\w+")
_ONLY_WORDS = bytes(code if _WORD.match(chr(code)) else 32 for code in range(256))


class Unreadable(Exception):
    """The question cannot be answered. `why` is a key in the catalogue's `reasons`."""

    def __init__(self, why: str, detail: str = "") -> None:
        self.why, self.detail = why, detail


def mask(text: str) -> str:
    """Drop comments and empty the strings, keeping every line's number.

    What an f-string calls or fetches is kept, as attributes of the empty string.
    """

    def emptied(match: re.Match[str]) -> str:
        literal = match[0]
        if literal[0] == "#":
            return ""
        kept = ""
        if "{" in literal and _F_PREFIX.search(text, max(0, match.start() - 2), match.start()):
            fields = " ".join(_FIELD.findall(literal))
            kept = "".join(f".{name}" for name in _RUN_IN_FIELD.findall(fields))
        return '""' + kept + f"\n{IN_STRING}" * literal.count("\n")

    return _LITERAL.sub(emptied, text)


class _Lines:
    """A text, cut by line numbers. A list of its lines would be three times its size."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._lengths = array("L", accumulate(map(len, text.split("\n")), initial=0))

    def cut(self, first: int, last: int | None = None) -> str:
        count = len(self._lengths) - 1
        first, last = min(first - 1, count), count if last is None else min(last, count)
        return self._text[self._lengths[first] + first : max(0, self._lengths[last] + last - 1)]


class Source:
    """One file. Its `tree` has functions without bodies; `whole` parses one when it is needed."""

    def __init__(self, text: str, file: str = "", archive: "Archive | None" = None) -> None:
        """Without an archive, it is code of ours that stands in for the standard library's."""
        self.text, self.file, self.archive = text, file, archive
        self.is_stub = file.endswith(".pyi")
        self._functions: dict[int, FunctionNode] = {}

    @cached_property
    def code(self) -> str:
        return mask(self.text)

    @cached_property
    def tree(self) -> ast.Module:
        lines = self.text.split("\n")
        for first, (last, header) in self._spans.items():
            # The body ends on the function's last line, so that nodes keep their true extent.
            lines[first - 1 : last] = [""] * (last - first + 1)
            lines[first - 1] = f"{header}():("
            lines[last - 1] += ")"
        tree = self._parse("\n".join(lines))
        statements = tree.body.copy()
        for node in statements:
            if isinstance(node, ast.ClassDef):
                statements += node.body
            elif isinstance(node, FunctionNode) and node.lineno in self._spans:
                node.args, node.body = _NO_PARAMETERS, []  # these are most of the tree's size
        return tree

    def whole(self, node: FunctionNode) -> FunctionNode:
        first = node.lineno
        if self.is_whole(node):
            return node
        if first not in self._functions:
            text = self._lines.cut(first, self._spans[first][0])
            opening = "if 1:" if text[0] in " \t" else ""
            statement = self._parse(opening + "\n" * (first - 1) + text + "\n").body[0]
            function = statement.body[0] if isinstance(statement, ast.If) else statement
            if not isinstance(function, FunctionNode):
                raise Unreadable("unparsed", self.file)
            self._functions[first] = function
        return self._functions[first]

    def is_whole(self, node: FunctionNode) -> bool:
        return node.name == "<lambda>" or node.lineno not in self._spans

    @property
    def function_code(self) -> str:
        """The code that runs only when something calls it."""
        cut = self._code_lines.cut
        return "\n".join([cut(first, last) for first, (last, _) in self._spans.items()])

    def functions_with(self, pattern: re.Pattern[str]) -> list[FunctionNode]:
        """The outermost functions whose code matches."""
        if not pattern.search(self.function_code):
            return []
        found = (node for node in walk(self.tree) if isinstance(node, FunctionNode))
        return [self.whole(node) for node in found if pattern.search(self.code_of(node))]

    def header_of(self, node: FunctionNode) -> str:
        """A function's code, at least as far as the end of its parameters."""
        code = self.code_of(node)
        end = _OPENS_BLOCK.search(code)
        return code[: end and end.end()].replace("\n", " ")

    def text_of(self, node: ast.stmt | ast.expr | ast.arg) -> str:
        return self._lines.cut(node.lineno, node.end_lineno)

    def code_of(self, node: ast.stmt | ast.expr | ast.arg) -> str:
        return self._code_lines.cut(node.lineno, node.end_lineno)

    @cached_property
    def _lines(self) -> _Lines:
        return _Lines(self.text)

    @cached_property
    def _code_lines(self) -> _Lines:
        return _Lines(self.code)

    @cached_property
    def _spans(self) -> dict[int, tuple[int, str]]:
        """The last line and the header of each outermost function, by its first line."""
        code, spans, position, line = f"\n{self.code}\n.", {}, 0, 0
        while match := _DEF.search(code, position):
            first = line + code.count("\n", position, match.end())
            position, depth = match.end(), 0
            for end in _outdent(len(match[1])).finditer(code, position):
                part, position = code[position : end.start()], end.start()
                depth += sum(map(part.count, "([{")) - sum(map(part.count, ")]}"))
                if depth <= 0:
                    break
            else:
                raise Unreadable("unparsed", self.file)
            body = code[match.end() : position]
            line = first + body.count("\n")
            spans[first] = (first + body.rstrip().count("\n"), match[0][1:])
        return spans

    def _parse(self, text: str) -> ast.Module:
        if tree := parse(text):
            return tree
        raise Unreadable("unparsed", self.file)


@cache
def _outdent(margin: int) -> re.Pattern[str]:
    return re.compile(rf"\n(?<!\\\n)[ \t]{{0,{margin}}}+[^\s)\]}}{IN_STRING}]")


class Place(NamedTuple):
    source: Source
    node: ast.stmt | ast.expr | ast.arg | None = None


def last_name(node: ast.AST) -> str:
    """`c` for `a.b.c`, `a.b.c(x)` and `a.b.c[x]`."""
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "attr", None) or getattr(node, "id", "")


def words(code: str) -> set[str]:
    if code.isascii():  # several times quicker
        return set(code.encode().translate(_ONLY_WORDS).decode().split())
    return set(_WORD.findall(code))


def lines_with(pattern: re.Pattern[str], code: str) -> str:
    """Only the lines with a match, each between newlines. It spares a slow pattern the rest."""
    lines, end = [""], 0
    while match := pattern.search(code, end):
        end = code.find("\n", match.end()) % (len(code) + 1)
        lines.append(code[code.rfind("\n", 0, match.start()) + 1 : end])
    return "\n".join((*lines, ""))


def mentions(text: str, word: str) -> bool:
    """A word may begin with a dot. A pattern for each would take longer to compile than this."""
    at = text.find(word)
    while at >= 0 and (
        _WORD.match(text, at + len(word)) or (at and word[:1] != "." and _WORD.match(text, at - 1))
    ):
        at = text.find(word, at + 1)
    return at >= 0


def bound_names(node: ast.AST) -> set[str]:
    """Every name that a piece of code could bind or delete, in any scope."""
    names = set()
    for part in walk(node):
        if isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Load):
            names.add(part.id)
        elif isinstance(part, ast.alias):
            names.add(part.asname or part.name.partition(".")[0])
        elif isinstance(name := getattr(part, "name", getattr(part, "rest", None)), str):
            names.add(name)
    return names


def quotes(text: str, word: str) -> bool:
    return f'"{word}"' in text or f"'{word}'" in text
