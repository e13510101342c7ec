"""Python source as a syntax tree, whichever Python 3 it was written for."""

import ast
import threading
import warnings

_FILENAME = "<source>"
_PARSING = threading.Lock()  # CPython 3.11 and 3.12 share the parser's depth count among threads


def parse(text: str) -> ast.Module | None:
    if tree := _parsed(text):
        return tree
    from kronos_council.evidence.code.newer_syntax import as_older_python

    return _parsed(as_older_python(text.encode(errors="replace").decode()))


def walk(node: ast.AST) -> list[ast.AST]:
    """As `ast.walk`, but without the contexts, and in a third of the time."""
    found = [node]
    for parent in found:
        for name in parent._fields:
            child = getattr(parent, name, None)
            if type(child) is list:
                found += [one for one in child if isinstance(one, ast.AST)]
            elif name != "ctx" and isinstance(child, ast.AST):
                found.append(child)
    return found


def parameters(node: ast.arguments) -> list[ast.arg]:
    starred = filter(None, (node.vararg, node.kwarg))
    return [*node.posonlyargs, *node.args, *node.kwonlyargs, *starred]


def _parsed(text: str) -> ast.Module | None:
    with _PARSING:
        warnings.filterwarnings("ignore", module=_FILENAME)  # such as an invalid escape
        try:
            return ast.parse(text, _FILENAME)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None
