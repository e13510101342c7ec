"""Traps in which a name or keyword is there, or is not, against appearances."""

TRAPS = {
    "a renamed keyword is refused by code that is not followed": """
        def real(): pass
        space = {'real': real}
        exec('def made(**k): real(**k)', space)
        def __getattr__(name):
            old_one()
            return lambda **k: space['made'](**({'new': k.pop('old')} if 'old' in k else {}))
    """,
    "a name from a star import is deleted on a path that is not taken": """
        from .inner import *
        if re.match('[01]', str(2)): globals().pop('item', None)
        # inner
        exec('item = 1')
    """,
    "a namespace is copied after a deep recursion binds a name in it": """
        from . import inner
        globals().update({k: v for k, v in vars(inner).items() if k[0] != '_'})
        # inner
        def bind():
            global item
            item = 1
        def descend(n): descend(n + 1) if n < 3 else bind()
        descend(0)
    """,
    "a package hands an imported class to a helper": """
        from .core import Thing
        from .tools import extend
        extend(Thing)
        # core
        class Thing: pass
        # tools
        def extend(target):
            target.item = lambda self: None
    """,
    "a package hands an imported class to a helper that widens a method": """
        from .core import Thing
        from .tools import extend
        extend(Thing)
        # core
        class Thing:
            def item(self): pass
        # tools
        def extend(target):
            target.item = lambda self, old=None: None
    """,
    "another module's decorator replaces a method": """
        from .core import Thing
        from . import extras
        # core
        class Thing:
            def item(self): pass
        # extras
        from .core import Thing
        def patch(function): setattr(Thing, function.__name__, function)
        @patch
        def item(self, old=None): pass
    """,
    "the package wraps all of a submodule's functions": """
        from . import core
        from .tools import wrap_all
        wrap_all(core)
        from .core import item
        # core
        def item(): pass
        # tools
        def wrap_all(module):
            for name in ['item']: setattr(module, name, lambda old=None: None)
    """,
    "another module wraps the constructor": """
        from .core import item
        from . import extras
        # core
        class item:
            def __init__(self): pass
        # extras
        from .core import item
        original = item.__init__
        def init(self, old=None): original(self)
        item.__init__ = init
    """,
    "another module adds a hook": """
        from .core import Thing
        from . import extras
        # core
        class Thing: pass
        # extras
        from .core import Thing
        def fallback(self, name):
            if name == 'item': return 1
            raise AttributeError(name)
        Thing.__getattr__ = fallback
    """,
    "another module adds a base": """
        from .core import Thing
        from . import extras
        # core
        class Base: pass
        class Thing(Base): pass
        # extras
        from .core import Thing
        class More:
            def item(self): pass
        Thing.__bases__ += (More,)
    """,
    "a class decorator copies a mixin into another class": """
        class Thing: pass
        def extends(target):
            def apply(mixin):
                for name, value in vars(mixin).items():
                    if not name.startswith('_'): setattr(target, name, value)
                return mixin
            return apply
        @extends(Thing)
        class More:
            def item(self): pass
    """,
    "a decorator object adds a method": """
        from .tools import Extends
        class Thing: pass
        @Extends(Thing)
        def item(self): pass
        # tools
        class Extends:
            def __init__(self, target): self.target = target
            def __call__(self, function):
                setattr(self.target, function.__name__, function)
                return function
    """,
    "an installer object in another module adds it": """
        from .core import Thing
        from . import extras
        # core
        class Thing: pass
        # tools
        class Patcher:
            def __init__(self, target): self.target = target
            def add(self, name, f): setattr(self.target, name, f)
        # extras
        from .core import Thing
        from .tools import Patcher
        patcher = Patcher(Thing)
        patcher.add('item', lambda self: None)
    """,
    "a keyword is in a metaclass's registry": """
        from .tools import Base
        class Old(Base): pass
        def item(**k):
            for name in k:
                if name not in Base.known: raise TypeError(f'unexpected keyword {name}')
        # tools
        class Meta(type):
            def __init__(cls, name, bases, space): cls.known[name.lower()] = cls
        class Base(metaclass=Meta):
            known = {}
    """,
    "a module hook reads a metaclass's registry": """
        from .tools import Base
        class Item(Base): pass
        def __getattr__(name):
            if name in Base.known: return Base.known[name]
            raise AttributeError(name)
        # tools
        class Meta(type):
            def __new__(meta, name, bases, space):
                made = super().__new__(meta, name, bases, space)
                made.known[name.lower()] = made
                return made
        class Base(metaclass=Meta):
            known = {}
    """,
    "a keyword is in a class's set that a constructor grows": """
        from .tools import Option
        flag = Option('old')
        def item(**k):
            for name in k:
                if name not in Option.known: raise TypeError(f'unexpected keyword {name}')
        # tools
        class Option:
            known = set()
            def __init__(self, name): self.known.add(name)
    """,
    "a keyword is in a class's list that a decorator grows": """
        class item:
            options = ['new']
            def __init__(self, **k):
                for name in k:
                    if name not in self.options: raise TypeError(f'unexpected keyword {name}')
        def option(cls):
            def add(f): cls.options.append(f.__name__)
            return add
        @option(item)
        def old(self): pass
    """,
    "a keyword is in a table that another module's helper grows": """
        from .core import item
        from . import extras
        # core
        OPTIONS = {'new': 1}
        def item(**k):
            for name in k:
                if name not in OPTIONS: raise TypeError(f'unexpected keyword {name}')
        # tools
        def declare(table, name): table[name] = 1
        # extras
        from .core import OPTIONS
        from .tools import declare
        declare(OPTIONS, 'old')
    """,
    "a keyword is in a table that another module grows through a getter": """
        from .core import item
        from . import extras
        # core
        _OPTIONS = {'new': 1}
        def options(): return _OPTIONS
        def item(**k):
            for name in k:
                if name not in _OPTIONS: raise TypeError(f'unexpected keyword {name}')
        # extras
        from .core import options
        options()['old'] = 1
    """,
    "a hook serves its own defaults by subscript": """
        DEFAULTS = {'item': 1}
        class Thing:
            def __getitem__(self, key): return DEFAULTS[key]
            def __getattr__(self, name):
                try: return self[name]
                except KeyError: raise AttributeError(name)
    """,
    "a table's getitem makes a method for any name": """
        class Thing:
            def __getitem__(self, key): return Thing()
            def __call__(self, **k): pass
            def __getattr__(self, name): return self[name]
    """,
    "a dictionary's subclass serves its keys by getitem": """
        class Thing(dict):
            __getattr__ = dict.__getitem__
            def __init__(self): super().__init__(item=1)
    """,
    "a dictionary's setitem mirrors to attributes": """
        class Thing(collections.OrderedDict):
            def __init__(self): super().__init__(item=1)
            def __setitem__(self, key, value):
                super().__setitem__(key, value)
                setattr(self, key, value)
    """,
    "registered plugins set it on a new object": """
        from .core import Thing
        from . import extras
        # core
        HOOKS = []
        def hook(function): HOOKS.append(function)
        class Thing:
            def __init__(self):
                for function in HOOKS: function(self)
        # extras
        from .core import hook
        @hook
        def more(app): app.item = 1
    """,
    "a constructor calls the registered mixins' setup": """
        class Base:
            def __init__(self):
                for name in dir(self):
                    if name.startswith('setup_'): getattr(self, name)()
        from .tools import fill
        class Thing(Base):
            def setup_one(self): fill(self)
        # tools
        def fill(o): o.item = 1
    """,
    "a data class inherits from a made one": """
        Base = dataclasses.make_dataclass('Base', [('old', int, 0)])
        @dataclasses.dataclass
        class item(Base):
            new: int = 0
    """,
    "a data class inherits from one of two": """
        @dataclasses.dataclass
        class Posix:
            old: int = 0
        @dataclasses.dataclass
        class Windows:
            old: int = 0
        @dataclasses.dataclass
        class item(Windows if sys.platform == 'win32' else Posix):
            new: int = 0
    """,
    "a decorator annotates the plain attributes before making a data class": """
        def config(cls):
            cls.__annotations__ = {k: object for k in vars(cls) if not k.startswith('_')}
            return dataclasses.dataclass(cls)
        @config
        class item:
            old = 0
    """,
    "a data class's annotation is rewritten by a metaclass": """
        class Meta(type):
            def __new__(meta, name, bases, space):
                space.setdefault('__annotations__', {})['old'] = int
                space['old'] = 0
                return dataclasses.dataclass(super().__new__(meta, name, bases, space))
        class item(metaclass=Meta):
            new: int = 0
    """,
    "a data class field is never set": """
        @dataclasses.dataclass
        class Thing:
            item: int = dataclasses.field(init=False)
    """,
    "a data class without a constructor has a factory field": """
        @dataclasses.dataclass(init=False)
        class Thing:
            item: list = dataclasses.field(default_factory=list)
    """,
    "a data class field is shared": """
        HIDDEN = dataclasses.field(default=0, init=False)
        @dataclasses.dataclass
        class item:
            old: int = HIDDEN
    """,
    "a data class takes its options from a table": """
        OPTIONS = {'init': False} if sys.platform else {}
        @dataclasses.dataclass(**OPTIONS)
        class item:
            old: int = 0
    """,
    "a data class field's type begins with ClassVar": """
        class ClassVarSpec: pass
        @dataclasses.dataclass
        class item:
            old: ClassVarSpec = None
    """,
    "a data class's field is a class variable by alias": """
        from typing import ClassVar as CV
        @dataclasses.dataclass
        class item:
            old: CV[int] = 0
    """,
    "a descriptor made by another module's factory adds a companion": """
        from .fields import field
        class Thing:
            it = field()
        # tools
        class Choice:
            def __set_name__(self, owner, name): setattr(owner, name + 'em', 1)
        # fields
        from .tools import Choice
        def field(): return Choice()
    """,
    "a method decorator made by a class method adds an alias": """
        from .tools import Alias
        class Thing:
            @Alias.named('item')
            def other(self): pass
        # tools
        class Alias:
            @classmethod
            def named(cls, name): return lambda f: cls(name, f)
            def __init__(self, name, f): self.name, self.f = name, f
            def __set_name__(self, owner, name): setattr(owner, self.name, self.f)
    """,
    "a star import from a module that others fill": """
        from . import extras
        from .core import *
        # core
        def register(f):
            globals()[f.__name__] = f
            return f
        # extras
        from .core import register
        @register
        def item(): pass
    """,
    "a module hook forwards to a module that others fill": """
        from . import core, extras
        def __getattr__(name): return getattr(core, name)
        # core
        other = 1
        # extras
        from . import core
        for name in ['item']: setattr(core, name, 1)
    """,
    "known options are attributes that another module adds": """
        from .core import item
        from . import extras
        # core
        class item:
            def __init__(self, **k):
                for name in k:
                    if not hasattr(type(self), name): raise TypeError(f'unexpected keyword {name}')
        # extras
        from .core import item
        for name in ['old']: setattr(item, name, None)
    """,
    "members that another module adds are exported": """
        from . import core, extras
        for name, value in vars(core.Ops).items():
            if not name.startswith('_'): globals()[name] = value
        # core
        class Ops: pass
        # extras
        from .core import Ops
        Ops.item = 1
    """,
    "known options are the class's slots": """
        class item:
            __slots__ = ('old',)
            def __init__(self, **k):
                for name in k:
                    if not hasattr(type(self), name): raise TypeError(f'unexpected keyword {name}')
    """,
    "a keyword is taken by init and refused by a standard new": """
        class item(int):
            def __init__(self, old=None): pass
    """,
    "a keyword is passed to object's new": """
        class item:
            def __new__(cls, *a, **k): return super().__new__(cls, *a, **k)
            def __init__(self, old=None): pass
    """,
    "a keyword is peeked at by a decorator and refused inside": """
        def logged(f):
            @functools.wraps(f)
            def wrapper(**k):
                level = k.get('old')
                return functools.reduce(lambda a, b: f(**k), [1, 2])
            return wrapper
        @logged
        def item(): pass
    """,
    "new picks a subclass whose method takes more": """
        class Thing:
            def __new__(cls): return object.__new__(Real)
            def item(self): pass
        class Real(Thing):
            def item(self, old=None): pass
    """,
    "each subclass is patched in a loop": """
        class Base: pass
        class Thing(Base): pass
        for kind in Base.__subclasses__(): setattr(kind, 'it' + 'em', lambda self: None)
    """,
    "each subclass is patched by name": """
        class Base: pass
        class Thing(Base):
            def item(self): pass
        for kind in Base.__subclasses__(): kind.item = lambda self, old=None: None
    """,
    "each class of a module is patched": """
        from . import core
        from .core import Thing
        for _, kind in inspect.getmembers(core, inspect.isclass):
            for name in ['item']: setattr(kind, name, lambda self: None)
        # core
        class Thing: pass
    """,
    "another module patches an alias of the class": """
        from .core import Thing
        from . import extras
        # core
        class Thing: pass
        Legacy = Thing
        # extras
        from .core import Legacy
        Legacy.item = lambda self: None
    """,
    "a table of classes is patched in a loop": """
        from .core import Thing
        from . import extras
        # core
        class Thing: pass
        ALL = [Thing]
        # extras
        from .core import ALL
        for kind in ALL: kind.item = lambda self: None
    """,
    "a package's setup function loops over imported classes": """
        from .core import Thing
        from . import extras
        extras.install()
        # core
        class Thing: pass
        # extras
        from .core import Thing
        def install():
            for target in (Thing,):
                for name in ('item',): setattr(target, name, lambda self: None)
    """,
    "a new object's helper function installs a class's methods": """
        from .tools import ensure
        class Thing:
            def __init__(self): ensure(self.__class__)
        # tools
        def ensure(kind):
            for name in ['item']: setattr(kind, name, lambda self: None)
    """,
    "a class that a decorator listed is finished later": """
        PENDING = []
        from .tools import model, finish
        @model
        class Thing: pass
        finish()
        # tools
        PENDING = []
        def model(cls):
            PENDING.append(cls)
            return cls
        def finish():
            for kind in PENDING:
                for name in ['item']: setattr(kind, name, 1)
    """,
    "a hook reads a namespace object that a decorator fills": """
        class Space: pass
        ops = Space()
        def register(f): setattr(ops, f.__name__[:-1], f)
        @register
        def item_(): pass
        def __getattr__(name): return getattr(ops, name)
    """,
    "a hook reads a registry kept on a function": """
        def register(f): register.known[f.__name__[:-1]] = f
        register.known = {}
        @register
        def item_(): pass
        def __getattr__(name):
            if name in register.known: return register.known[name]
            raise AttributeError(name)
    """,
    "an imported base's metaclass binds a name in its heir's module": """
        from .tools import Base
        class Item(Base): pass
        # tools
        class Meta(type):
            def __init__(cls, name, bases, space):
                setattr(sys.modules[cls.__module__], name.lower(), cls)
        class Base(metaclass=Meta): pass
    """,
    "a class is reopened by a metaclass": """
        from .core import Thing
        from . import extras
        # core
        class Thing: pass
        # tools
        class Reopen(type):
            def __new__(meta, name, bases, space):
                for key, value in space.items():
                    if not key.startswith('_'): setattr(bases[0], key, value)
                return bases[0]
        # extras
        from .core import Thing
        from .tools import Reopen
        class More(Thing, metaclass=Reopen):
            def item(self): pass
    """,
    "a class is reopened by a class keyword": """
        from .core import Thing
        from . import extras
        # core
        class Thing: pass
        # tools
        class Extension:
            def __init_subclass__(cls, target):
                for key, value in vars(cls).items():
                    if not key.startswith('_'): setattr(target, key, value)
        # extras
        from .core import Thing
        from .tools import Extension
        class More(Extension, target=Thing):
            def item(self): pass
    """,
    "a patch goes to the class that an annotation names": """
        from .tools import patch
        class Thing: pass
        @patch
        def item(self: Thing): pass
        # tools
        def patch(function):
            setattr(function.__annotations__['self'], function.__name__, function)
    """,
    "a decorator adds it by type's own setattr": """
        from .tools import register
        from .tools import api as Thing0
        class Thing: pass
        @register(Thing, 'item')
        class Accessor: pass
        # tools
        api = 1
        def register(target, name):
            def apply(accessor):
                type.__setattr__(target, name, accessor)
                return accessor
            return apply
    """,
    "a placeholder is replaced by a later import": """
        from .core import item
        from . import extras
        # core
        def implementation(): raise NotImplementedError
        def item(**k): implementation(**k)
        def provide(function): globals()['implementation'] = function
        # extras
        from .core import provide
        @provide
        def real(old=None): pass
    """,
    "the package removes a method of an imported class": """
        from .core import Thing
        del Thing.item
        # core
        class Thing:
            def item(self): pass
    """,
    "another module deletes a name": """
        item = 1
        from . import extras
        # extras
        import tiny
        del tiny.item
    """,
    "a parser fills the object": """
        import argparse
        class Thing:
            def __init__(self):
                parser = argparse.ArgumentParser()
                parser.add_argument('--item', default=1)
                parser.parse_args([], namespace=self)
    """,
    "an option parser's values": """
        import optparse
        class Thing(optparse.Values):
            def __init__(self): self._update_loose({'item': 1})
    """,
    "a syntax node base": """
        import ast
        class Thing(ast.AST):
            def __init__(self): super().__init__(item=1)
    """,
    "a wrapper copies a class's members": """
        class Real:
            item = 1
        @functools.wraps(Real)
        def other(): pass
        class Thing:
            def __init__(self): functools.update_wrapper(self, Real)
    """,
    "a patcher that is started adds it": """
        from unittest import mock
        class Thing: pass
        mock.patch.object(Thing, 'item', 1, create=True).start()
    """,
    "a singleton is made at import and filled": """
        class Thing:
            one = None
            def __new__(cls):
                if cls.one is None: cls.one = super().__new__(cls)
                return cls.one
        from . import extras
        # extras
        from tiny import Thing
        settings = Thing()
        settings.item = 1
    """,
    "a class is chosen by a metaclass from a registry": """
        KINDS = {}
        class Meta(type):
            def __call__(cls): return type.__call__(KINDS.get(sys.platform[:0], cls))
        class Thing(metaclass=Meta): pass
        from . import extras
        # extras
        from tiny import KINDS, Thing
        class Real(Thing):
            def item(self): pass
        KINDS[''] = Real
    """,
    "a data class is made by a statement in a loop": """
        class item:
            old: int = 0
        for kind in sorted([item], key=repr): dataclasses.dataclass(kind)
    """,
    "an enumeration built in a loop is exported": """
        class Kind(enum.Enum):
            _ignore_ = 'n'
            for n in ['item']: vars()[n] = 1
        globals().update(Kind.__members__)
    """,
    "an enumeration's function-valued member is exported": """
        class Kind(enum.Enum):
            @enum.member
            def item(): pass
        globals().update(Kind.__members__)
    """,
    "a total ordering supplies a method": """
        @functools.total_ordering
        class Base:
            def __lt__(self, other): return True
        if hasattr(Base, '_x') or '__ge__' in vars(Base): item = 1
    """,
    "a dynamic class attribute": """
        class Thing:
            @types.DynamicClassAttribute
            def item(self): raise AttributeError('item')
    """,
    "a star import in a circle misses a later name": """
        from . import first
        from .second import *
        # first
        from . import second
        item = 1
        # second
        from .first import *
    """,
    "keywords are checked as a set and then read": """
        import os
        ALLOWED = os.environ.get('ALLOWED', 'new').split()
        def item(**k):
            if k and set(k) - set(ALLOWED): raise TypeError('unexpected keyword')
            for key in k: k[key]
    """,
    "a guarded decorator gives a closure other code": """
        def outer(value): return lambda: value
        def swap(f):
            f.__code__ = (lambda: None).__code__
            return f
        with contextlib.suppress(ValueError): item = swap(outer(1))
    """,
    "a cached function is asked for its code": """
        @functools.cache
        def cached(): pass
        if hasattr(cached, '__code__'): item = cached
    """,
}
