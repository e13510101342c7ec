"""What people type: `pd.DataFrame.append`, `.dict()`, `read_csv(sep=)` or any line of Python."""

import ast
import re
import unicodedata
from itertools import takewhile
from textwrap import dedent
from typing import NamedTuple

from kronos_council.core.errors import BadInput
from kronos_council.core.messages import Message
from kronos_council.core.text import one_line, printable
from kronos_council.evidence.chains import Argument, Attribute, Call, Chain, Step
from kronos_council.evidence.code.expressions import BUILT_IN
from kronos_council.evidence.code.parsing import parse
from kronos_council.evidence.code.sites import MAX_STEPS, Site
from kronos_council.evidence.code.statements import extract

MAX_SPELLINGS = 50
MAX_SPELLING_CHARS = 500
MAX_PARTS = 20

TYPED = "."
"""The module of a name that the text does not import."""
SOMETHING = "__something__"
"""What `.dict()` is a member of."""

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_STRING_OR_NO_VALUE = re.compile(r"""("[^"\n]*"|'[^'\n]*')|(?<=[\w ])=(?=\s*[,)])""")


class Spelling(NamedTuple):
    """One use in what was typed."""

    text: str
    chains: tuple[Chain | None, ...]
    """Each thing that it may be. None is a member of something that the text does not show."""
    on_the_way: bool = False
    """Another use goes on from it, so it is worth a word only if it is deprecated."""
    awaited: bool = False
    may_be_own: bool = False
    """A bare name among other uses, which the user's own code may define."""


def parse_spellings(typed: str) -> list[Spelling]:
    if len(typed) > MAX_SPELLING_CHARS:
        raise BadInput(Message("check.too_long", count=len(typed), limit=MAX_SPELLING_CHARS))
    # A byte that is no text reaches us as a lone surrogate, which no finding could repeat.
    if not re.search("[\ud800-\udfff]", typed) and (spellings := read_spellings(typed)):
        return spellings
    raise BadInput(Message("check.no_spelling", typed=one_line(typed), limit=MAX_PARTS))


def read_spellings(typed: str) -> list[Spelling]:
    """Every use in the text, in its order. There are none if it is not Python."""
    code = _as_python(typed)
    if not (tree := parse(code) or parse(f"{code} ...")):  # the head of a block
        return []
    try:
        # `open` is Python's own in `open(df.name)`, and the package's when it is all there is.
        sites = _uses(tree, code, BUILT_IN) or _uses(tree, code, frozenset())
    except RecursionError:
        return []
    chains = [chain for site in sites for chain in _chains(site) if chain]
    if any(len(c.names) > MAX_PARTS + 2 or len(c.steps) >= MAX_STEPS for c in chains):
        return []
    spellings = {}
    for site in sorted(sites, key=lambda site: site.span):
        before, text = _text_of(site, code)
        spelled = tuple(chain and _as_meant(chain) for chain in _chains(site))
        spellings[spelled] = Spelling(
            text, spelled, _is_on_the_way(site, chains), before.endswith("await ")
        )
    if sum(not spelling.on_the_way for spelling in spellings.values()) > 1:
        return [s._replace(may_be_own=_is_bare(s)) for s in spellings.values()]
    return [s if s.on_the_way else s._replace(text=typed) for s in spellings.values()]


def _is_bare(spelling: Spelling) -> bool:
    return any(c and c.module == TYPED and len(c.names) == 3 for c in spelling.chains)


def _as_python(typed: str) -> str:
    text = unicodedata.normalize("NFKC", printable(typed)).translate(_STRAIGHT_QUOTES)
    text = re.sub(r"^\s*```(?:py\w*)?\n", "", text)
    text = dedent(text).strip("` \t\n").rstrip("` .,;")
    if quoted := re.fullmatch(r"""(["'])`*((?:(?!\1).)*?)[`.,;]*\1""", text):
        text = quoted[2].strip()
    text = re.sub(r"(?m)^(?:>>>|\.\.\.) ", "", text)
    text = re.sub(r"^@(?=.*\Z)", "", text)
    text = re.sub(r"^([\w.]+):(?=[\w.]+(?:\(.*\))?$)", r"\1.", text)  # as entry points are written
    text = re.sub(r"^(await )?\.(?=[^\W\d])", rf"\1{SOMETHING}.", text)
    return _STRING_OR_NO_VALUE.sub(lambda match: match[1] or "=...", text)


def _uses(tree: ast.Module, code: str, built_in: frozenset[str]) -> list[Site]:
    """All but variables that are only handed on, such as `row` in `df.append(row)`."""
    alone = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr):
            parts = node.value.elts if isinstance(node.value, ast.Tuple) else [node.value]
            alone |= {(part.lineno, part.col_offset) for part in parts if type(part) is ast.Name}

    def is_variable(site: Site) -> bool:
        match site.value:
            case (Chain(module, (Attribute(name),)),) if module == TYPED and not site.member:
                return site.span[:2] not in alone and (name == name.lower() or name.isupper())
        return False

    def is_defined_here(site: Site) -> bool:
        return any(c and c.module == TYPED and c.names[2].startswith(" ") for c in site.value)

    def calls_a_built_in(site: Site) -> bool:
        return not any(site.value) and isinstance(site.member[0], Call)

    sites, _ = extract(tree, code, TYPED, built_in)
    return [s for s in sites if not (is_variable(s) or is_defined_here(s) or calls_a_built_in(s))]


def _chains(site: Site) -> tuple[Chain | None, ...]:
    if any(site.value) or not site.receiver:
        return site.value
    return (Chain.of(TYPED, site.receiver).then(*site.member),)


def _is_on_the_way(site: Site, chains: list[Chain]) -> bool:
    def goes_on(chain: Chain) -> bool:
        last = chain.steps[-1:]
        if last and isinstance(last[0], Call) and last[0].arguments:
            return False
        length = len(chain.steps)
        return any(
            other.module == chain.module and other != chain and other.steps[:length] == chain.steps
            for other in chains
        )

    return all(chain and goes_on(chain) for chain in _chains(site))


def _as_meant(chain: Chain) -> Chain:
    """`f()`, `f(...)` and `f(keyword=)` leave out the other arguments. `Class.f(x)` lacks self."""
    steps: list[Step] = []
    for step in chain.steps:
        if isinstance(step, Call):
            holder = steps[-2] if len(steps) > 1 else None
            on_class = isinstance(holder, Attribute) and not holder.name.islower()
            is_whole = step.arguments and all(a.literal != "..." for a in step.arguments)
            if not is_whole or on_class:
                leading = takewhile(_is_in_place, step.arguments)
                step = Call((*leading, *sketched(step).arguments))
        steps.append(step)
    return Chain(chain.module, tuple(steps))


def _is_in_place(argument: Argument) -> bool:
    return not (argument.keyword or argument.star or argument.literal == "...")


def sketched(call: Call) -> Call:
    """A call that may leave out arguments, so that only its keywords can be trusted."""
    keywords = (a for a in call.arguments if a.keyword)
    return Call(tuple(Argument(a.keyword) if a.literal == "..." else a for a in keywords))


def _text_of(site: Site, code: str) -> tuple[str, str]:
    """What comes before a use, and the use."""
    lines = code.encode().split(b"\n")
    first, start, last, end = site.span
    through = b"\n".join([*lines[first - 1 : last - 1], lines[last - 1][:end]])
    text = through[start:].decode(errors="ignore").replace("=...", "=").replace(SOMETHING, "")
    return through[:start].decode(errors="ignore"), one_line(text)
