"""Uses that are settled though they are long, or run code that is made at run time."""

from textwrap import dedent

import pytest

from kronos_council.evidence.check import check
from tests.evidence.wheelhouse import build_wheel

WARN = "warnings.warn('Use the new one', DeprecationWarning)"


def test_a_wrapper_that_is_written_as_text(statuses):
    source = f"""
        import collections, functools, itertools, warnings
        Spec = collections.namedtuple("Spec", "names defaults")
        def around(target):
            def decorate(fn):
                code = fn.__code__
                spec = Spec(code.co_varnames[: code.co_argcount], ())
                spec = spec._replace(defaults=fn.__defaults__)
                free = next(itertools.chain(["_fn"], map(str, range(1000))))
                listed, space = ", ".join(spec[0]), {{"target": target, free: fn}}
                text = f"def made({{listed}}): return target({{free}}, {{listed}})"
                exec(compile(text, "<made>", "exec"), space)
                space["made"].__defaults__ = spec.defaults
                return functools.update_wrapper(space["made"], fn)
            return decorate
        def loud(fn, *given):
            {WARN}
        @around(loud)
        def old(key, strict=False): ...
        @around(lambda fn, *given: fn(*given))
        def new(key, strict=False): ...
    """
    statuses(source, deprecated="old", current="new new(strict=)", absent="new(lax=)")


@pytest.mark.parametrize("package", ["demo", "numpy"])
def test_only_numpys_compiled_wrapper_is_known_to_pass_calls_on(tmp_path, wheelhouse, package):
    source = f"""
        import functools, warnings
        from ._c import _ArrayFunctionDispatcher
        def dispatched(implementation, *shortcut):
            public = _ArrayFunctionDispatcher(lambda a, axis=None: [a], implementation, *shortcut)
            return functools.wraps(implementation)(public)
        @dispatched
        def old(a): {WARN}
        @dispatched
        def new(a, axis=None): ...
        bypassed = dispatched(old, "sum")
    """
    wheel = tmp_path / f"{package}-1.0-py3-none-any.whl"
    files = {f"{package}/__init__.py": source, f"{package}/_c.so": b""}
    wheel.write_bytes(build_wheel(files, package))
    verdict = check(str(wheel), "old", "new", "new(axis=)", "new(out=)", "bypassed")
    known = {"old": "deprecated", "new": "current", "new(axis=)": "current", "new(out=)": "absent"}
    assert {f.spelling: f.status for f in verdict.findings if f.status != "unknown"} == (
        known if package == "numpy" else {}
    )


def test_a_class_for_each_platform_is_judged_on_all(statuses):
    source = f"""
        import sys, warnings
        if sys.platform == "win32":
            class Screen:
                def draw(self): ...
                def beep(self): {WARN}
                def flash(self): {WARN}
                def console(self): ...
        else:
            class Screen:
                def draw(self): ...
                def beep(self): {WARN}
                def flash(self): ...
    """
    statuses(
        source,
        current="Screen.draw",
        deprecated="Screen.beep",
        absent="Screen.paint",
        unknown="Screen.flash Screen.console",
    )


def test_beside_a_compiled_star_a_hook_is_quoted_but_proves_nothing(statuses):
    source = f"""
        import warnings
        from ._c import *
        gone, going = {{"float": "It is no more"}}, {{"int": int}}
        spare = 1
        del spare
        def __getattr__(name):
            if name in going:
                {WARN}
                return going[name]
            if name in gone:
                raise AttributeError(gone[name])
            raise AttributeError(name)
    """
    files = {"demo/__init__.py": source, "demo/_c.so": b""}
    found = statuses(files, unknown="demo.float demo.int demo.other")
    assert "It is no more" in found["demo.float"].reason
    assert "The source" in found["demo.int"].reason


def test_a_recursion_that_repeats_itself_is_no_gap(statuses):
    source = f"""
        import os, warnings
        def walk(path, old=False):
            if old:
                {WARN}
            for inner in os.listdir(path):
                walk(inner)
        def run(): walk(os.getcwd())
    """
    statuses(source, current="run")


@pytest.mark.parametrize(("turns", "status"), [(150, "current"), (900, "unknown")])
def test_a_use_that_has_met_no_gap_is_followed_further(statuses, turns, status):
    source = f"""
        import warnings
        def step(n, old=False):
            if old:
                {WARN}
            return {" + ".join(["n"] * 50)}
        def run():
            for n in {tuple(range(turns))}:
                step(n)
    """
    statuses(source, **{status: "run"})


