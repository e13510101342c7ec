"""The catalogue against itself, and against the source that uses it."""

import ast
import pickle
import re
from functools import cache
from string import Formatter

import pytest

from kronos_council.core import errors
from kronos_council.core.messages import CATALOGUE, Message, section

SOURCE = CATALOGUE.parent
PAGE_CODE = (".js", ".html")
SECTIONS = sorted(path.stem for path in CATALOGUE.glob("*.toml"))
ENTRIES = {f"{name}.{key}": entry for name in SECTIONS for key, entry in section(name).items()}


def blanks(template):
    return {re.match(r"\w*", part[1])[0] for part in Formatter().parse(template) if part[1]}


@cache
def nodes_by_kind():
    found = {ast.Call: [], ast.Constant: [], ast.JoinedStr: []}
    for path in SOURCE.rglob("*.py"):
        name = str(path.relative_to(SOURCE))
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if type(node) in found:
                found[type(node)].append((f"{name}:{node.lineno}", node))
    return found


def nodes(kind):
    return nodes_by_kind()[kind]


def calls_of(*names):
    for place, call in nodes(ast.Call):
        if getattr(call.func, "id", getattr(call.func, "attr", None)) in names:
            yield place, call


def test_every_entry_has_both_languages_with_the_same_blanks():
    uneven = [
        code
        for code, entry in ENTRIES.items()
        if entry.keys() != {"en", "ko"} or blanks(entry["en"]) != blanks(entry["ko"])
    ]
    assert uneven == []


def test_every_code_in_the_source_exists_and_is_given_its_values():
    wrong = []
    for place, call in calls_of("Message", "say", "_say"):
        code = getattr(call.args[0], "value", None) if call.args else None
        if isinstance(code, str) and "." in code:
            given = {keyword.arg for keyword in call.keywords}
            if code not in ENTRIES or not (None in given or blanks(ENTRIES[code]["en"]) <= given):
                wrong.append(f"{place} {code}")
    assert wrong == []


def test_no_entry_is_unused():
    """A code is used whole, or through a template that begins with its section."""
    whole = {node.value for _, node in nodes(ast.Constant)}
    templates = [
        "".join(re.escape(p.value) if isinstance(p, ast.Constant) else r"\w+" for p in node.values)
        for _, node in nodes(ast.JoinedStr)
        if getattr(node.values[0], "value", None) and isinstance(node.values[0], ast.Constant)
    ]
    # The page has its own section and the labels, by their bare keys.
    page = "".join(p.read_text("utf-8") for p in SOURCE.glob("web/**/*") if p.suffix in PAGE_CODE)
    for bare in ("page", "labels"):
        whole |= {f"{bare}.{key}" for key in re.findall(r"""["'`](\w+)["'`]""", page)}
        ends = re.findall(r"`(\w*)\$\{[^}]*\}(\w*)`", page)
        templates += [rf"{bare}\.{start}[\w-]+{end}" for start, end in ends if start or end]
    made = re.compile("|".join(templates))
    assert [code for code in ENTRIES if code not in whole and not made.fullmatch(code)] == []


def test_no_error_of_ours_is_raised_with_plain_text():
    kinds = [name for name, kind in vars(errors).items() if hasattr(kind, "exit_status")]
    plain = []
    for place, call in calls_of(*kinds):
        # These two take their code first.
        at = int(ast.unparse(call.func).endswith(("Refused", "Stopped")))
        if call.args[at:] and isinstance(call.args[at], ast.Constant | ast.JoinedStr):
            plain.append(place)
    assert plain == [], " ".join(plain)


@pytest.mark.parametrize(
    "error",
    [
        errors.BadInput(Message("errors.still_running", id=Message("errors.stopped"))),
        errors.StillRunning("3f9a"),
        errors.Refused("daily_usd", Message("errors.stopped"), 60),
        errors.ModelFailed("A model of the user's own said so.", "idle", billed=False),
        errors.Stopped("shutdown"),
    ],
    ids=lambda error: type(error).__name__,
)
def test_an_error_crosses_to_another_process_whole(error):
    copy = pickle.loads(pickle.dumps(error))

    assert (type(copy), str(copy), copy.words("ko")) == (type(error), str(error), error.words("ko"))
    assert repr(vars(copy)) == repr(vars(error))
