"""Where a module's names come from."""

import pytest

from kronos_council import check


def test_reexports_and_stars_are_followed(statuses):
    files = {
        "demo/__init__.py": "from .a import *\nfrom .b import *\nfrom demo.a import kept as alias",
        "demo/a.py": "__all__ = ['kept']\n__all__ += ['added']\nkept = added = left_out = 1",
        "demo/b.py": "def public(): ...\ndef _private(): ...",
    }
    statuses(
        files,
        current="demo.kept demo.added demo.alias demo.public demo.a demo.a.left_out",
        absent="demo.left_out demo._private demo.nothing demo.gone.Thing",
    )


def test_a_cython_module_exports_only_names_that_its_binary_spells(statuses):
    plain = b"\xff\0cython_runtime\0__test__\0solve\0"
    files = {"demo/__init__.py": "from ._c import *"}
    statuses({**files, "demo/_c.so": plain}, unknown="demo.solve", absent="demo.gone")
    for other in (plain + b"from-import-*", plain.replace(b"__\0", b"__"), b"solve"):
        statuses({**files, "demo/_c.so": other}, unknown="demo.gone")


def test_a_star_import_is_sure_after_one_that_may_fail(statuses):
    source = """
        import os
        if os.environ.get("FAST"):
            from .fast import *
        from .api import *
    """
    files = {"demo/__init__.py": source, "demo/fast.py": "quick = 1", "demo/api.py": "load = 1"}
    statuses(files, current="demo.load", unknown="demo.quick", absent="demo.dump")


def test_all_made_from_dir(statuses):
    files = {
        "demo/__init__.py": "from .api import *",
        "demo/api.py": "from .impl import *\n__all__ = [s for s in dir() if not s.startswith('_')]",
        "demo/impl.py": "def run(): ...",
    }
    statuses(files, current="demo.run", absent="demo.walk")


def test_a_module_hook_is_read(statuses):
    files = {
        "demo/__init__.py": """
            import warnings
            from importlib import import_module
            _LAZY = {"Fresh": ".impl"}
            _MOVED = {"Stale": "Fresh"}

            def __getattr__(name):
                if name in _LAZY:
                    return getattr(import_module(_LAZY[name], __name__), name)
                if new := _MOVED.get(name):
                    warnings.warn(f"{name} is deprecated. Use `{new}` instead.", DeprecationWarning)
                    return __getattr__(new)
                if name == "Dead":
                    raise ImportError("Dead was removed, use `Fresh` instead.")
                raise AttributeError(name)
        """,
        "demo/impl.py": "class Fresh: ...",
    }
    found = statuses(
        files, current="demo.Fresh", deprecated="demo.Stale", absent="demo.Dead demo.X"
    )
    assert found["demo.Stale"].replacement == found["demo.Dead"].replacement == "Fresh"


@pytest.mark.parametrize(
    "source",
    [
        "import os\nglobals().update(os.environ)",
        "import os\nfor key in os.listdir():\n    globals()[key] = 1",
        "import os, sys\nfor key in os.listdir():\n    setattr(sys.modules[__name__], key, 1)",
        "import other\nother.fill(globals())",
        "import other\nexec(other.code)",
        "from other import *",
        "from ._speedups import *",
        "import other\ndef __getattr__(name):\n    return getattr(other, name)",
        "import other, sys\nsys.modules[__name__] = other.Lazy()",
        "import sys\nif sys.platform == 'win32':\n    thing = 1",
        "try:\n    from other import thing\nexcept ImportError:\n    pass",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    thing = 1",
        "def setup():\n    global thing\n    thing = 1",
        "def register(name):\n    globals()[name] = 1",
        "from pkgutil import extend_path\n__path__ = extend_path(__path__, __name__)",
        "from .helper import install\ninstall()",
        "import other\nfrom .helper import caller\nother.fill(caller())",
        "def make(name):\n    globals()['th%s' % name] = 1",
        "def broken(:",
    ],
)
def test_what_could_supply_a_name_makes_it_unknown(statuses, source):
    helper = "import os, sys\ndef install():\n    sys._getframe(1).f_globals[os.name] = 1"
    helper += "\ndef caller():\n    return os.lookup(sys._getframe(1))"
    files = {"demo/__init__.py": source, "demo/_speedups.abi3.so": b"", "demo/helper.py": helper}
    statuses(files, unknown="demo.thing")


