"""Modules that are easy to misread. As with the forms, Python itself says what each one does.

Each is asked about `item`, after the forms' prelude and a function `old_one` that warns.
"""

TRAPS = {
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
}
