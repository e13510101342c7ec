"""A plain use is followed into required distributions, and held to the standard library's marks."""

import pytest

PARTS = """
    import warnings
    def old(): warnings.warn("Use new", DeprecationWarning)
    def new(flag=False): flag and old()
    class Client:
        def close(self): ...
        def shut(self): old()
    def __getattr__(name):
        if name != "OLD":
            raise AttributeError(name)
        return old()
"""
LONG = "\n            pass" * 10


@pytest.fixture
def parts(wheelhouse):
    wheelhouse.publish({"parts/__init__.py": PARTS}, "parts")
    return wheelhouse


@pytest.mark.parametrize("requirement", ["parts", "parts; extra == 'all'"])
def test_a_call_into_a_requirement_is_followed(statuses, parts, requirement):
    source = f"""
        import parts
        from parts import old as renamed
        def direct(): parts.old()
        def aliased(): renamed()
        def fetched(): return parts.OLD
        def by_value(): parts.new(True)
        def on_result(): parts.Client().shut()
        def helper(value):{LONG}
            parts.old()
        def by_helper(value): helper(value)
        def quiet(): parts.new(); parts.Client().close()
        def only_if_asked(strict=False): strict and parts.old()
        class Session:
            def __init__(self): self.client = parts.Client()
            def end(self): self.client.shut()
            def close(self): self.client.close()
    """
    found = statuses(
        source,
        requires=[requirement],
        unknown="direct aliased fetched by_value on_result by_helper Session.end",
        current="quiet only_if_asked Session.close",
    )
    assert all(finding.exists for finding in found.values())
    assert {evidence.package for evidence in found["quiet"].evidence} == {"demo", "parts"}


def test_a_module_is_judged_by_what_its_own_statements_call(statuses, parts):
    files = {
        "demo/__init__.py": "",
        "demo/assigns.py": "import parts\nVALUE = parts.old()",
        "demo/tries.py": "import parts\ntry:\n    parts.old()\nexcept KeyError:\n    pass",
        "demo/dropped.py": "import cgi",
        "demo/quiet.py": "import parts\nVALUE = parts.new()",
    }
    unknown = "demo.assigns demo.tries demo.dropped"
    statuses(files, requires=["parts"], unknown=unknown, current="demo.quiet")


@pytest.mark.parametrize("requires", [[], ["parts"]])
def test_a_call_into_what_cannot_be_had_is_a_gap(statuses, requires):
    source = "import parts\ndef run(): parts.new()\ndef rest(): ..."
    found = statuses(source, requires=requires, unknown="demo.run", current="demo.rest")
    assert found["demo.run"].exists


def test_a_requirement_is_fetched_only_for_what_would_be_current(statuses, parts):
    source = """
        import parts, warnings
        def run():
            warnings.warn("Use the other one", DeprecationWarning)
            parts.new()
    """
    statuses(source, requires=["parts"], deprecated="demo.run", absent="demo.run(x=)")
    assert parts.requests == []


def test_what_the_standard_library_deprecates_is_a_gap(statuses):
    source = f"""
        import ast, logging, threading
        from datetime import datetime
        def stamp(): return datetime.utcnow()
        def helper(value):{LONG}
            datetime.utcnow()
        def by_helper(value): helper(value)
        def spawn(): threading.Thread().setDaemon(True)
        def is_number(node): return isinstance(node, ast.Num)
        def parse():
            import cgi
        def now(): return datetime.now()
        def log(): logging.getLogger().warning("")
    """
    found = statuses(
        source, unknown="stamp by_helper spawn is_number parse", current="now demo.log"
    )
    assert "datetime.datetime.utcnow" in found["stamp"].reason


def test_a_requirement_may_export_or_bind_what_it_is_told_of(statuses, parts):
    inner = """
        from parts import public
        __all__ = []
        public(LIMIT=1)
        @public
        def listed(): ...
        def unlisted(): ...
    """
    files = {"demo/__init__.py": "from .inner import *", "demo/inner.py": inner}
    unknown = "demo.listed demo.inner.LIMIT"
    statuses(files, requires=["parts"], unknown=unknown, absent="demo.unlisted demo.inner.OTHER")


def test_what_a_standard_base_has_on_another_python_is_not_absent(statuses):
    source = (
        "import enum, pathlib\nclass Level(enum.IntEnum): LOW = 1\nclass Home(pathlib.Path): ..."
    )
    statuses(source, unknown="Level.is_integer Home.walk Home.link_to", absent="Level.is_nothing")


def test_code_without_a_name_is_named_by_its_place(statuses):
    source = """
        import warnings
        def old(): warnings.warn("Use the other one", DeprecationWarning)
        def run(): [cls() for cls in Exception.__subclasses__()]
    """
    reason = statuses(source, unknown="demo.run")["demo.run"].reason
    assert reason.endswith("demo/__init__.py:3")
