"""Where a class's members come from."""

from textwrap import indent

import pytest


def test_members_are_inherited_in_resolution_order(statuses):
    source = """
        from warnings import deprecated

        class Root:
            def save(self): ...
            def load(self): ...

        class Left(Root):
            def __init__(self):
                self.size: int = 0

        class Right(Root):
            @deprecated("Use `store` instead.")
            def save(self): ...

        class Both(Left, Right): ...
    """
    statuses(
        source, current="Both.load Both.size Left.save", deprecated="Both.save", absent="Both.x"
    )


def test_inheritance_reaches_into_a_required_wheel(statuses, wheelhouse):
    for version in ("1.0", "2.0", "3.0"):
        source = f"class Base:\n    def v{version[0]}(self): ..."
        wheelhouse.publish({"base/__init__.py": source}, "base", version)
    source = "from base import Base\nclass Child(Base): ..."
    found = statuses(source, requires=["base<3"], current="Child.v2", absent="Child.v3")
    for finding in found.values():
        assert {(e.package, e.version) for e in finding.evidence} == {
            ("base", "2.0"),
            ("demo", "1.0"),
        }


def test_a_dependency_that_cannot_be_had_or_is_optional_leaves_it_unknown(statuses, wheelhouse):
    source = "import base, extra\nclass A(base.Base): ...\nclass B(extra.Base): ..."
    found = statuses(source, requires=["base", "extra; extra == 'all'"], unknown="A.x B.x")
    assert "base" in found["A.x"].reason
    assert set(wheelhouse.requests) == {"/simple/base/"}


def test_chains_of_properties_descriptors_and_annotations(statuses):
    source = """
        import functools, warnings

        class Completions:
            def create(self, *, model): ...

        class Chat:
            completions: Completions
            def __init__(self, made):
                self.completions = made

        class Accessor:
            def __init__(self, cls):
                self.cls = cls
            def __get__(self, instance, owner):
                return self.cls()

        class Client:
            text = Accessor(Completions)

            @functools.cached_property
            def chat(self):
                return Chat(None)

            @property
            def old(self):
                warnings.warn("old is deprecated", DeprecationWarning)

            @old.setter
            def old(self, value): ...
    """
    statuses(
        source,
        current="Client.chat.completions.create Client.text.create(model=)",
        deprecated="Client.old",
        absent="Client.text.delete Client.chat.completions.create(engine=) "
        "Client.chat.completions.delete",
    )


def test_a_hook_that_serves_only_instance_data_does_not_block_absent(statuses):
    source = """
        class Frame:
            def __getattr__(self, name):
                if name in self.columns:
                    return self[name]
                return object.__getattribute__(self, name)

        settings = Frame()
    """
    statuses(source, absent="Frame.append", unknown="demo.settings.DEBUG")


@pytest.mark.parametrize(
    ("above", "body", "below"),
    [
        ("", "def __getattr__(self, name):\n    return getattr(self.inner, name)", ""),
        ("", "def __getattr__(self, name):\n    return Remote(name)", ""),
        ("", "def __getattribute__(self, name):\n    return other.get(name)", ""),
        ("", "def __init__(self, kw):\n    self.__dict__.update(kw)", ""),
        ("", "def __init__(self, **kw):\n    kw[other.x] = 1\n    self.__dict__.update(kw)", ""),
        (
            "",
            "def __init__(self):\n    self.fill()\ndef fill(self):\n    setattr(self, other.x, 1)",
            "",
        ),
        ("", "for name in other.names:\n    locals()[name] = 1", ""),
        ("", "def __init_subclass__(cls):\n    setattr(cls, f'thi{cls.x}', 1)", ""),
        ("", "def use(self):\n    return self.thing", ""),
        ("", "thing: int", ""),
        ("@other.decorate", "pass", ""),
        ("", "pass", "other.add_methods(Subject)"),
        ("", "pass", "for name in other.names:\n    setattr(Subject, name, 1)"),
        ("", "pass", "def attach(subject):\n    subject.thing = 1"),
    ],
)
def test_what_could_supply_a_member_makes_it_unknown(statuses, above, body, below):
    source = f"import other\n{above}\nclass Subject:\n{indent(body, '    ')}\n{below}\n"
    statuses(source, unknown="Subject.thing")


