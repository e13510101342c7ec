"""What the reader does not follow is a gap, and never passes for nothing."""

import ast

import pytest

from kronos_council import check
from kronos_council.evidence.chains import Argument, Attribute, Call, Chain, InstanceOf
from kronos_council.evidence.reader import Reader
from kronos_council.evidence.reading import expressions, statements
from kronos_council.evidence.releases import Releases

WARN = "warnings.warn('Use the new one', DeprecationWarning)"


@pytest.fixture
def reader(wheel_file):
    def read(files):
        releases = Releases()
        return Reader(releases.named(wheel_file(files)), releases)

    return read


def test_every_kind_of_node_is_handled_or_known_to_be_a_gap():
    kinds = {*ast.stmt.__subclasses__(), *ast.expr.__subclasses__()}
    unhandled = {kind.__name__ for kind in kinds - {*statements.HANDLERS, *expressions.HANDLERS}}
    # A star is handled by the call, display or target that holds it.
    assert unhandled <= {"Starred", "TemplateStr", "Interpolation"}


@pytest.mark.parametrize(
    ("handlers", "kind"), [(statements.HANDLERS, ast.If), (expressions.HANDLERS, ast.IfExp)]
)
def test_a_node_with_no_handler_is_a_gap(statuses, monkeypatch, handlers, kind):
    monkeypatch.delitem(handlers, kind)
    source = f"""
        import warnings
        if True:
            limit = (other := 1) if True else 0
        def run():
            if True:
                {WARN} if True else 0
    """
    statuses(source, unknown="demo.other demo.run")


def test_a_warning_past_the_limit_on_nesting_is_a_gap_only_where_one_could_be(statuses):
    def nest(name, last):
        calls = (f"def {name}{n}(): {name}{n + 1}()\n" for n in range(40))
        return "".join(calls) + f"def {name}40(): {last}\n"

    source = "import warnings\n" + nest("loud", WARN) + nest("quiet", "pass")
    statuses(source, unknown="demo.loud0", deprecated="demo.loud40", current="demo.quiet0")


def test_existence_is_told_where_the_status_cannot_be(statuses):
    files = {
        "demo/__init__.py": "from ._c import weigh\nclass Rows(dict): ...\nfrom ._c import *",
        "demo/_c.so": b"",
    }
    found = statuses(files, unknown="demo.weigh demo.other")
    assert [finding.exists for finding in found.values()] == [True, None]
    assert statuses("class Rows(dict): ...", unknown="Rows.keys")["Rows.keys"].exists


def test_a_call_is_judged_as_written(statuses):
    source = f"""
        import warnings
        from ._c import parse
        def span(unit="h"):
            if unit in {{"H", "T"}}:
                {WARN}
            if unit not in ("H", "T", "h"):
                raise ValueError("No such unit")
        def load(stream, loader): ...
        def offset(unit=None):
            return parse(unit)
    """
    found = statuses(
        {"demo/__init__.py": source, "demo/_c.so": b""},
        current="span(unit='h') load(a,b)",
        deprecated="span(unit='H')",
        absent="span(unit='x') load(stream)",
        unknown="span(unit=) offset(unit='H')",
    )
    assert found["load(stream)"].exists


def test_a_hook_that_answers_to_any_name_proves_nothing(statuses):
    source = """
        class Child:
            def __call__(self, *arguments):
                raise TypeError("It is not callable")
        class Collection:
            def __getattr__(self, name):
                return Child()
        class Remote:
            def __getattr__(self, name):
                return lambda: name
    """
    statuses(source, absent="Collection.remove", unknown="Remote.anything")


def test_a_module_may_come_from_a_required_distribution(statuses, wheelhouse):
    wheelhouse.publish({"demo/ext/__init__.py": "def run(): ..."}, "demo-ext")
    statuses("", requires=["demo-ext"], current="demo.ext.run", absent="demo.ext.walk")


def test_attrs_classes(statuses):
    source = f"""
        import attr, warnings
        def check(it, field, value):
            {WARN}
        @attr.s
        class Point:
            _x = attr.ib(default=0)
        @attr.define
        class Checked:
            y: int = attr.field(default=0, validator=check)
    """
    statuses(source, current="Point(x=)", absent="Point(_x=)", unknown="Checked")


