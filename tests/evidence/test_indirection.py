"""Names that are added, wrapped or removed away from their definitions, and unusual warnings."""

import textwrap

import pytest

PRELUDE = """
import dataclasses, enum, functools, sys, types, warnings
def warn(): warnings.warn("Use the new one", DeprecationWarning)
def wrap(function):
    def wrapper(*args):
        warnings.warn("Use the new one", DeprecationWarning)
        return function(*args)
    return wrapper
"""


@pytest.fixture
def expect(statuses):
    def compare(source, others=None, **expected):
        sources = {"__init__": source, **(others or {})}
        files = {f"demo/{name}.py": PRELUDE + textwrap.dedent(s) for name, s in sources.items()}
        full = {k: " ".join(f"demo.{name}" for name in v.split()) for k, v in expected.items()}
        statuses(files, **full)

    return compare


def test_attributes_that_objects_are_given_indirectly_are_not_absent(expect):
    source = """
    KEYS = ["key"]
    def fill(target):
        for name in KEYS: setattr(target, name, 1)
    class Helped:
        def __init__(self): fill(self)
    class Chained:
        def __init__(self): self.load()
        def load(self): self._load()
        def _load(self):
            for name in read(): setattr(self, name, 1)
    class Direct:
        def __init__(self):
            for name in KEYS: self.__setattr__(name, 1)
    class Merged:
        def __init__(self): self.__dict__ |= {"key": 1}
    class Slotted:
        __slots__ = "x y".split()
    class Plain:
        def __private(self): pass
        def clone(self, other): object.__setattr__(other, "mode", 1)
        def write(self, mode="append"): pass
    settings = Plain()
    for name in KEYS: setattr(settings, name, 1)
    """
    expect(
        source,
        current="Helped.key Direct.key Merged.key settings.key Plain._Plain__private",
        unknown="Chained.other Slotted.x Plain.__private",
        absent="Plain.key Plain.append Slotted.z",
    )


def test_members_that_classes_are_given_indirectly_are_not_absent(expect):
    source = """
    class Field:
        def __set_name__(self, owner, name): setattr(owner, "get_" + name, 1)
    class Form:
        size = Field()
    class Camel(type):
        def __new__(meta, name, bases, body):
            for key in list(body): body[key.title().replace("_", "")] = body[key]
            return super().__new__(meta, name, bases, body)
    class Api(metaclass=Camel):
        def do_it(self): pass
    class Mixin:
        def mixed(self): pass
    class Late(Form): pass
    Late.__bases__ += (Mixin,)
    @dataclasses.dataclass
    class Record:
        x: int
    """
    plugin = """
    from demo import Form
    def extends(cls):
        return lambda function: setattr(cls, function.__name__, function)
    @extends(Form)
    def extra(self): pass
    """
    expect(
        source,
        {"plugin": plugin},
        current="Form.get_size Api.DoIt Record.__match_args__",
        unknown="Form.extra Late.mixed",
        absent="Api.Other Record.other",
    )


def test_what_is_wrapped_or_removed_elsewhere_is_not_current(expect):
    source = """
    class Retiring:
        def __init_subclass__(cls):
            for name in cls.retired: setattr(cls, name, wrap(getattr(cls, name)))
    class Client(Retiring):
        retired = ("old",)
        def old(self): pass
        def new(self): pass
    class Patched:
        def old(self): pass
        def deleted(self): pass
        def kept(self): pass
    del Patched.deleted
    class Popping(type):
        def __new__(meta, name, bases, body):
            body.pop("Meta")
            return super().__new__(meta, name, bases, body)
    class Model(metaclass=Popping):
        class Meta: pass
    class Colour(enum.Enum):
        _ignore_ = "scratch"
        scratch = 1
    def dropped(): pass
    globals().pop("dropped")
    def old(): pass
    def _retire(name): globals()[name] = lambda: warn()
    _retire("old")
    """
    expect(
        source,
        {"compat": "from demo import Patched\nPatched.old = wrap(Patched.old)"},
        deprecated="Client.old old",
        absent="Model.Meta",
        unknown="Patched.old Patched.deleted Colour.scratch dropped",
        current="Client.new Patched.kept",
    )


def test_proxies_and_modules_that_only_raise_are_not_current(expect):
    source = """
    class Proxy:
        def __getitem__(self, key): warn()
    TABLE = Proxy()
    old = new = 1
    class Watched(types.ModuleType):
        def __getattribute__(self, name):
            if name == "old": warn()
            return super().__getattribute__(name)
    sys.modules[__name__].__class__ = Watched
    """
    gone = "raise ImportError('gone was removed')\ndef f(): pass"
    expect(
        source,
        {"gone": gone},
        unknown="TABLE",
        deprecated="old",
        absent="gone gone.f",
        current="new",
    )


def test_unusual_ways_to_warn(expect):
    source = """
    class RemovedIn3(Warning): pass
    def forced():
        with warnings.catch_warnings():
            warnings.simplefilter("always")
            warn()
    def hushed():
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warn()
    def own_category(): warnings.warn("Prefer hushed()", RemovedIn3)
    def either_way(x):
        if x: warnings.warn("Use a", DeprecationWarning)
        else: warnings.warn("Use b", DeprecationWarning)
    def after_return(x):
        if x is None: return
        warnings.warn("Use b", DeprecationWarning)
    def raised(): raise DeprecationWarning("Use b")
    def printed(): print("printed is deprecated")
    class Subclassed:
        def __init_subclass__(cls): warnings.warn("Subclassed is deprecated", DeprecationWarning)
    class Frozen:
        def pop(self): raise TypeError("Items cannot be removed")
    """
    expect(
        source,
        deprecated="forced either_way",
        unknown="own_category after_return raised printed Subclassed",
        current="hushed Frozen.pop",
    )


def test_keywords_that_warn_when_they_are_stored(expect):
    source = """
    class Base:
        def __init__(self, old=None, new=None):
            self.new = new
            if old is not None: self.old = old
    class ByProperty(Base):
        @property
        def old(self): pass
        @old.setter
        def old(self, value): warn()
    class ByCall(Base):
        def _set(self, value): warn()
        old = property(None, _set)
    class Field:
        def __set__(self, instance, value): warn()
    class ByDescriptor(Base):
        old = Field()
    class ByHook(Base):
        def __setattr__(self, name, value):
            if name == "old": warn()
    @dataclasses.dataclass
    class Record:
        new: int = 0
        old: dataclasses.InitVar[int] = None
        def __post_init__(self, old):
            if old is not None: warn()
    """
    names = ("ByProperty", "ByCall", "ByDescriptor", "ByHook", "Record")
    expect(
        source,
        deprecated=" ".join(f"{name}(old=)" for name in names),
        current=" ".join(f"{name}(new=)" for name in names),
    )


def test_keywords_that_are_not_what_the_signature_says(expect):
    source = """
    def one_value(flag=None):
        if flag is False: warnings.warn("Setting flag to False is deprecated", DeprecationWarning)
    def asserted(old=None):
        assert old is None, "old was removed"
    @functools.singledispatch
    def dispatched(x): pass
    @dispatched.register
    def _(x: int, extra=1): pass
    class Factory:
        def __new__(cls, **options): return dict(**options)
        def __init__(self): pass
    """
    expect(
        source, unknown="one_value(flag=) dispatched(extra=) Factory(x=)", absent="asserted(old=)"
    )


def test_an_object_that_is_not_called_self_may_have_any_attribute(expect):
    source = """
    class Bunch(dict):
        def __init__(s, **fields):
            s.__dict__ = s
    """
    expect(source, unknown="Bunch.anything")
