"""The requirements that are written in Python files. Nothing of them is run."""

import ast
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from kronos_council.evidence.code.guards import last_name
from kronos_council.evidence.code.parsing import parse, walk

_INLINE = re.compile(r"(?m)^# /// script *\r?\n((?:#(?! ///).*\n)*+)# /// *\r?$")
_LISTS = ("install_requires", "extras_require", "tests_require")


def lists_requirements(setup: bytes) -> bool:
    """Many a module that is called `setup.py` builds nothing."""
    return any(word.encode() in setup for word in _LISTS)


def has_inline_metadata(script: bytes) -> bool:
    is_likely = b"# /// script" in script
    return is_likely and bool(inline_metadata(script.decode("utf-8-sig", "replace")))


def inline_metadata(text: str) -> dict[str, Any]:
    """A script's own table, by PEP 723. One that is no TOML may be a sketch in a docstring."""
    with suppress(ValueError, RecursionError):
        if block := _INLINE.search(text):
            return tomllib.loads(re.sub(r"(?m)^# ?", "", block[1]))
    return {}


def setup_metadata(text: str) -> dict[str, Any]:
    """What `setup.py` spells out, in the form of the `project` table."""
    given: dict[str, list[ast.expr]] = {}
    names: list[ast.expr] = []
    for node in walk(parse(text) or ast.Pass()):
        match node:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.Assign(targets=[ast.Subscript(slice=ast.Constant(str(name)))], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                | ast.AugAssign(target=ast.Name(id=name), value=value)
                | ast.keyword(arg=str(name), value=value)
            ):
                given.setdefault(name, []).append(value)
            case ast.Dict():
                for key, value in zip(node.keys, node.values, strict=True):
                    if isinstance(key, ast.Constant) and key.value in _LISTS:
                        given.setdefault(key.value, []).append(value)
            case ast.Call() if last_name(node) == "setup":
                names += (keyword.value for keyword in node.keywords if keyword.arg == "name")

    def spelled(*nodes: ast.expr) -> list[str]:
        return list(_lines(list(nodes), dict(given)))

    return {
        "name": next(iter(spelled(*names)), None),
        "requires-python": next(iter(spelled(ast.Name("python_requires"))), None),
        "dependencies": spelled(*map(ast.Name, _LISTS)),
    }


def _lines(nodes: list[ast.expr], given: dict[str, list[ast.expr]]) -> Iterator[str]:
    """Only whole literals count: a piece of a computed one may be another package's name."""
    for node in nodes:
        match node:
            case ast.Constant(value=str(text)):
                yield from text.splitlines()
            case ast.Name():
                yield from _lines(given.pop(node.id, []), given)
            case ast.List() | ast.Tuple() | ast.Set():
                yield from _lines(node.elts, given)
            case ast.Dict():
                yield from _lines(node.values, given)
            case ast.Starred():
                yield from _lines([node.value], given)
            case ast.BinOp(op=ast.Add()) if not _has_text(node, given):
                yield from _lines([node.left, node.right], given)


def _has_text(node: ast.expr, given: dict[str, list[ast.expr]]) -> bool:
    if isinstance(node, ast.BinOp):
        return _has_text(node.left, given) or _has_text(node.right, given)
    values = given.get(node.id, ()) if isinstance(node, ast.Name) else (node,)
    return any(isinstance(value, ast.Constant | ast.JoinedStr) for value in values)
