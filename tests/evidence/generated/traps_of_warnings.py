"""Traps in which a plain use warns, or does not, against appearances."""

TRAPS = {
    "a helper warns once for each message, by a set": """
        _seen = set()
        def _once(m):
            if m not in _seen:
                _seen.add(m); warnings.warn(m, FutureWarning)
        def item(): _once('Calling item() is deprecated')
    """,
    "a helper warns once for each object, by a flag": """
        class Thing:
            def __init__(self): self._told = False
            def _once(self):
                if not self._told:
                    self._told = True
                    warnings.warn('Use other()', FutureWarning)
            def item(self): self._once()
    """,
    "a module's hook warns unless the package itself asks": """
        def _internal():
            return sys._getframe(2).f_globals.get('__name__', '').startswith('tiny')
        def __getattr__(name):
            if name == 'item':
                if not _internal(): warnings.warn('Use other', DeprecationWarning)
                return 1
            raise AttributeError(name)
    """,
    "a method is found on self by a computed name": """
        class Thing:
            def on_a(self): old_one()
            def item(self): getattr(self, 'on_' + re.sub('x', '', 'a'))()
    """,
    "a computed name fetches a property": """
        import os
        class Backends:
            @property
            def old(self): old_one()
        def item(): getattr(Backends(), os.environ.get('TINY_B', 'old'))
    """,
    "a computed name is served by a module's hook": """
        import os
        from tiny import backends
        def item(): getattr(backends, os.environ.get('TINY_B', 'old'))
        # backends
        def __getattr__(n):
            if n == 'old': return old_one()
            raise AttributeError(n)
    """,
    "a computed name reaches a setter": """
        import json
        class Config:
            @property
            def mode(self): return 1
            @mode.setter
            def mode(self, v): old_one()
        def item():
            c = Config()
            for k, v in json.loads('{"mode": 1}').items(): setattr(c, k, v)
    """,
    "a setter of a metaclass's property": """
        class Meta(type):
            @property
            def mode(cls): return 1
            @mode.setter
            def mode(cls, v): old_one()
        class Config(metaclass=Meta): pass
        def item(): Config.mode = 2
    """,
    "another module changes a settings object": """
        from tiny.conf import config
        config.legacy = True
        from tiny.conf import item
        # conf
        class Config: legacy = False
        config = Config()
        def item():
            if config.legacy: old_one()
    """,
    "a cached function's object is configured": """
        class Settings:
            def __init__(self): self.legacy = False
        @functools.cache
        def settings(): return Settings()
        settings().legacy = True
        def item():
            if settings().legacy: old_one()
    """,
    "a cached property keeps its value": """
        class Thing:
            @functools.cached_property
            def options(self): return {}
            def item(self):
                self.options['legacy'] = True
                if self.options.get('legacy'): old_one()
    """,
    "a cached property was filled by the constructor": """
        class Thing:
            def __init__(self):
                with warnings.catch_warnings(action='ignore'): self.item
            @functools.cached_property
            def item(self): old_one(); return 1
    """,
    "an exit stack puts the filters back": """
        def item():
            with contextlib.ExitStack() as stack:
                stack.enter_context(warnings.catch_warnings())
                warnings.simplefilter('ignore')
            old_one()
    """,
    "a filter is taken out by hand": """
        def item():
            warnings.simplefilter('ignore')
            warnings.filters.pop(0)
            old_one()
    """,
    "recorded warnings are shown again": """
        def item():
            with warnings.catch_warnings(record=True) as seen: old_one()
            for w in seen: warnings.showwarning(w.message, w.category, w.filename, w.lineno)
    """,
    "a category is ignored by its other base": """
        def item():
            with warnings.catch_warnings():
                warnings.simplefilter('ignore', UserWarning)
                warnings.warn('item is deprecated', Old)
        class Old(UserWarning, DeprecationWarning): pass
    """,
    "catch_warnings appends its filter": """
        def item():
            with warnings.catch_warnings(action='ignore', append=True): old_one()
    """,
    "warn takes its category from a spread mapping": """
        import json
        def _tell(*a, **k): warnings.warn(*a, **k)
        def item(): _tell('Use another', **types.MappingProxyType({'category': FutureWarning}))
    """,
    "a mark has a category that is no deprecation": """
        from typing_extensions import deprecated
        @deprecated('slow', category=RuntimeWarning)
        def _old(): pass
        def item(): _old()
    """,
    "a marked function is unwrapped": """
        from typing_extensions import deprecated
        @functools.wraps(print)
        def base(): pass
        @deprecated('x')
        def _old(): pass
        def item(): inspect.unwrap(_old)()
    """,
    "a marked class is subclassed in a use": """
        from typing_extensions import deprecated
        @deprecated('old')
        class Old: pass
        def item():
            class New(Old): pass
    """,
    "a UserWarning only has the word in it": """
        def _new(): pass
        def item(): warnings.warn('The foo argument is not deprecated any more', UserWarning)
    """,
    "a data class's field is a descriptor": """
        class Old:
            def __get__(self, it, o=None): return 5
            def __set__(self, it, v):
                if v == 5: old_one()
        @dataclasses.dataclass
        class item:
            mode: int = Old()
    """,
    "a data class's repr fetches its fields": """
        class Old:
            def __set_name__(self, o, n): self.n = '_' + n
            def __get__(self, it, o=None):
                if it is None: return 1
                old_one(); return getattr(it, self.n)
            def __set__(self, it, v): setattr(it, self.n, v)
        @dataclasses.dataclass
        class Options:
            mode: int = Old()
        def item(): return repr(Options())
    """,
    "asdict fetches the fields": """
        @dataclasses.dataclass
        class Options:
            mode: int = 1
            def __getattribute__(self, name):
                if name == 'mode': old_one()
                return object.__getattribute__(self, name)
        def item(): return dataclasses.asdict(Options())
    """,
    "getmembers fetches every property": """
        class Thing:
            @property
            def mode(self): old_one()
            def item(self): return inspect.getmembers(self)
    """,
    "an enum.property": """
        class Color(enum.Enum):
            RED = 1
            @enum.property
            def rgb(self): old_one()
        def item(): return Color.RED.rgb
    """,
    "a member looked up by value has a method": """
        class Color(enum.Enum):
            RED = 1
            def rgb(self): old_one()
        def item(): return Color(1).rgb()
    """,
    "a member looked up by name has a property": """
        class Color(enum.Enum):
            RED = 1
            @property
            def rgb(self): old_one()
        def item(): return Color['RED'].rgb
    """,
    "an enumeration's metaclass iterates": """
        class Meta(enum.EnumMeta):
            def __iter__(cls): old_one(); return super().__iter__()
        class Color(enum.Enum, metaclass=Meta):
            RED = 1
        def item(): return list(Color)
    """,
    "an enumeration's alias has a tuple for its value": """
        class Mode(enum.Enum):
            NEW = (1, 2)
            OLD = (1, 2)
        def item(mode=Mode.NEW):
            if mode is Mode.OLD: old_one()
    """,
    "a context manager's handler warns": """
        @contextlib.contextmanager
        def lenient():
            try: yield
            except ValueError: old_one()
        def item():
            with lenient(): raise ValueError
    """,
    "a context manager's body changes what it yielded": """
        @contextlib.contextmanager
        def m():
            state = {'loud': False}
            yield state
            if state['loud']: old_one()
        def item():
            with m() as s: s['loud'] = True
    """,
    "what follows a yield is done before the body": """
        @contextlib.contextmanager
        def m(o):
            yield
            o['after'] = o['on']
        def item():
            o = {'on': False}
            with m(o): o['on'] = True
            if o['after']: old_one()
    """,
    "a generator is sent a value": """
        def sink():
            while True:
                x = yield
                if x: old_one()
        def item():
            g = sink(); next(g); g.send(1)
    """,
    "yield from gives a result": """
        def inner():
            yield 1
            return old_one
        def outer():
            f = yield from inner()
            f()
        def item(): list(outer())
    """,
    "a callback's method calls a function that its object keeps": """
        class Hook:
            def __init__(self, f): self.f = f
            def run(self, m): self.f()
        def item(): re.sub('a', Hook(old_one).run, 'a')
    """,
    "a partial function is a callback": """
        def tell(kind, x): old_one(); return 1
        def item(): sorted([1], key=functools.partial(tell, 1))
    """,
    "a key function calls a method of the items": """
        class Old:
            def rank(self): old_one(); return 1
        def item(): sorted([Old()], key=lambda o: o.rank())
    """,
    "a callback changes a variable or a list": """
        def item():
            legacy = False
            def sub(m):
                nonlocal legacy
                legacy = True
                return ''
            re.sub('a', sub, 'a')
            if legacy: old_one()
    """,
    "a visitor sets its own flag": """
        import ast
        class V(ast.NodeVisitor):
            found = False
            def visit_Name(self, n): self.found = True
        def item():
            v = V(); v.visit(ast.parse('x'))
            if v.found: old_one()
    """,
    "outside code sets an object's attribute": """
        import argparse
        def item():
            ns = types.SimpleNamespace(old=False)
            p = argparse.ArgumentParser(); p.add_argument('--old', action='store_true')
            p.parse_args(['--old'], namespace=ns)
            if ns.old: old_one()
    """,
    "outside code makes a class and calls its override": """
        import json
        class Encoder(json.JSONEncoder):
            def default(self, o): old_one(); return 1
        def item(): json.dumps(object(), cls=Encoder)
    """,
    "a logger made at import calls a handler": """
        import logging
        class Handler(logging.Handler):
            def emit(self, record): old_one()
        log = logging.Logger('x')
        log.addHandler(Handler())
        def item(): log.error('x')
    """,
    "a context variable holds an object": """
        import contextvars
        class Box:
            def go(self): old_one()
        current = contextvars.ContextVar('c')
        current.set(Box())
        def item(): current.get().go()
    """,
    "an outside object's attribute is set to a function": """
        import threading
        local = threading.local()
        def item():
            local.f = old_one
            local.f()
    """,
    "a function is registered with a dispatcher by a call": """
        @functools.singledispatch
        def go(x): pass
        go.register(int, lambda x: old_one())
        def item(): go(1)
    """,
    "a default dictionary's factory is a class": """
        class Old:
            def __init__(self): old_one()
        d = collections.defaultdict(Old)
        def item(): d['a']
    """,
    "a standard base's constructor calls an override": """
        import html.parser
        class item(html.parser.HTMLParser):
            def __init__(self): super().__init__()
            def reset(self): old_one()
    """,
    "a standard base's constructor reaches a setter": """
        import logging
        class item(logging.Formatter):
            def __init__(self): super().__init__()
            @property
            def datefmt(self): pass
            @datefmt.setter
            def datefmt(self, v): old_one()
    """,
    "a compiled base calls an override": """
        import io
        class File(io.RawIOBase):
            def readinto(self, b): old_one(); return 0
        def item(): File().read(1)
    """,
    "an inherited __exit__ calls close": """
        import io
        class File(io.StringIO):
            def close(self):
                if not self.closed: old_one()
                super().close()
        KEEP = []
        def item():
            with File() as f: KEEP.append(f)
    """,
    "an inherited operator calls an override": """
        import collections.abc
        class Seq(collections.abc.MutableSequence):
            def __getitem__(self, k): raise IndexError
            __setitem__ = __delitem__ = None
            def __len__(self): return 0
            def insert(self, i, v): old_one()
        def item():
            s = Seq()
            s += [1]
    """,
    "total_ordering calls the one comparison": """
        @functools.total_ordering
        class Version:
            def __eq__(self, o): return False
            def __lt__(self, o): old_one(); return True
        def item(): return Version() >= Version()
    """,
    "a list's subclass holds objects": """
        class Old:
            def go(self): old_one()
        class L(list): pass
        def item():
            for x in L([Old()]): x.go()
    """,
    "a member of a copy has a method": """
        class Old:
            def go(self): old_one()
        class Box:
            def __init__(self): self.inner = Old()
        def item(): copy.copy(Box()).inner.go()
    """,
    "a method of a copy gives an object": """
        class Old:
            def go(self): old_one()
        class Box:
            def inner(self): return Old()
        def item(): copy.copy(Box()).inner().go()
    """,
    "a copy's setter": """
        class Config:
            @property
            def mode(self): return 1
            @mode.setter
            def mode(self, v): old_one()
        def item():
            c = copy.copy(Config())
            c.mode = 2
    """,
    "getattr on a copy": """
        class Box:
            @property
            def x(self): old_one()
        def item(): getattr(copy.copy(Box()), 'x', None)
    """,
    "the length of a copy": """
        class Box:
            def __len__(self): old_one(); return 0
        def item(): len(copy.copy(Box()))
    """,
    "a weak proxy of self": """
        class Thing:
            def go(self): old_one()
            def item(self): weakref.proxy(self).go()
    """,
    "a named tuple made by _make has a method": """
        class P(typing.NamedTuple):
            a: int
            def go(self): old_one()
        def item(): P._make([1]).go()
    """,
    "a deep copy reaches a member's hook": """
        class Old:
            def __deepcopy__(self, memo): old_one(); return self
        class Thing:
            def __init__(self): self.x = Old()
            def item(self): return copy.deepcopy(self)
    """,
    "a copy calls what __reduce__ gives": """
        def _rebuild(): old_one()
        class Thing:
            def __reduce__(self): return _rebuild, ()
            def item(self): return copy.copy(self)
    """,
    "a deep copy asks __getattr__": """
        class Thing:
            def __getattr__(self, name): old_one(); raise AttributeError(name)
            def item(self): return copy.deepcopy(self)
    """,
    "a constructor fills the module's registry": """
        _hooks = []
        class Thing:
            def __init__(self): _hooks.append(old_one)
            def item(self):
                for h in _hooks: h()
    """,
    "an error that a callback raised has a property": """
        class Failure(Exception):
            @property
            def message(self): old_one()
        def key(x): raise Failure
        def item():
            try: sorted([1], key=key)
            except Failure as e: e.message
    """,
    "an error comes back from exc_info": """
        class Failure(Exception):
            @property
            def message(self): old_one()
        def item():
            try: raise Failure
            except Failure: sys.exc_info()[1].message
    """,
    "a handler's class is fetched only to test an outside error": """
        class Errors:
            @property
            def Old(self): old_one(); return ValueError
        errors = Errors()
        def item():
            try: int('x')
            except errors.Old: pass
    """,
    "the cause of an error is a class": """
        class Old(Exception):
            def __init__(self): old_one()
        def item():
            try: raise ValueError from Old
            except ValueError: pass
    """,
    "a finalizer": """
        class Box: pass
        def item():
            b = Box()
            weakref.finalize(b, old_one)
            del b
    """,
    "type hints are evaluated": """
        def __getattr__(name):
            if name == 'Old': old_one(); return int
            raise AttributeError(name)
        def f(x: 'sys.modules["tiny"].Old'): pass
        def item(): typing.get_type_hints(f)
    """,
    "a function is found by pkgutil.resolve_name": """
        import pkgutil
        def item(): pkgutil.resolve_name('tiny:old_one')()
    """,
    "a lazy proxy passes for its target": """
        class Proxy:
            @property
            def __class__(self): return str
        def item():
            if isinstance(Proxy(), str): old_one()
    """,
    "format_map reads a mapping": """
        class Config(dict):
            def __missing__(self, k): old_one(); return 1
        def item(): '{a}'.format_map(Config())
    """,
    "an outside operand calls a protocol method": """
        import pathlib
        class P:
            def __fspath__(self): old_one(); return 'a'
        def item(): pathlib.Path('a') / P()
    """,
    "reversed calls __reversed__": """
        class Seq:
            def __iter__(self): return iter(())
            def __reversed__(self): old_one(); return iter(())
        def item(): reversed(Seq())
    """,
    "list asks for the length": """
        class Seq:
            def __iter__(self): return iter(())
            def __len__(self): old_one(); return 0
        def item(): list(Seq())
    """,
    "a named tuple's _replace iterates over itself": """
        class Q(collections.namedtuple('P', 'a')):
            def __iter__(self): old_one(); return iter([1])
        def item(): Q(1)._replace(a=2)
    """,
    "an enumeration's constructor runs as it is made": """
        class Base(enum.Enum):
            def __init__(self, *a): old_one()
        def item():
            class New(Base): A = 1
    """,
    "an ordered dictionary's type": """
        def item():
            if isinstance(collections.OrderedDict(), collections.OrderedDict): old_one()
    """,
    "a cached function is no function": """
        @functools.lru_cache
        def f(): pass
        def item():
            if not inspect.isfunction(f): old_one()
    """,
    "bound methods are never identical": """
        class Thing:
            @classmethod
            def old(cls): pass
            def item(self):
                if type(self).old is not Thing.old: old_one()
    """,
    "a class is renamed": """
        class item:
            def __init__(self):
                if type(self).__name__ == 'Old': old_one()
        item.__name__ = 'Old'
    """,
}
