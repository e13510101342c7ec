"""Reading a package's own words: its warnings, errors and docstrings."""

import ast
import re

from kronos_council.core.text import one_line
from kronos_council.evidence.reading.syntax import FunctionNode, mentions

DEPRECATION = re.compile(r"(?i)deprecat")
REMOVAL = re.compile(
    r"(?i)(?<!not be )(?<!n't be )removed|no longer (?:supported|available|exists|accept)"
    r"|(?:has been|was) (?:moved|renamed)"
)
ABOUT_ARGUMENTS = re.compile(
    r"(?i)param|\barg|_arg|kwarg|keyword|\bkw|_kw|positional|\boption\b|passing|support for|default"
    r"|\bvalues?\b|\binputs?\b|behaviou?r"
)

_Q = r"""[`'"*]*"""
_GONE = (
    r"(?:is|are|was|has been|have been)(?: now| being)? (?:deprecated|renamed|pending)"
    r"|will be (?:deprecated|removed)"
)
_WHOLLY = r"(?=\s*(?:[.,;:!(…-]|$|and\b|in\b|since\b|as of\b|from\b|use\b|please\b|to\b|with no))"
_KIND = r"(?:function|method|class|property|attribute|module|alias|decorator|accessor|API)"
_PARAMETER = r"(?:keyword argument|keyword|parameter|argument|kwarg|option|flag|param|arg)s?"
_VERSION = r"v?(\d+(?:\.\d+)+)"
_CODE = (
    r"(?::\w+:)?(?:`+~?\.?([^`\n…]{1,80})`+|'([\w.()=]{1,80})'|\"([\w.()=]{1,80})\""
    r"|([A-Za-z_.][\w.]*\w(?:\(\))?))"
)
_ADVICE = (
    rf"\b(?:[Uu]se|Import) (?:the )?{_CODE}(?: {_KIND}| {_PARAMETER})? instead",
    rf"(?:in favou?r of|renamed to|replaced by|moved to) (?:the )?{_CODE}(?=[.,;]\s|\.?$)",
)


def deprecates_name(message: str, name: str, *, this: bool = True) -> bool:
    """Whether a message says that the thing itself is deprecated, and not some use of it."""
    named = rf"(?:{_KIND} )?{_Q}[\w.…]*?(?<![^\W_]){re.escape(name)}(?:\(\))?{_Q}(?: {_KIND})?"
    subject = rf"(?:^\W*|[.:] )(?:the )?(?:{named}{f'|this {_KIND}' * this})"
    return bool(re.search(rf"(?i){subject} (?:{_GONE}){_WHOLLY}", _flat(message)))


def replacement_in(message: str) -> str | None:
    for pattern in _ADVICE:
        if match := re.search(pattern, _flat(message)):
            *quoted, bare = match.groups()
            # An unquoted word counts only if it could not be plain English.
            if found := next(filter(None, quoted), re.search(r"[._(]|.[A-Z]", bare or "") and bare):
                return str(found)
    return None


def since_in(message: str) -> str | None:
    lead = r"(?i)deprecated(?:::| (?:in|since|as of):?)(?: [A-Za-z][\w-]*){0,2}"
    match = re.search(rf"{lead} {_VERSION}", _flat(message))
    return match[1] if match else None


def docstring(node: ast.AST | None) -> str:
    documented = isinstance(node, FunctionNode | ast.ClassDef | ast.Module)
    return (ast.get_docstring(node) or "") if documented else ""  # type: ignore[arg-type]


def deprecation_note(doc: str, parameters: list[str]) -> str:
    """The part of a docstring that deprecates the whole thing, if any."""
    opening = re.match(r"(?i)\W*(?:deprecated\b|this \w+ (?:is|has been) deprecated).*", doc)
    if opening:
        return doc.partition("\n\n")[0]
    for note in re.finditer(r"(?m)^\.\. deprecated::.*(?:\n(?: .*)?)*", doc):
        subject = re.split(r"(?i)\buse\b|instead|\. ", _flat(note[0])[15:])[0]
        if not (ABOUT_ARGUMENTS.search(subject) or any(_cites(subject, p) for p in parameters)):
            return note[0]
    return ""


def keyword_note(doc: str, keyword: str) -> str:
    """The part of a docstring that speaks of both a keyword and deprecation, if any."""
    if DEPRECATION.search(keyword):
        return ""
    word = re.escape(keyword)
    entry = rf"(?m)^( *)(?::param (?:\S+ )?)?{_Q}{word}{_Q} *(?:[:(].*)?\n(?:\1 .*\n|\n)*"
    for match in re.finditer(entry, doc + "\n"):
        if DEPRECATION.search(match[0]):
            return match[0]
    for note in re.finditer(r"(?m)^\.\. deprecated::.*(?:\n(?: .*)?)*", doc):
        is_of_position = "positionally" in note[0]  # and so not of passing it by name
        if not is_of_position and _cites(re.split(r"(?i)\buse\b", note[0])[0], keyword):
            return note[0]
    return ""


def complaint(message: str) -> str:
    """A message without its advice."""
    return re.split(r"(?i)\buse\b(?! of)|in favou?r of|renamed|replaced", message)[0]


def blames(message: str, word: str) -> bool:
    return mentions(complaint(message), word)


def _cites(text: str, word: str) -> bool:
    return re.search(rf"""[`'"*]{re.escape(word)}[`'"*=]""", text) is not None


def _flat(message: str) -> str:
    return one_line(message[:2000])
