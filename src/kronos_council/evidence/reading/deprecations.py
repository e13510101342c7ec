"""A warning that was met, as it is reported; and words that cast doubt where none was met."""

import ast
import re
from collections.abc import Iterator

from kronos_council.evidence.reading import wording
from kronos_council.evidence.reading.outcomes import Gap, Notice
from kronos_council.evidence.reading.outline import WARNS
from kronos_council.evidence.reading.readings import Deprecation
from kronos_council.evidence.reading.syntax import FunctionNode, Place, last_name
from kronos_council.evidence.reading.values import Value

_SINCE = re.compile(r"_?(?:\w+_)?since(?:_version)?|deprecated_in")
_INSTEAD = re.compile(r"_?(?:alternative|replacement|new_name|new_arg_name)")


def reported(notice: Notice, definition: Place | None) -> Deprecation:
    """A replacement or version that is passed under a telling name beats one read from prose."""
    frames = notice.frames
    decorator = next(
        (frame.function.decorator for frame in frames if frame.function.decorator), None
    )
    if frames and not frames[0].function.decorator:
        decorator = None
    passed: list[tuple[object, Value]] = [
        (keyword.arg, getattr(keyword.value, "value", None))
        for keyword in getattr(decorator and decorator.node, "keywords", [])
    ]
    for written in (
        getattr(definition and definition.node, "decorator_list", []) if notice.mark else []
    ):
        passed += (
            (k.arg, getattr(k.value, "value", None)) for k in getattr(written, "keywords", [])
        )
    passed.append(("since", notice.mark and notice.mark.since))
    for frame in frames:
        if re.search("(?i)warn|deprecat", frame.function.node.name):
            passed += frame.parameters.items()
    message = re.sub(r"^\w+Warning: ", "", notice.message)
    note = wording.deprecation_note(_docstring(definition), _parameters(definition))
    lead = decorator or (frames[1].call if len(frames) > 1 and not notice.mark else None)
    return Deprecation(
        message,
        (lead, notice.place),
        _named(passed, _INSTEAD) or wording.replacement_in(message) or wording.replacement_in(note),
        _named(passed, _SINCE) or wording.since_in(message) or wording.since_in(note),
    )


def _named(passed: list[tuple[object, Value]], parameter: re.Pattern[str]) -> str | None:
    for name, value in passed:
        if parameter.fullmatch(str(name)) and isinstance(value, str) and 0 < len(value) < 200:
            code = re.findall("`+([^`]+)`+", value)
            return str(code[0]) if len(code) == 1 else value
    return None


def is_anothers(notice: Notice, name: str) -> bool:
    """Whether it comes from some other public function that this one happens to use."""
    passed = [f.function for f in notice.frames[1:] if not f.function.scope.function]
    is_near = all(
        re.search(rf"(?i)^_|warn|deprecat|^{re.escape(name)}$", f.node.name)
        or re.search(
            "(?i)warn|deprecat",
            f.scope.module.name + (f.scope.body.node.name if f.scope.body else ""),
        )
        for f in passed
    )
    return not is_near and not wording.blames(notice.message, name)


def doubts_of_name(name: str, definition: Place | None, notices: list[Notice]) -> Iterator[Gap]:
    for notice in notices:
        if wording.deprecates_name(notice.message, name, this=len(notice.frames) < 3):
            yield Gap("may_warn", notice.place, notice.message)
    if definition is None or definition.node is None:
        return
    parameters, node = _parameters(definition), definition.node
    is_a_deprecator = wording.DEPRECATION.match(name) and name.isalpha()  # such as `Deprecated`
    if not is_a_deprecator and wording.deprecation_note(_docstring(definition), parameters):
        yield Gap("documented", definition)
    assigned = node.value if isinstance(node, ast.Assign | ast.AnnAssign) else None
    if isinstance(assigned, ast.Call) and wording.DEPRECATION.search(last_name(assigned)):
        yield Gap("documented", definition)
    for decorator in getattr(node, "decorator_list", ()):
        text = definition.source.text_of(decorator)
        is_of_arguments = wording.ABOUT_ARGUMENTS.search(last_name(decorator)) or any(
            re.search(rf"""["']{p}["']|\b{p}=""", text) for p in parameters
        )
        if wording.DEPRECATION.search(last_name(decorator)) and not is_of_arguments:
            yield Gap("documented", Place(definition.source, decorator))
    if isinstance(node, ast.ClassDef) and "deprecated" in (text := definition.source.text_of(node)):
        strings = re.findall(r"""["']([^\n]{0,200}deprecated[^\n"']{0,40})""", text)
        if any(wording.deprecates_name(string, name, this=False) for string in strings):
            yield Gap("documented", definition)


def doubts_of_keyword(keyword: str, definitions: list[Place]) -> Iterator[Gap]:
    """Its documentation may deprecate it, or the object may keep it and warn of it later."""
    for definition in () if wording.DEPRECATION.search(keyword) else definitions:
        if wording.DEPRECATION.search(getattr(definition.node, "name", "")):
            continue  # what deprecates other things speaks of it throughout
        if wording.keyword_note(_docstring(definition), keyword):
            yield Gap("documented", definition)
        source, node = definition
        for method in node.body if isinstance(node, ast.ClassDef) else ():
            code = source.code_of(method)
            if (
                WARNS.search(code)
                and re.search(rf"self\.{keyword}\b", code)
                and getattr(method, "name", "") != "__init__"
            ) and re.search(rf"(?i)\b{keyword}\b\W[^\n]{{0,60}}deprecated", source.text_of(method)):
                yield Gap("documented", Place(source, method))


def _whole(definition: Place | None) -> ast.AST | None:
    if definition and isinstance(definition.node, FunctionNode):
        return definition.source.whole(definition.node)
    return definition and definition.node


def _docstring(definition: Place | None) -> str:
    return wording.docstring(_whole(definition))


def _parameters(definition: Place | None) -> list[str]:
    node = _whole(definition)
    if definition and isinstance(node, ast.ClassDef):
        inits = (n for n in node.body if isinstance(n, FunctionNode) and n.name == "__init__")
        node = next(map(definition.source.whole, inits), None)
    return (
        [a.arg for a in (*node.args.args, *node.args.kwonlyargs)]
        if isinstance(node, FunctionNode)
        else []
    )