def test_names_made_by_code_that_can_be_followed(statuses):
    source = """
        import enum, sys

        class Mode(enum.IntEnum):
            FAST = 1

        for mode in Mode:
            setattr(sys.modules[__name__], mode.name, mode.value)

        def export(cls):
            setattr(sys.modules[cls.__module__], "Exported", cls)
            return cls

        @export
        class _Hidden: ...

        scratch = 1
        del scratch
    """
    statuses(
        source, current="demo.FAST demo.Mode.FAST demo.Exported", absent="demo.SLOW demo.scratch"
    )


def test_a_name_patched_in_from_another_file_is_not_absent(statuses):
    files = {"demo/__init__.py": "", "demo/plugin.py": "import demo\ndemo.extra = 1"}
    statuses(files, unknown="demo.extra")


def test_a_stub_never_proves_a_compiled_name_current(statuses):
    files = {
        "demo/__init__.py": "from ._c import Clock",
        "demo/_c.cpython-312-x86_64-linux-gnu.so": b"",
        "demo/_c.pyi": """
            from typing_extensions import deprecated
            class Clock:
                def now(self) -> int: ...
                @deprecated("Use `now` instead.")
                def utcnow(self) -> int: ...
        """,
    }
    found = statuses(files, unknown="Clock.now Clock.other", deprecated="Clock.utcnow")
    assert "exists but is compiled" in found["Clock.now"].reason


def test_a_module_that_warns_on_import(statuses):
    old = "import warnings\nwarnings.warn('demo.old is deprecated', DeprecationWarning)\nx = 1"
    statuses(
        {"demo/__init__.py": "", "demo/old.py": old}, deprecated="demo.old", unknown="demo.old.x"
    )


def test_what_type_checkers_see_of_a_lazy_module_is_told_but_is_no_proof(statuses):
    files = {
        "demo/__init__.py": """
            import sys
            from typing import TYPE_CHECKING
            from .lazy import Lazy
            if TYPE_CHECKING:
                from .impl import *
            else:
                sys.modules[__name__] = Lazy(__name__, globals()["__file__"])
        """,
        "demo/lazy.py": "class Lazy:\n    def __getattr__(self, n):\n        return self.load(n)",
        "demo/impl.py": "class Model: ...",
    }
    found = statuses(files, unknown="demo.Model demo.Other")["demo.Model"]
    assert found.exists is None
    assert "lazy loader" in found.reason
    assert "nothing in it deprecates it" in found.reason


def test_a_package_that_lazy_loader_serves_from_its_stub(statuses):
    files = {
        "demo/__init__.py": """
            import lazy_loader as lazy
            __getattr__, __dir__, __all__ = lazy.attach_stub(__name__, __file__)
        """,
        "demo/__init__.pyi": "from . import io\nfrom .impl import blur, smooth",
        "demo/io.py": "def read(): ...",
        "demo/impl.py": """
            import warnings
            def blur(sigma=1): ...
            def smooth(): warnings.warn("smooth is deprecated", FutureWarning)
            def hidden(): ...
        """,
    }
    statuses(
        files,
        current="demo.blur demo.io.read",
        deprecated="demo.smooth",
        absent="demo.hidden demo.blur(radius=)",
    )


def test_a_function_that_hides_its_module(statuses):
    files = {
        "demo/__init__.py": "from .ask import ask",
        "demo/ask.py": "def ask(q): ...\nLIMIT = 1",
    }
    statuses(files, current="demo.ask(q=) demo.ask.LIMIT")


def test_syntax_newer_than_the_running_python(statuses):
    source = """
        type Pair[T] = tuple[T, T]

        class Box[T]:
            def get[U](self, key: U, *, strict=False) -> T:
                try:
                    return f"{key["a"]} {", ".join(key)}"
                except KeyError, TypeError:
                    return None
    """
    found = statuses(source, current="demo.Pair Box.get Box.get(strict=)", absent="Box.put")
    assert found["Box.get"].evidence[0].line == 4