@pytest.mark.parametrize("bases", ["other.Base", "asyncio.Protocol", "metaclass=other.Meta"])
def test_an_unread_base_or_metaclass_makes_it_unknown(statuses, bases):
    statuses(f"import asyncio, other\nclass Subject({bases}): ...", unknown="Subject.thing")


@pytest.mark.parametrize(
    "opening",
    [
        "@other.decorate\nclass Subject:",
        "class Subject(other.Base):",
        "class Subject(metaclass=other.Meta):",
        "@other.decorate\nclass Base: ...\nclass Subject(Base):",
        "class Base:\n    __class_getitem__ = lambda *_: other.made()\nclass Subject(Base[int]):",
    ],
)
def test_a_class_that_unread_code_helped_to_make_proves_nothing(statuses, opening):
    source = f"""import other, warnings\n{opening}
    def new(self, size=1): ...
    def old(self): warnings.warn("old is deprecated", DeprecationWarning)
def use(): Subject().old()"""
    found = statuses(source, unknown="Subject.new Subject.old Subject.new(width=) Subject use")
    assert "old is deprecated" in found["Subject.old"].reason
    assert [found[name].exists for name in ("Subject", "Subject.old")] == [True, None]


@pytest.mark.parametrize(
    "marker", ["zope.interface.implementer(object)", "mypy_extensions.trait", "abc.ABC.register"]
)
def test_a_marker_that_is_known_leaves_the_class_as_it_is(statuses, marker):
    source = f"import abc, mypy_extensions, zope.interface\n@{marker}\nclass Subject:\n size = 1"
    statuses(source, current="Subject.size", absent="Subject.thing")


def test_a_member_that_its_descriptor_may_refuse_is_not_current(statuses):
    source = """
        import os
        class Subject:
            @property
            def thing(self):
                if os.environ.get("OFF"):
                    raise AttributeError("not available")
    """
    assert statuses(source, unknown="Subject.thing")["Subject.thing"].exists


def test_a_dispatcher_is_current_if_some_argument_gives_no_warning(statuses):
    source = """
        import functools, warnings
        def complain(): warnings.warn("It is deprecated", DeprecationWarning)
        @functools.singledispatch
        def some(x): raise NotImplementedError
        @some.register(int)
        def of_number(x): complain()
        @some.register(str)
        def of_text(x):
            return x
        @functools.singledispatch
        def every(x): complain()
    """
    statuses(source, current="some", unknown="every")


def test_keywords_that_a_constructor_stores_are_no_members(statuses):
    source = """
        class Field:
            def __init__(self, **extras):
                self.__dict__.update(extras)
        class Text(Field):
            def __init__(self):
                super().__init__(width=1)
    """
    statuses(source, absent="Field.width", current="Text.width")


def test_standard_bases(statuses):
    statuses("class Rows(dict): ...", unknown="Rows.keys", absent="Rows.iteritems")


def test_a_stub_that_only_raises_does_not_live(statuses):
    source = """
        class RemovedInV1(Exception): ...

        class Gone:
            def __getattr__(self, name):
                return self
            def __call__(self, *args, **kwargs):
                raise RemovedInV1("Chat")

        Chat = Gone()

        class Proxy:
            def __getattr__(self, name):
                raise RemovedInV1(name)

        Edit = Proxy()

        class Abstract:
            def run(self):
                raise NotImplementedError

        def abort(code):
            raise SystemExit(code)
    """
    statuses(source, absent="demo.Chat.create demo.Edit", current="Abstract.run demo.abort")


def test_a_descriptor_that_warns_on_instances_only(statuses):
    source = """
        import warnings

        class for_classes:
            def __init__(self, function):
                self.function = function
            def __get__(self, instance, owner):
                if instance is not None:
                    warnings.warn("Access on an instance is deprecated", DeprecationWarning)
                return self.function(owner)

        class Model:
            @for_classes
            def fields(cls):
                return {}
    """
    statuses(source, unknown="Model.fields")


def test_generated_constructors(statuses):
    source = """
        from dataclasses import dataclass
        from typing import ClassVar, NamedTuple

        @dataclass(frozen=True)
        class Timeout:
            total: float
            limit: ClassVar[int] = 1

        class Point(NamedTuple):
            x: int
    """
    statuses(
        source,
        current="Timeout(total=) Timeout.total Point(x=)",
        absent="Timeout(read=) Timeout(limit=) Point(z=)",
    )