def test_what_a_caller_may_have_stored_is_not_absent_from_an_object(reader):
    source = """
        class Table:
            def __getattr__(self, name):
                if name in self.columns:
                    return self[name]
                return object.__getattribute__(self, name)
        class Environment:
            def extend(self, **members):
                for name, member in members.items():
                    setattr(self, name, member)
    """
    read = reader(source)

    def status(cls, *steps):
        chain = Chain.of("demo", cls).then(InstanceOf(), Attribute("append"), *steps)
        return read.conclude(chain, called=False).status

    call = Call((Argument(),), as_written=True)
    assert (status("Table"), status("Table", call)) == ("unknown", "absent")
    assert status("Environment", call) == "unknown"


def test_hunting_finds_what_is_broken_and_calls_nothing_current(reader):
    read = reader(f"import warnings\ndef old(): {WARN}\ndef new(): ...")
    found = [read.conclude(Chain.of("demo", name), hunting=True) for name in ("old", "new", "x")]
    assert [(one.status, one.exists) for one in found] == [
        ("deprecated", True),
        ("unknown", True),
        ("absent", False),
    ]


def test_code_in_an_f_string_is_not_ruled_out(statuses):
    source = f"""
        import copy, warnings
        def loud(): {WARN}
        def describe(): return f"is {{loud()!r:>{{9}}}}" "!"
        def quote(): return "is {{loud()}}"
        class Loud:
            def __copy__(self): describe()
        class Quiet:
            def __copy__(self): quote()
        def run(): copy.copy(Loud())
        def rest(): copy.copy(Quiet())
    """
    statuses(source, unknown="demo.run", current="demo.rest")


def test_a_module_that_may_only_fail_to_import_is_not_current(statuses):
    files = {
        "demo/__init__.py": "",
        "demo/own.py": "for number in None: ...",
        "demo/helped.py": "def refuse(): raise RuntimeError\nVALUE = OTHER = refuse()",
        "demo/sound.py": "for number in (): ...",
    }
    statuses(files, unknown="demo.own demo.helped", current="demo.sound")


def test_a_plain_call_holds_for_both_ways_of_passing_its_arguments(statuses):
    source = f"""
        import functools, warnings
        def watching(test):
            def decorate(function):
                @functools.wraps(function)
                def wrapper(*a, **k):
                    if test(a, k):
                        {WARN}
                    return function(*a, **k)
                return wrapper
            return decorate
        @watching(lambda a, k: len(a) > 1)
        def by_position(index, key, fast=False): ...
        @watching(lambda a, k: "key" in k)
        def by_keyword(index, key): ...
        @watching(lambda a, k: len(a) > 2 or "fast" in k)
        def either_way(index, key, fast=False): ...
        class Base:
            def __init__(self, index): ...
        class Strict(Base):
            def __init__(self, *a, **k):
                if a:
                    {WARN}
                super().__init__(*a, **k)
    """
    unknown = "by_position by_position(fast=) by_keyword Strict"
    statuses(source, unknown=unknown, current="either_way by_position(index=1,key=2)")


def test_a_warning_whose_text_is_not_known_is_not_quoted(wheel_file):
    source = """
        import os, warnings
        def item():
            if text := os.environ.get("SAY"):
                warnings.warn(text, DeprecationWarning)
    """
    (finding,) = check(wheel_file(source), "demo.item").findings
    assert finding.status == "unknown" and "known only at run time" in finding.reason


def test_a_fault_in_the_reader_costs_only_its_own_finding(wheel_file, monkeypatch):
    monkeypatch.setitem(statements.HANDLERS, ast.While, lambda run, node: [][0])
    source = f"import warnings\ndef loops():\n    while 0: pass\ndef old():\n    {WARN}\n"
    wheel = wheel_file({"demo/__init__.py": source})
    loops, old = check(wheel, "demo.loops", "demo.old").findings
    assert (loops.status, loops.exists, old.status) == ("unknown", None, "deprecated")
    assert "fault of Kronos" in loops.reason