def test_line_endings_and_a_byte_order_mark_change_nothing(statuses):
    source = (
        b'\xef\xbb\xbfTEXT = """\r\ndef fake(): ...\r\n"""\r\ndef real():\r\n    return [\r\n1]\r\n'
    )
    found = statuses({"demo/__init__.py": source}, current="demo.real", absent="demo.fake")
    assert (found["demo.real"].evidence[0].line, found["demo.real"].evidence[0].excerpt) == (
        4,
        "def real():",
    )


def test_cycles_end(statuses):
    files = {
        "demo/__init__.py": "from .a import *\nfrom .a import thing",
        "demo/a.py": "from .b import *\nfrom .b import thing",
        "demo/b.py": "from .a import *\nfrom .a import thing",
    }
    statuses(files, unknown="demo.thing", absent="demo.other")


def test_nothing_in_the_wheel_is_run(statuses, tmp_path):
    statuses(f"open({str(tmp_path / 'ran')!r}, 'w')\nx = 1", current="demo.x", absent="demo.y")
    assert not (tmp_path / "ran").exists()


def test_a_hooks_usual_refusal_does_not_rule_out_other_sources(statuses):
    source = """
        from ._c import *

        def __getattr__(name):
            if name == "float":
                raise AttributeError("float was removed")
            raise AttributeError(f"no attribute {name}, but see 'bool_'")
    """
    found = statuses(
        {"demo/__init__.py": source, "demo/_c.so": b""}, unknown="demo.float demo.bool_"
    )
    assert "float was removed" in found["demo.float"].reason
    assert "see 'bool_'" not in found["demo.bool_"].reason


def test_all_extended_by_a_function(statuses):
    api = """
        from . import impl
        from .impl import *
        __all__ = []

        def extend_all(module):
            for name in module.__all__:
                if name not in __all__:
                    __all__.append(name)

        extend_all(impl)
    """
    files = {
        "demo/__init__.py": "from .api import *",
        "demo/api.py": api,
        "demo/impl.py": "__all__ = ['mean']\ndef mean(): ...",
    }
    statuses(files, current="demo.mean")


def test_imports_that_are_either_eager_or_lazy(statuses):
    source = """
        from typing import TYPE_CHECKING
        import other
        if TYPE_CHECKING or not other.install_lazy_importer():
            from .impl import run
    """
    statuses({"demo/__init__.py": source, "demo/impl.py": "def run(): ..."}, unknown="demo.run")


def test_a_hook_whose_table_is_filled_by_unread_code(statuses):
    loader = """
        import ast, importlib

        class Visitor(ast.NodeVisitor):
            def __init__(self):
                self.homes = {}
            def visit_ImportFrom(self, node):
                self.homes[node.names[0].name] = node.module

        def attach(package):
            visitor = Visitor()
            visitor.visit(ast.parse(package))

            def hook(name):
                if name in visitor.homes:
                    return getattr(importlib.import_module(visitor.homes[name]), name)
                raise AttributeError(name)
            return hook
    """
    files = {
        "demo/__init__.py": "from .loader import attach\n__getattr__ = attach(__name__)",
        "demo/__init__.pyi": "from .impl import blur",
        "demo/loader.py": loader,
        "demo/impl.py": "def blur(): ...",
    }
    statuses(files, unknown="demo.blur demo.sharpen")


@pytest.mark.parametrize(("last", "status"), [("pass", "absent"), ("dir_of()", "unknown")])
def test_a_skipped_helper_is_judged_apart_from_the_block_that_defines_it(wheel_file, last, status):
    source = f"""
        import os
        if os.environ.get("BUILDING"):
            pass
        else:
            def dir_of(): return list(globals())
            def setup(left=9):
                level = 1
                if os.environ.get("A"): setup(left - 1)
                {last}
            setup()
    """
    (finding,) = check(wheel_file(source), "demo.gone").findings
    assert finding.status == status