def test_a_hook_that_falls_back_on_its_parent_supplies_nothing(statuses):
    source = """
        import functools, other

        class Retry:
            def __getattr__(self, name):
                return getattr(super(), name)

        bound = functools.partial(other.function, 1)
    """
    statuses(source, absent="Retry.nothing", unknown="demo.bound")


def test_enumerations(statuses):
    source = """
        import enum

        class Base(enum.IntEnum): ...

        class Colour(Base):
            RED = 1

        Flavour = Base("Flavour", {"iso": 1})
    """
    statuses(source, current="Colour.RED Colour.value", absent="Colour.BLUE", unknown="Flavour.iso")


def test_a_method_called_on_its_class_is_unknown_where_its_positionals_matter(statuses):
    source = """
        import warnings

        class Frame:
            def resample(self, rule):
                if rule == "H":
                    warnings.warn("'H' is deprecated", FutureWarning)

            def load(self, loader=None):
                if loader is None:
                    warnings.warn("Passing no loader is deprecated", FutureWarning)

            def cut(self, size=None, *, side=None):
                if side and size is None:
                    raise ValueError("a side needs a size")

            def join(self, other): ...

            def old(self, other):
                warnings.warn("old is deprecated", FutureWarning)
    """
    statuses(
        source,
        unknown="Frame.resample('H') Frame.load('safe') Frame.cut(3,side='left') Frame.join(a,b,c)",
        current="Frame.resample('h') Frame.join(a) Frame.join(a,b)",
        deprecated="Frame.old(a) Frame().resample('H',...)",
        absent="Frame.join(a,how=1)",
    )


def test_a_call_is_not_absent_for_what_its_unknown_arguments_or_object_may_be(statuses):
    source = """
        class Axes: ...

        class Legend:
            def __init__(self, parent, title=None):
                if not isinstance(parent, Axes):
                    raise TypeError("Legend needs Axes as parent")

        class Interface:
            def render(request): ...

        def find() -> Interface: ...
    """
    statuses(source, current="demo.Legend(a,title=t)", unknown="demo.find().render(a)")


def test_a_cached_method_of_an_unhashable_object_is_not_current(statuses):
    source = """
        import dataclasses, functools, warnings

        class Plain:
            @functools.cache
            def total(self, old=None): ...

            @functools.cache
            def count(self, old=None):
                if old is not None:
                    warnings.warn("old is deprecated", DeprecationWarning)

        @dataclasses.dataclass
        class Row(Plain):
            def size(self): ...
    """
    statuses(
        source,
        unknown="Row.total(old=) Row.count(old=)",
        current="Plain.total(old=) Row.size",
        deprecated="Plain.count(old=)",
    )


def test_a_proxy_has_members_that_its_annotation_lacks(statuses):
    source = """
        class App:
            def run(self): ...
        class Proxy:
            __slots__ = ("fetch",)
            def __init__(self, fetch): object.__setattr__(self, "fetch", fetch)
            def __getattr__(self, name): return getattr(self.fetch(), name)
            def unwrap(self): return self.fetch()
        apps = []
        app: App = Proxy(apps.pop)
    """
    unknown = "demo.app.fetch demo.app.unwrap demo.app.unwrap()"
    statuses(source, current="demo.app.run", absent="demo.app.stop", unknown=unknown)


def test_what_an_annotation_names_may_have_a_subclasss_form_of_a_member(statuses):
    source = """
        import warnings
        class View:
            def __call__(self): ...
        class KeyedView:
            def __call__(self, keys=False): ...
        class Graph:
            @property
            def edges(self): return View()
            @property
            def nodes(self): return View()
            def size(self): warnings.warn("Use len", DeprecationWarning)
        class MultiGraph(Graph):
            @property
            def edges(self): return KeyedView()
            def size(self): ...
        def load() -> Graph: return MultiGraph()
    """
    statuses(
        source,
        unknown="demo.load().edges(keys=True) demo.load().size()",
        absent="demo.load().nodes(keys=True) demo.Graph().edges(keys=True)",
        deprecated="demo.Graph.size",
    )
