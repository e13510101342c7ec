"""Python source as syntax trees, parsed only as far as a question needs."""

import ast
import re
import threading
import warnings
from functools import cached_property
from typing import NamedTuple

from kronos_council.evidence.archives import Archive

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef

WARNING_WORDS = re.compile(r"(?i)warn|deprecat")

_FILENAME = "<wheel>"
_IN_STRING = "\x01"
# Closing quotes are optional so that an unclosed string is scanned once, not once per quote.
_LITERAL = re.compile(
    r"#[^\n]*+"
    r'|"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?'
    r"|'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'(?:[^'\\\n]++|\\.)*+'?",
    re.DOTALL,
)
_DEF = re.compile(r"\n([ \t]{0,200}+)(?:async[ \t]++)?def[ \t]++(\w++)")
_WORD = re.compile(r"\w+")
_GROWS = re.compile(
    r"[\s(](\w++)(?:\.(?:append|extend|add|update|setdefault|insert)\(|\[[^\n\]]{0,99}+\] *+=(?!=))"
)
_PARSING = threading.Lock()  # CPython 3.11 and 3.12 share the parser's depth count among threads


class Unreadable(Exception):
    """The question cannot be answered. `why` is a key in the phrasebook."""

    def __init__(self, why: str, detail: str = "") -> None:
        self.why, self.detail = why, detail


def mask(text: str) -> str:
    """Drop comments and empty the strings, keeping every line's number."""

    def emptied(match: re.Match[str]) -> str:
        literal = match[0]
        return "" if literal[0] == "#" else '""' + f"\n{_IN_STRING}" * literal.count("\n")

    return _LITERAL.sub(emptied, text)


class Source:
    """One file. Its `tree` has functions without bodies; `whole` parses one when it is needed."""

    def __init__(self, wheel: Archive, file: str) -> None:
        self.wheel, self.file = wheel, file
        self.text = wheel.read(file) if file else ""
        self._functions: dict[int, FunctionNode] = {}

    @cached_property
    def code(self) -> str:
        return mask(self.text)

    @cached_property
    def tree(self) -> ast.Module:
        lines = self._lines.copy()
        for first, (last, header) in self._spans.items():
            # The body ends on the function's last line, so that nodes keep their true extent.
            lines[first - 1 : last] = [""] * (last - first + 1)
            lines[first - 1] = f"{header}():("
            lines[last - 1] += ")"
        return self._parse("\n".join(lines))

    def whole(self, node: FunctionNode) -> FunctionNode:
        first = node.lineno
        if first not in self._spans or node.name == "<lambda>":
            return node
        if first not in self._functions:
            text = "\n".join(self._lines[first - 1 : self._spans[first][0]])
            opening = "if 1:" if text[0] in " \t" else ""
            statement = self._parse(opening + "\n" * (first - 1) + text + "\n").body[0]
            function = statement.body[0] if isinstance(statement, ast.If) else statement
            if not isinstance(function, FunctionNode):
                raise Unreadable("unparsed", self.file)
            self._functions[first] = function
        return self._functions[first]

    @cached_property
    def rebound_by_functions(self) -> set[str]:
        return set(re.findall(r"\w+", " ".join(re.findall(r"global ([\w, ]+)", self.code))))

    @cached_property
    def grown_by_functions(self) -> set[str]:
        """The names of the containers that some function may add to."""
        bodies = (self._code_lines[first:last] for first, (last, _) in self._spans.items())
        return containers_grown_in("\n".join(line for body in bodies for line in ("", *body)))

    def text_of(self, node: ast.stmt | ast.expr | ast.arg) -> str:
        return "\n".join(self._lines[node.lineno - 1 : node.end_lineno])

    def code_of(self, node: ast.stmt | ast.expr | ast.arg) -> str:
        return "\n".join(self._code_lines[node.lineno - 1 : node.end_lineno])

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _code_lines(self) -> list[str]:
        return self.code.split("\n")

    @cached_property
    def _spans(self) -> dict[int, tuple[int, str]]:
        """The last line and the header of each outermost function, by its first line."""
        code, spans, position, line = f"\n{self.code}\n.", {}, 0, 0
        while match := _DEF.search(code, position):
            first = line + code.count("\n", position, match.end())
            outdent = re.compile(rf"(?<!\\)\n[ \t]{{0,{len(match[1])}}}+[^\s)\]}}{_IN_STRING}]")
            position, depth = match.end(), 0
            for end in outdent.finditer(code, position):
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
        if tree := _parsed(text):
            return tree
        from kronos_council.evidence.reading.newer_syntax import as_older_python

        if tree := _parsed(as_older_python(text)):
            return tree
        raise Unreadable("unparsed", self.file)


class Place(NamedTuple):
    source: Source
    node: ast.stmt | ast.expr | ast.arg | None = None


def last_name(node: ast.AST) -> str:
    """`c` for `a.b.c`, `a.b.c(x)` and `a.b.c[x]`."""
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "attr", None) or getattr(node, "id", "")


def containers_grown_in(code: str) -> set[str]:
    return set(_GROWS.findall(code))


def mentions(text: str, word: str) -> bool:
    return word in text and word in _WORD.findall(text)


def quotes(text: str, word: str) -> bool:
    return f'"{word}"' in text or f"'{word}'" in text


def _parsed(text: str) -> ast.Module | None:
    with _PARSING:
        # A package's invalid escapes are no concern of our user's.
        warnings.filterwarnings("ignore", module=_FILENAME)
        try:
            return ast.parse(text, _FILENAME)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None
