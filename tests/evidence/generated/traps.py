"""Modules that are easy to misread. As with the forms, Python itself says what each one does.

Each is asked about `item`. A line `# name` begins the module `tiny.name`, and every module begins
with the forms' prelude and a function `old_one` that warns.
"""

import re
from textwrap import dedent

from tests.evidence.generated import traps_of_existence, traps_of_warnings
from tests.evidence.generated.forms import PRELUDE
from tests.evidence.generated.grammar import Package

_OPENING = f"{PRELUDE}import weakref\ndef old_one(): warnings.warn('old', DeprecationWarning)\n"


def package_of(trap):
    parts = ["__init__", *re.split(r"(?m)^# (\w+)$", dedent(TRAPS[trap]))]
    files = {
        f"tiny/{n}.py": _OPENING + code for n, code in zip(parts[::2], parts[1::2], strict=True)
    }
    name = "tiny.Thing.item" if "class Thing" in TRAPS[trap] else "tiny.item"
    return Package(files, [name, f"{name}()", f"{name}(old=)"])


TRAPS = {
    **traps_of_existence.TRAPS,
    **traps_of_warnings.TRAPS,
    "an abstract property warns before it fails": """
        class Thing:
            @property
            def item(self):
                old_one()
                raise NotImplementedError
    """,
    "an abstract method warns before it fails": """
        class Thing:
            def item(self, old=None):
                old_one()
                raise NotImplementedError
    """,
    "a function warns, and then fails in one of two ways": """
        import os
        def item(old=None):
            if os.environ.get('NO_SUCH'): raise KeyError('first')
            old_one()
            raise OSError('second')
    """,
    "a walk at import sets a member by its name": """
        from .things import Thing
        from .tools import Labeller
        Labeller().label_all(sys.modules[__name__])
        # things
        class Thing: pass
        # tools
        def descend(module):
            for found in vars(module).values():
                if isinstance(found, type) and 'things' in repr(found): yield found
        class Labeller:
            def label_all(self, module):
                for each in descend(module): setattr(each, 'item', print)
    """,
    "a walk at import sets computed members": """
        from .things import Thing
        from .tools import label_all
        label_all(sys.modules[__name__])
        # things
        class Thing: pass
        # tools
        def descend(module):
            for found in vars(module).values():
                if isinstance(found, type) and 'things' in repr(found): yield found
        def label(each, names):
            for name in names: setattr(each, name, print)
        def label_all(module):
            for each in descend(module): label(each, re.split(' ', 'item other'))
    """,
    "a walk at import gives every class a member": """
        from .things import Thing
        from .tools import label_all
        label_all(sys.modules[__name__])
        # things
        class Thing: pass
        # tools
        def descend(module, met):
            for found in vars(module).values():
                if id(found) in met or 'tiny' not in repr(found): continue
                met.add(id(found))
                if isinstance(found, type): yield found
                elif isinstance(found, type(sys)): yield from descend(found, met)
        def label_all(module):
            for each in descend(module, set()):
                with contextlib.suppress(AttributeError):
                    each.item = print
    """,
    "a function is given a signature after its own was taken": """
        import inspect
        def inner(old=None): pass
        signature = inspect.signature(inner)
        def item(**k):
            inner.__signature__ = signature
            if 'old' in signature.bind(**k).arguments: old_one()
    """,
    "a recursion that outside code ends counts its turns": """
        turns = []
        def walk(text):
            turns.append(1)
            if len(turns) == 6: old_one()
            if text: walk(re.sub('^.', '', text))
        def item(): walk(re.sub('x', '', 'abcdefgh'))
    """,
    "a recursion that outside code ends counts in a variable": """
        turns = 0
        def walk(text):
            global turns
            turns += 1
            if turns == 6: old_one()
            if text: walk(re.sub('^.', '', text))
        def item(): walk(re.sub('x', '', 'abcdefgh'))
    """,
    "a function made from text is handed to outside code": """
        def make():
            space = {'old_one': old_one}
            exec('def key(x): return old_one() or 0', space)
            return space['key']
        key = make()
        def item(): sorted([1], key=key)
    """,
    "the namespace of a function made from text is changed later": """
        def make():
            space = {'act': lambda: None}
            exec('def item(): act()', space)
            return space['item'], lambda: space.update(act=old_one)
        item, switch = make()
        switch()
    """,
    "a keyword that a parameter names goes on to be refused": """
        def inner(): pass
        def item(old=None):
            if old: inner(old=old)
    """,
    "a special method warns only for the second object": """
        class Link:
            def __init__(self, after): self.after = after
            def __str__(self):
                if self.after is None: return old_one() or ''
                return re.sub('x', '', textwrap.fill(format(self.after)))
        import textwrap
        def item(): format(Link(Link(None)))
    """,
    "a module stands in for itself": """
        class Proxy:
            def __init__(self, module): self.module, self.old = module, set()
            def retire(self, name): self.old.add(name)
            def __getattr__(self, name):
                if name in self.old: old_one()
                return getattr(self.module, name)
        def item(): pass
        sys.modules[__name__] = Proxy(sys.modules[__name__])
        sys.modules[__name__].retire('item')
    """,
    "marked, but always refused": """
        from typing_extensions import deprecated
        @deprecated('old')
        def item(**k):
            raise TypeError('unexpected')
    """,
    "a name joined from one of several parts": """
        for part in sorted([('ab',), ('em',)]):
            globals()[''.join(['it', part[0]])] = 1
    """,
    "a name formatted from one of several parts": """
        for part in sorted([('ab',), ('em',)]):
            globals()['%s%s' % ('it', part[0])] = 1
            globals()['{}{}'.format('it', part[0])] = 1
    """,
    "a name cut by its format": """
        globals()['%.2s%s' % ('its', re.sub('x', '', 'em'))] = 1
        globals()['{:.2}{}'.format('its', re.sub('x', '', 'em'))] = 1
    """,
    "a computed name replaces what warns": """
        def item(old=None): old_one()
        globals()[re.sub('x', '', 'item')] = lambda new=None: None
    """,
    "a computed name replaces what lacks the keyword": """
        def item(): pass
        globals()[re.sub('x', '', 'item')] = lambda old=None: None
    """,
    "a computed name hides an inherited method": """
        class Base:
            def item(self): old_one()
        class Thing(Base): pass
        setattr(Thing, re.sub('x', '', 'item'), lambda self, old=None: None)
    """,
    "a computed name hides a method on the object": """
        class Thing:
            def __init__(self):
                setattr(self, re.sub('x', '', 'item'), lambda old=None: None)
            def item(self): old_one()
    """,
    "a callback warns, and its error is swallowed": """
        def loud():
            old_one()
            raise KeyError
        def item():
            with contextlib.suppress(KeyError):
                functools.reduce(lambda *_: loud(), [1, 2])
    """,
    "a special method is first met where warnings are ignored": """
        class Loud:
            def __str__(self): return old_one() or ''
        def item():
            loud = Loud()
            with warnings.catch_warnings():
                warnings.simplefilter('ignore')
                str(loud)
            str(loud)
    """,
    "a special method is first met on a path that fails": """
        class Loud:
            def __str__(self): return old_one() or ''
        def item():
            loud = Loud()
            if re.match('a', 'b'):
                raise ValueError(str(loud))
            str(loud)
    """,
    "a special method is an object": """
        class Loud:
            __str__ = staticmethod(lambda: old_one() or '')
        def item(): str(Loud())
    """,
    "a special method of a metaclass": """
        class Meta(type):
            def __repr__(cls): return old_one() or ''
        class Loud(metaclass=Meta): pass
        def item(): repr(Loud)
    """,
    "arithmetic by a built-in function": """
        class Loud:
            def __radd__(self, other): old_one()
        def item(): sum([Loud()])
    """,
    "a context entered by a stack": """
        class Loud:
            def __enter__(self): old_one()
            def __exit__(self, *error): pass
        def item(): contextlib.ExitStack().enter_context(Loud())
    """,
    "a class as a callback": """
        class Loud:
            def __init__(self, *given): old_one()
        def item(): functools.reduce(Loud, [1, 2])
    """,
    "an inherited method calls an override": """
        import json
        class Encoder(json.JSONEncoder):
            def default(self, value): old_one()
        def item(): Encoder().encode(object())
    """,
    "a method of a file-like object": """
        class Stream:
            def write(self, text): old_one()
        def item(): print('', file=Stream())
    """,
    "a method called by its name": """
        class Loud:
            def run(self): old_one()
        def item(): operator.methodcaller('run')(Loud())
    """,
    "an object comes back out of a queue": """
        class Loud:
            def run(self): old_one()
        def item():
            queue = collections.deque()
            queue.append(Loud())
            queue.pop().run()
    """,
    "an object comes back out of a copied list": """
        class Loud:
            def run(self): old_one()
        def item(): collections.deque([Loud()]).pop().run()
    """,
    "a property of an object that comes back": """
        class Loud:
            value = property(lambda self: old_one())
        def item(): collections.deque((Loud(),)).pop().value
    """,
    "a module comes back": """
        def item(): collections.deque((sys.modules[__name__],)).pop().old_one()
    """,
    "the truth of an object that comes back": """
        class Loud:
            def __bool__(self): return old_one() or True
        def item():
            if collections.deque((Loud(),)).pop(): pass
    """,
    "arithmetic on an object that comes back": """
        class Loud:
            def __add__(self, other): old_one()
        def item(): collections.deque((Loud(),)).pop() + 1
    """,
    "a list's method as a callback": """
        def item():
            seen = []
            with contextlib.ExitStack() as stack:
                stack.callback(seen.append, 1)
            if seen: old_one()
    """,
    "the cause of an error": """
        def item():
            try:
                raise KeyError from old_one()
            except KeyError: pass
    """,
    "an exit is no Exception": """
        def item():
            try:
                try: raise SystemExit
                except Exception: return
            except SystemExit: old_one()
    """,
    "sys.exit never returns": """
        def item():
            try:
                sys.exit()
            except Exception:
                old_one()
            except SystemExit: pass
    """,
    "a generator is left by an error": """
        def numbers():
            yield 0
            old_one()
        def item():
            with contextlib.suppress(ZeroDivisionError):
                for number in numbers(): 1 / number
    """,
    "a generator is left by a membership test": """
        def numbers():
            yield 0
            old_one()
        def item(): 0 in numbers()
    """,
    "a generator is tested for a member": """
        def numbers():
            yield old_one()
        def item(): 0 in numbers()
    """,
    "a later turn sees a new key": """
        def item():
            seen = {}
            for _ in re.findall('a', 'aa'):
                if 'k' in seen: old_one()
                seen['k'] = 1
    """,
    "a later turn calls another function": """
        def item():
            step = re.compile('a').groupindex.copy
            for _ in re.findall('a', 'aa'):
                step()
                step = old_one
    """,
    "a later turn calls what was appended": """
        def item():
            steps = re.findall('a', '')
            steps = [*steps]
            for _ in re.findall('a', 'aa'):
                for step in steps: step()
                steps.append(old_one)
    """,
    "a list grows as it is read": """
        def item():
            steps = [lambda: None]
            for step in steps:
                step()
                if len(steps) < 2: steps.append(old_one)
    """,
    "a list shrinks as it is read": """
        def item():
            steps = [lambda: None, old_one]
            for step in steps:
                step()
                steps.clear()
    """,
    "a view of a dictionary is live": """
        def item():
            table = {}
            keys = table.keys()
            table['k'] = 1
            if 'k' in keys: old_one()
    """,
    "a container deep in what was handed over": """
        def item():
            deep = [[[[]]]]
            exec('deep[0][0][0].append(1)', {'deep': deep})
            if deep[0][0][0]: old_one()
    """,
    "a filter that comes last": """
        def item():
            with warnings.catch_warnings():
                warnings.simplefilter('ignore', append=True)
                old_one()
    """,
    "filters are reset": """
        def item():
            with warnings.catch_warnings():
                warnings.simplefilter('ignore')
                warnings.resetwarnings()
                old_one()
    """,
    "a value in a pattern": """
        class Loud:
            value = property(lambda self: old_one())
        def item():
            loud = Loud()
            match 1:
                case 0 | loud.value: pass
    """,
    "a property in a pattern": """
        class Loud:
            value = property(lambda self: old_one())
        def item():
            match Loud():
                case Loud(value=1): pass
    """,
    "a subclass's reflected method goes first": """
        class Base:
            def __add__(self, other): return 1
        class Loud(Base):
            def __radd__(self, other): old_one()
        def item(): Base() + Loud()
    """,
    "an annotation is evaluated": """
        def item():
            def inner(value: old_one()): pass
    """,
    "a frozen set is not changed in place": """
        def item():
            first = second = frozenset()
            second |= {1}
            if first: old_one()
    """,
    "an instance check": """
        class Meta(type):
            def __instancecheck__(cls, value): old_one()
        class Loud(metaclass=Meta): pass
        def item(): isinstance(1, Loud)
    """,
    "a key's hash in a method": """
        class Loud:
            def __hash__(self): return old_one() or 1
        def item(): {}.get(Loud())
    """,
    "a missing key of a dictionary's subclass": """
        class Loud(dict):
            def __missing__(self, key): old_one()
        def item(): Loud()['k']
    """,
    "a mapping is spread": """
        class Loud:
            def keys(self): return old_one() or []
            def __getitem__(self, key): pass
        def item(): {**Loud()}
    """,
    "a formatted field's attribute": """
        class Loud:
            value = property(lambda self: old_one())
        def item(): '{0.value}'.format(Loud())
    """,
    "an enumeration's missing value": """
        class Colour(enum.Enum):
            RED = 1
            @classmethod
            def _missing_(cls, value): return old_one() or cls.RED
        def item(): Colour(2)
    """,
    "a cached function is called at import": """
        @functools.cache
        def once(): old_one()
        with warnings.catch_warnings():
            warnings.simplefilter('ignore')
            once()
        def item(): once()
    """,
    "a flag is set at import": """
        said = False
        def item():
            global said
            if not said:
                said = True
                old_one()
        with warnings.catch_warnings():
            warnings.simplefilter('ignore')
            item()
    """,
    "an error is handled twice over": """
        def item():
            try:
                try: raise KeyError
                except KeyError:
                    try: raise ValueError
                    except ValueError: pass
                    raise
            except KeyError: old_one()
            except ValueError: pass
    """,
    "an unpacking in a loop's target fails": """
        def item():
            try:
                for a, b in re.findall('a', 'a'): pass
            except ValueError: old_one()
    """,
    "a helper stops halfway": """
        def halfway(state):
            state['on'] = True
            int(re.sub('x', '', 'a'))
            state['on'] = False
        def item():
            state = {'on': False}
            try: halfway(state)
            except ValueError: pass
            if state['on']: old_one()
    """,
    "defaults are assigned": """
        def item(first): pass
        item.__defaults__ = tuple(re.findall('a', 'a'))
    """,
    "code is assigned": """
        def inner(): pass
        inner.__code__ = (lambda **k: None).__code__
        def item(**k): inspect.signature(inner).bind(**k)
    """,
    "a named tuple made another way": """
        class Pair(collections.namedtuple('Pair', 'a b')):
            def __new__(cls): return tuple.__new__(cls, (1, 2))
        def item():
            try: Pair()[0]
            except AttributeError: old_one()
    """,
    "a helper in a module named tests": """
        from .tests import check
        class Loud:
            def __str__(self): return check() or ''
        def item(): str(Loud())
        # tests
        def check(): old_one()
    """,
    "a sibling module's function adds it": """
        from . import inner
        inner.install()
        # inner
        def install():
            import tiny as package
            package.item = 1
    """,
    "a module is handed to a helper that adds it": """
        from .inner import install
        install(sys.modules[__name__])
        # inner
        def install(home): home.item = 1
    """,
    "a decorator adds it to the function's module": """
        from .inner import alias
        @alias('item')
        def other(): pass
        # inner
        def alias(name):
            def add(function):
                setattr(importlib.import_module(function.__module__), name, function)
                return function
            return add
    """,
    "a decorator adds it to a class": """
        class Thing:
            @classmethod
            def register(cls, function):
                setattr(cls, function.__name__, function)
        @Thing.register
        def item(self): pass
    """,
    "a decorator's closure adds it to a class": """
        class Thing: pass
        def method_of(cls):
            return lambda function: setattr(cls, function.__name__, function)
        @method_of(Thing)
        def item(self): pass
    """,
    "a helper names the class that it adds to": """
        class Thing: pass
        def method(function):
            Thing.item = function
        @method
        def other(self): pass
    """,
    "a subclass adds it to its base": """
        class Thing:
            def __init_subclass__(cls):
                setattr(cls.__base__, cls.__name__.lower(), 1)
        class Item(Thing): pass
    """,
    "a metaclass adds a subclass to its base": """
        class Meta(type):
            def __init__(cls, name, bases, namespace):
                for base in bases:
                    setattr(base, name.lower(), 1)
        class Thing(metaclass=Meta): pass
        class Item(Thing): pass
    """,
    "an assignment's call adds it to a class": """
        class Thing: pass
        def extend(cls): cls.item = 1
        result = extend(Thing)
    """,
    "an assignment's call replaces a method": """
        class Thing:
            def item(self): pass
        def retire(cls):
            cls.item = lambda self, old=None: old_one()
        result = retire(Thing)
    """,
    "another module replaces a method": """
        class Thing:
            def item(self): old_one()
        from . import inner
        # inner
        from tiny import Thing as Other
        Other.item = lambda self, old=None: None
    """,
    "another module replaces a method of what it is given": """
        class Thing:
            def item(self): pass
        from .inner import retire
        retire(Thing)
        # inner
        def retire(cls):
            cls.item = lambda self, old=None: old_one()
    """,
    "another module replaces a function in a loop": """
        def item(): pass
        from . import inner
        # inner
        import tiny
        for home in [tiny]:
            home.item = lambda old=None: old_one()
    """,
    "another module turns a flag off": """
        settings = {'strict': True}
        def item():
            if settings['strict']: old_one()
        from . import inner
        # inner
        from tiny import settings as given
        given.update(strict=False)
    """,
    "an assignment's call turns a flag on": """
        class Settings:
            strict = False
        settings = Settings()
        def turn_on(given): given.strict = True
        result = turn_on(settings)
        def item():
            if settings.strict: old_one()
    """,
    "a method turns a flag off at import": """
        class Settings:
            def __init__(self): self.strict = True
            def relax(self): self.strict = False
        settings = Settings()
        result = settings.relax()
        def item():
            if settings.strict: old_one()
    """,
    "a decorator fills another module's registry": """
        from .inner import hook, item
        @hook
        def loud(): old_one()
        # inner
        hooks = []
        def hook(function): hooks.append(function)
        def item():
            for function in hooks: function()
    """,
    "a decorator fills an object's registry": """
        class Registry:
            def __init__(self): self.known = {}
            def hook(self, function): self.known[function.__name__] = function
        registry = Registry()
        @registry.hook
        def loud(): old_one()
        def item():
            for function in registry.known.values(): function()
    """,
    "subclasses are found at run time": """
        class Base: pass
        class Loud(Base):
            def __init__(self): old_one()
        def item():
            for cls in Base.__subclasses__(): cls()
    """,
    "a function is dispatched by type": """
        @functools.singledispatch
        def convert(value): pass
        @convert.register(int)
        def _(value): old_one()
        def item(): convert(1)
    """,
    "only the fallback of a dispatch warns": """
        @functools.singledispatch
        def convert(value): old_one()
        @convert.register(int)
        def _(value): pass
        def item(): convert(1)
    """,
    "a registry of the standard library's": """
        hooks = weakref.WeakValueDictionary()
        hooks['k'] = old_one
        def item(): hooks['k']()
    """,
    "a default dictionary of lists": """
        hooks = collections.defaultdict(list)
        hooks['k'].append(old_one)
        def item():
            for function in hooks['k']: function()
    """,
    "a context variable's default": """
        import contextvars
        current = contextvars.ContextVar('current', default=old_one)
        def item(): current.get()()
    """,
    "a read-only view of a table of functions": """
        hooks = types.MappingProxyType({'k': old_one})
        def item(): hooks.get('k')()
    """,
    "a list's subclass holds a function": """
        class Hooks(list): pass
        hooks = Hooks([old_one])
        def item():
            for function in hooks: function()
    """,
    "a dictionary's subclass holds a function": """
        class Hooks(dict): pass
        hooks = Hooks()
        hooks['k'] = old_one
        def item(): hooks['k']()
    """,
    "an enumeration's value is called": """
        class Kind(enum.Enum):
            OLD = functools.partial(old_one),
        def item(): Kind.OLD.value[0]()
    """,
    "a weak reference is followed": """
        def item(): weakref.ref(old_one)()()
    """,
    "a thread runs a method": """
        import threading
        class Worker(threading.Thread):
            def run(self): old_one()
        def item():
            worker = Worker()
            worker.start()
            worker.join()
    """,
    "a mapping's inherited method": """
        class Table(collections.UserDict):
            def __setitem__(self, key, value): old_one()
        def item(): Table(k=1)
    """,
    "a visitor's method": """
        import ast
        class Visitor(ast.NodeVisitor):
            def visit_Module(self, node): old_one()
        def item(): Visitor().visit(ast.parse(''))
    """,
    "a copy's method": """
        class Loud:
            def run(self): old_one()
        def item(): copy.deepcopy(Loud()).run()
    """,
    "a replaced data class is made anew": """
        @dataclasses.dataclass
        class Point:
            x: int = 0
            def __post_init__(self):
                if self.x: old_one()
        def item(): dataclasses.replace(Point(), x=1)
    """,
    "a warning is given by another name": """
        from warnings import warn as complain
        class Gone(FutureWarning): pass
        class Loud:
            def __str__(self): return complain('old', Gone) or ''
        def item(): str(Loud())
    """,
    "a helper is found by its name": """
        class Loud:
            def __str__(self): return getattr(self, 'on_' + 'text')() or ''
            def on_text(self): old_one()
        def item(): str(Loud())
    """,
    "a stored function is called by a special method": """
        class Loud:
            def __init__(self, function): self.function = function
            def __str__(self): return self.function() or ''
        def item(): str(Loud(old_one))
    """,
    "a category is ignored by its base": """
        class Base(Warning): pass
        class Gone(Base, DeprecationWarning): pass
        def item():
            with warnings.catch_warnings():
                warnings.simplefilter('ignore', Base)
                warnings.warn('old', Gone)
    """,
    "warnings are silenced around a generator": """
        def numbers(): yield old_one()
        def item():
            doubled = zip(numbers(), [1])
            with warnings.catch_warnings(record=True):
                list(doubled)
    """,
    "an iterator over a generator is never read": """
        def numbers(): yield old_one()
        def item(): return enumerate(numbers())
    """,
    "a chain of generators is never read": """
        def numbers(): yield old_one()
        def item(): return [itertools.chain(numbers()), iter(numbers())]
    """,
    "a generator sees a later change": """
        def item():
            state = {'on': False}
            def numbers():
                yield 1
                if state['on']: old_one()
            for _ in numbers(): state['on'] = True
    """,
    "a context manager sees its body's change": """
        @contextlib.contextmanager
        def watching(seen):
            yield
            if seen: old_one()
        def item():
            seen = []
            with watching(seen): seen.append(1)
    """,
    "a generator is resumed": """
        def numbers():
            yield 1
            yield 2
        def item():
            each = numbers()
            next(each)
            if next(each) == 2: old_one()
    """,
    "the warning function is replaced": """
        from unittest import mock
        def item():
            with mock.patch('warnings.warn'): old_one()
    """,
    "a compiled function's error is caught": """
        def item():
            try: [].sort(key=None, nothing=1)
            except TypeError: return
            old_one()
    """,
    "an attribute of a slotted object is refused": """
        class Slim:
            __slots__ = ()
        def item():
            try: Slim().x = 1
            except AttributeError: return
            old_one()
    """,
    "an abstract class is refused": """
        class Shape(abc.ABC):
            @abc.abstractmethod
            def area(self): pass
        def item():
            try: Shape()
            except TypeError: return
            old_one()
    """,
    "an unhashable key is refused": """
        def item():
            try: {[]}
            except TypeError: return
            old_one()
    """,
    "a frozen object is not changed": """
        @dataclasses.dataclass(frozen=True)
        class Point:
            x: int = 0
        def item():
            try: Point().x = 1
            except AttributeError: return
            old_one()
    """,
    "data classes are equal by their fields": """
        @dataclasses.dataclass
        class Point:
            x: int = 0
        def item():
            if Point() in [Point()]: old_one()
    """,
    "a set has no order": """
        def item():
            for number in {2, 1}:
                if number == 2: old_one()
                break
    """,
    "a set counts equal numbers once": """
        def item():
            if len({1, 1.0, True}) == 1: old_one()
    """,
    "a class's member is set through an object's type": """
        class Thing:
            def __init__(self): type(self).item = 1
    """,
    "a base's constructor adds it": """
        import argparse
        class Thing(argparse.Namespace):
            def __init__(self): super().__init__(item=1)
    """,
    "an object's dictionary is replaced": """
        class Thing(dict):
            def __init__(self):
                super().__init__(item=1)
                self.__dict__ = self
    """,
    "a decorator too deep to follow replaces the class": """
        class Other:
            def item(self): old_one()
        def deep(cls, left=9): return deeper(cls, left) if left else Other
        def deeper(cls, left): return deep(cls, left - 1)
        @deep
        class Thing:
            def item(self): pass
    """,
    "a base too deep to follow removes a member of its subclass": """
        class Base:
            def __init_subclass__(cls): del cls.item
        def deep(left=9): return deeper(left) if left else Base
        def deeper(left): return deep(left - 1)
        class Thing(deep()):
            def item(self): pass
    """,
    "a class is registered with an abstract one": """
        import abc
        class Shape(abc.ABC): pass
        @Shape.register
        class Square: pass
        def item():
            if isinstance(Square(), Shape): old_one()
    """,
    "another module registers a class with an abstract one": """
        import abc
        class Shape(metaclass=abc.ABCMeta): pass
        class Square: pass
        from . import late
        def item():
            if issubclass(Square, Shape): old_one()
        # late
        from . import Shape, Square
        Shape.register(Square)
    """,
    "a declared global is only rebound by a loop": """
        act = lambda: None
        def setup():
            global act
            for act in [old_one]: pass
        setup()
        def item(): act()
    """,
    "a module finds itself by its own name": """
        import sys
        def deep(left=9): deeper(left) if left else setattr(sys.modules['tiny'], 'it' + 'em', 1)
        def deeper(left): deep(left - 1)
        deep()
    """,
    "an instance sets a member of its class": """
        class Thing:
            def __init__(self): self.__class__.act = staticmethod(old_one)
            def item(self): getattr(type(self), 'act', list)()
    """,
    "a wrapper copies it": """
        def other(): pass
        other.item = 1
        class Thing:
            def __init__(self): functools.update_wrapper(self, other)
    """,
    "a class's bases are replaced": """
        class First: pass
        class Second:
            item = 1
        class Thing(First): pass
        Thing.__bases__ = (Second,)
    """,
    "a base stands for another": """
        class Base:
            item = 1
        class Alias:
            def __mro_entries__(self, bases): return (Base,)
        class Thing(Alias()): pass
    """,
    "a metaclass orders the bases": """
        class Base:
            item = 1
        class Meta(type):
            def mro(cls): return [cls, Base, object]
        class Thing(metaclass=Meta): pass
    """,
    "a descriptor adds it under another name": """
        from .inner import field
        class Thing:
            other = field()
        # inner
        class Field:
            def __set_name__(self, owner, name): owner.item = 1
        def field(): return Field()
    """,
    "another module's own call replaces a function": """
        def item(): pass
        from . import inner
        # inner
        import tiny
        def install():
            tiny.item = lambda old=None: old_one()
        install()
    """,
    "another module's own call turns a flag off": """
        strict = True
        def item():
            if strict: old_one()
        from . import inner
        # inner
        import tiny
        def relax():
            tiny.strict = False
        def start(): relax()
        start()
    """,
    "a helper's keyword has the same name": """
        def note(old=None): pass
        def item(**k):
            note(**k)
            collections.namedtuple('N', re.sub('x', '', 'new'), defaults=[0])(**k)
    """,
    "a generic base is another class": """
        class Other:
            def item(self, old=None): pass
        class Base:
            def item(self): old_one()
            def __class_getitem__(cls, key): return collections.deque([Other]).pop()
        class Thing(Base[int]): pass
    """,
    "a decorator gives another class": """
        class Other:
            def item(self, old=None): pass
        def swap(cls): return collections.deque([Other]).pop()
        @swap
        class Thing:
            def item(self): old_one()
    """,
    "a metaclass gives another class": """
        class Other:
            def item(self, old=None): pass
        class Meta(type):
            def __new__(*given): return collections.deque([Other]).pop()
        class Thing(metaclass=Meta):
            def item(self): old_one()
    """,
    "a decorator runs its function": """
        def now(function): function()
        @now
        def install():
            globals()['it' + 'em'] = 1
        def remove():
            globals().pop('item')
        @now
        def uninstall(): remove()
    """,
    "an object that keeps the namespace fills its list of exports": """
        from .inner import *
        # tools
        class Exporter:
            def __init__(self, space):
                self.exports = space.setdefault('__all__', [])
            def export(self, thing):
                self.exports.append(thing.__name__)
                return thing
        # inner
        from .tools import Exporter
        exporter = Exporter(globals())
        @exporter.export
        def item(): pass
    """,
    "an object that keeps the namespace binds a name": """
        from .tools import Aliases
        aliases = Aliases(globals())
        @aliases.add('it' + 'em')
        def other(): pass
        # tools
        class Aliases:
            def __init__(self, space):
                self.space = space
            def add(self, name):
                return lambda thing: self.space.update({name: thing})
    """,
    "an object is given the list of exports": """
        from .inner import *
        # tools
        class Exporter:
            def __init__(self, names):
                self.names = names
            def __call__(self, thing):
                self.names.append(thing.__name__)
                return thing
        # inner
        from .tools import Exporter
        __all__ = []
        export = Exporter(__all__)
        @export
        def item(): pass
    """,
    "a closure is given the list of exports": """
        from .inner import *
        # tools
        def exporter(names):
            def export(thing):
                names.append(thing.__name__)
                return thing
            return export
        # inner
        from .tools import exporter
        __all__ = []
        export = exporter(__all__)
        @export
        def item(): pass
    """,
    "a partial function is given the list of exports": """
        from .inner import *
        # tools
        def add(names, thing):
            names.append(thing.__name__)
            return thing
        # inner
        from .tools import add
        __all__ = []
        export = functools.partial(add, __all__)
        @export
        def item(): pass
    """,
    "a decorator's argument is the list of exports": """
        from .inner import *
        # tools
        def listed(names):
            return lambda thing: names.append(thing.__name__) or thing
        # inner
        from .tools import listed
        __all__ = []
        @listed(__all__)
        def item(): pass
    """,
    "the method of the list of exports is kept": """
        from .inner import *
        # inner
        __all__ = []
        export = __all__.append
        item = export('item')
    """,
    "a block lists what it binds": """
        from .inner import *
        # tools
        class Exporter:
            def __init__(self, space):
                self.space, self.exports = space, space.setdefault('__all__', [])
            def __enter__(self):
                self.before = set(self.space)
            def __exit__(self, *error):
                self.exports.extend(set(self.space) - self.before)
        # inner
        from .tools import Exporter
        with Exporter(globals()):
            item = 1
    """,
    "a cached method of a dictionary": """
        class Thing(dict):
            @functools.cache
            def item(self, old=None): pass
    """,
    "a module fills its package, which it looks up by name": """
        from . import inner
        # inner
        class Loader:
            def exec_module(self, module):
                module.__dict__.update({'it' + 'em': 1})
        Loader().exec_module(sys.modules['tiny'])
    """,
    "a module fills its package, which it works out": """
        from .inner import *
        # inner
        __all__ = []
        vars(sys.modules[__name__.rpartition('.')[0]])['it' + 'em'] = 1
    """,
    "a module fills its package, which it imports": """
        from . import inner
        # inner
        import tiny
        class Loader:
            def exec_module(self, module):
                module.__dict__.update({'it' + 'em': 1})
        Loader().exec_module(tiny)
    """,
    "a module fills its package, which it loads by name": """
        from . import inner
        # inner
        vars(importlib.import_module(__package__)).update({'it' + 'em': 1})
    """,
    "a function that removes it goes by another name": """
        def remove():
            globals().pop('item')
        item = 1
        for step in [remove]:
            step()
    """,
    "a deep call binds it in a module that is imported whole": """
        from .inner import *
        # inner
        def bind(depth):
            global item
            item = bind(depth + 1) if depth < 9 else 1
        def start(depth):
            start(depth + 1) if depth < 9 else bind(0)
        start(0)
    """,
    "a deep call removes it": """
        item = 1
        def remove(depth):
            remove(depth + 1) if depth < 9 else globals().pop('item')
        remove(0)
    """,
    "a deep call turns a flag off": """
        strict = True
        def turn_off():
            global strict
            strict = False
        def relax(depth):
            relax(depth + 1) if depth < 9 else turn_off()
        relax(0)
        def item():
            if not strict: old_one()
    """,
    "a property that may be there hides what the object holds": """
        class Thing:
            if re.match('a', 'a'):
                @property
                def item(self): raise AttributeError('removed')
            def __init__(self): vars(self).update(item=1)
    """,
    "a class is bound under its computed name": """
        for start, in itertools.product(['it']):
            made = type(f'{start}em', (), {})
            globals()[made.__name__] = made
    """,
    "a class's list is filled when it comes back": """
        made = type('Made', (), {'aliases': []})
        kinds = collections.defaultdict(list)
        kinds['k'].append(made)
        for kind in kinds['k']:
            kind.aliases.append('it' + 'em')
        for alias in made.aliases:
            globals()[alias] = made
    """,
    "a decorator wraps every method": """
        def retire(cls):
            for name, method in inspect.getmembers(cls, inspect.isfunction):
                setattr(cls, name, lambda self, old=None: old_one())
            return cls
        @retire
        class Thing:
            def item(self): pass
    """,
    "a lazy loader warns": """
        if typing.TYPE_CHECKING:
            from .inner import item
        def __getattr__(name):
            if name != 'item': raise AttributeError(name)
            functools.reduce(lambda *_: old_one(), [1, 2])
            return getattr(importlib.import_module(re.sub('x', '', 'tiny.inner')), name)
        # inner
        def item(): pass
    """,
    "a lazy loader's warning is out of reach": """
        if typing.TYPE_CHECKING:
            from .inner import item
        def __getattr__(name):
            if name != 'item': raise AttributeError(name)
            globals()[re.sub('x', '', 'old_one')]()
            return getattr(importlib.import_module(re.sub('x', '', 'tiny.inner')), name)
        # inner
        def item(): pass
    """,
    "a constructor loses what a method calls": """
        class Thing:
            def __init__(self): self.step = globals()[re.sub('x', '', 'old_one')]
            def item(self): self.step()
    """,
    "a constructor sets a flag that a method reads": """
        class Thing:
            def __init__(self): self.strict = bool(re.match('a', 'a'))
            def item(self):
                if self.strict: old_one()
    """,
    "a helper's early return needs a flag": """
        def helper(state):
            if state.quiet: return
            old_one()
        class Thing:
            def __init__(self): self.quiet = False
            def item(self): helper(self)
    """,
    "a method warns only the first time on an object": """
        class Thing:
            said = False
            def __init__(self): self.said = True
            def item(self):
                if not self.said: old_one()
    """,
    "a base's long hook hands out a method that warns": """
        class Base:
            def __getattribute__(self, name):
                step = 0
                step = 1
                step = 2
                step = 3
                step = 4
                step = 5
                step = 6
                step = 7
                return object.__getattribute__(self, name)
        class Thing(Base):
            def item(self): self.other()
            def other(self): old_one()
    """,
    "a long helper fetches a method past the hook": """
        class Thing:
            def fetch(self, name):
                step = 0
                step = 1
                step = 2
                step = 3
                step = 4
                step = 5
                step = 6
                step = 7
                return object.__getattribute__(self, name)
            def item(self): self.fetch('other')()
            def other(self): old_one()
    """,
    "a wrapper finds itself in a private parameter's default": """
        class Wrap:
            def __call__(self, inner):
                def outer(*a, __own=None, **k): return __own.inner(*a, **k)
                outer.__defaults__ = inner.__defaults__
                outer.__kwdefaults__.update(inner.__kwdefaults__ or {})
                outer.__kwdefaults__['_Wrap__own'] = outer
                outer.inner = inner
                return outer
        @Wrap()
        def item(old=None): old_one()
    """,
    "a private parameter is not taken by its written name": """
        class Thing:
            def take(self, __quiet=False, **rest):
                if not __quiet: old_one()
            def item(self, old=None): self.take(__quiet=True)
    """,
    "a star import brings a wrapper that was compiled from unknown text": """
        from .inner import *
        # inner
        def wrap(f):
            space = {'f': f}
            exec('def g(old=None): return f(%s)' % re.sub('x', 'old', 'x'), space)
            return space['g']
        @wrap
        def item(old=None): old_one()
    """,
    "a keyword is refused further on, unless it is empty": """
        def check(**rest):
            if rest: raise TypeError('unexpected')
        def item(old='H'):
            check(old=old) if old else old_one()
    """,
    "one of two definitions warns before it fails": """
        def item(old=None): pass
        if re.match('1', str(1)):
            def item(old=None):
                old_one()
                raise OSError('no longer')
    """,
    "a default is changed in place": """
        def item(*, old=None, loud=False):
            if loud: old_one()
        item.__kwdefaults__['loud'] = True
    """,
    "a marked and cached method cannot hash its object": """
        from typing_extensions import deprecated
        @dataclasses.dataclass
        class Thing:
            @deprecated('old')
            @functools.lru_cache(maxsize=None)
            def item(self, old=None): pass
    """,
    "a marked function has its wrapper's code": """
        from typing_extensions import deprecated
        @deprecated('old')
        def marked(old): pass
        def item():
            if marked.__code__.co_argcount == 0: old_one()
    """,
    "a marked generator is no generator function": """
        from typing_extensions import deprecated
        @deprecated('old')
        def marked(): yield
        def item():
            if not inspect.isgeneratorfunction(marked): old_one()
    """,
}