def test_a_keyword_that_a_parameter_names_may_go_anywhere(statuses):
    source = """
        from ._c import send
        def get(url, timeout=None): return send(url, timeout=timeout)
        def post(url, **options): return send(url, **options)
    """
    files = {"demo/__init__.py": source, "demo/_c.so": b""}
    statuses(files, current="get(timeout=)", unknown="post(timeout=)")


def test_a_wrapper_is_given_the_keywords_that_are_required(statuses):
    source = """
        import functools
        def checked(fn):
            @functools.wraps(fn)
            def wrapper(*a, **k):
                if "model" not in k:
                    raise TypeError("Name a model")
                return fn(*a, **k)
            return wrapper
        @checked
        def create(*, model, seed=None): ...
    """
    statuses(source, current="create(seed=)", absent="create(engine=)")


@pytest.mark.parametrize(("ending", "status"), [("", "current"), ("fake()", "unknown")])
def test_a_patch_counts_only_if_an_import_can_make_it(statuses, ending, status):
    files = {
        "demo/__init__.py": "from . import fakes",
        "demo/raw.py": "class Screen:\n    def draw(self): ...",
        "demo/fakes.py": "from . import raw\ndef fake():\n    raw.Screen = None",
    }
    files["demo/__init__.py"] += f"\nfrom .fakes import fake\n{ending}"
    statuses(files, **{status: "demo.raw.Screen.draw"})


def test_a_member_of_an_unknown_value_comes_with_the_classes_that_have_it(statuses):
    source = """
        import json
        class Column:
            def unique(self): ...
        class Table:
            def __getitem__(self, key): return json.loads(key)
    """
    (finding,) = statuses(source, unknown="Table()['price'].unique()").values()
    assert finding.candidates == ("demo.Column.unique",)
    assert "`.unique`" in finding.reason


def test_a_requirement_is_there_to_be_imported(statuses, wheelhouse):
    wheelhouse.publish({"extras/__init__.py": "def helper(): ..."}, "extras")
    guarded = "try:\n    {}\nexcept ImportError:\n    pass\nelse:\n    {} = 1\n".format
    source = (
        guarded("from extras import helper", "sure")
        + guarded("import extras", "plain")
        + guarded("from extras import other", "never")
        + guarded("import optional", "perhaps")
    )
    statuses(
        source,
        requires=["extras"],
        current="demo.sure demo.plain",
        absent="demo.never",
        unknown="demo.perhaps",
    )


def test_a_package_that_only_adds_to_its_own_parts(statuses, wheelhouse):
    wheelhouse.publish({"demo/extensions/eo.py": "def band(): ..."}, "demo-alpha")
    wheelhouse.publish({"demo/__init__.py": "class Item: ..."}, "demo-core")
    statuses(
        {"demo/extensions/ext.py": ""},
        requires=["demo-alpha", "demo-core"],
        current="demo.Item Item",
        absent="demo.Other",
    )


def test_a_category_that_is_named_for_deprecation(statuses):
    source = """
        import warnings
        class VisibleDeprecationWarning(UserWarning): ...
        def old(): warnings.warn("Use the new one", VisibleDeprecationWarning)
    """
    statuses(source, deprecated="old")


def test_a_keyword_is_not_doubted_for_words_about_something_else(statuses):
    source = '''
        import warnings
        def deprecated(since=None):
            """Mark a function.

            since : str
                The version that deprecated it.
            """
        def cursor(snapshot):
            if snapshot:
                warnings.warn("The snapshot option is going", DeprecationWarning)
        def mixed(query, upsert):
            if query:
                warnings.warn("Use upsert alone, as this is going", DeprecationWarning)
        def modify(query, remove=False, upsert=False):
            if remove:
                cursor(query)
            if upsert:
                mixed(query, upsert)
    '''
    statuses(source, current="deprecated(since=) modify(remove=)", unknown="modify(upsert=)")


def test_an_inherited_method_stands_though_the_metaclass_was_cut_short(statuses):
    nested = "".join(f"def fill{n}(cls): fill{n + 1}(cls)\n" for n in range(6))
    source = f"""
        import warnings
        class Meta(type):
            def __init__(cls, *given): fill0(cls)
        def fill6(cls):
            def field(self): ...
            for name in cls.__annotations__: setattr(cls, name, field)
        class Base:
            def dict(self): {WARN}
        class Model(Base, metaclass=Meta): ...
    """
    statuses(nested + dedent(source), deprecated="Model.dict", unknown="Model.other")
