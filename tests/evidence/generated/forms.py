"""Python's ways of binding, branching, calling, decorating and warning, as templates.

`$name` is filled by the grammar, and a line that holds only `$body` takes a block. `$a` to `$d`
are fresh names. No form says what it will do: that is learnt by running the package.
"""

PRELUDE = """\
import abc, asyncio, bisect, builtins, collections, contextlib, copy, dataclasses, enum, functools
import heapq, importlib, inspect, itertools, operator, re, sys, types, typing, warnings
"""

# Each sets up some state, and ends with an expression that reads it.
CONDITIONS = [
    "$bool",
    "not $bool",
    "$int > $int",
    "$int in ($int, $int)",
    "$int < $int < $int",
    "($bool or $bool) and $bool",
    "$int == True",
    "$int is not None",
    "len('ab'[$int:]) == 1",
    "f'{$int:02}' == '01'",
    "'%d' % $int == '1'",
    "any($a > 1 for $a in range($int))",
    "bool({**{'k': $int}, 'k': $int}['k'])",
    "typing.TYPE_CHECKING",
    "__name__ == '__main__'",
    "sys.version_info >= (3,)",
    "sys.version_info[0] == 2",
    "hasattr(sys, 'nothing')",
    "isinstance($bool, int)",
    "bool(re.match('[01]', str($int)))",
    "$a = $bool\n$a",
    "$a = $int\n$a -= 1\n$a",
    "$a = []\n$b = $a\n$b += [0] * $int\n$a",
    "$a = [0]\n$a[0] = $int\n$a[0]",
    "$a = [1]\ndel $a[:$int]\n$a",
    "$a = {}\n$a.setdefault('k', $int)\n$a.get('k')",
    "$a = []\nbisect.insort($a, 1)\n$a",
    "$a = [1]\nheapq.heappop($a)\n$a",
    "$a = {}\noperator.setitem($a, 'k', 1)\n'k' in $a",
    "$a = []\nlist(map($a.append, range($int)))\n$a",
    "$a = [[]]\ncopy.copy($a)[0].append(1)\n$a[0]",
    "$a = iter([1])\nlist($a)\nlist($a)",
    "$a = types.SimpleNamespace(on=$bool)\nsetattr($a, 'on', $bool)\n$a.on",
    "$a = $bool\ndef $b():\n    global $a\n    $a = $bool\n$b()\n$a",
    "$a = $bool\ndef $b():\n    $a = $bool\n$b()\n$a",
    "def $a(seen=[]):\n    seen.append(1)\n    return len(seen) > 1\n$a()\n$a()",
    "def $a():\n    on = $bool\n    def flip():\n        nonlocal on\n        on = $bool\n"
    "    flip()\n    return on\n$a()",
    "def $a():\n    try:\n        return $bool\n    finally:\n        return $bool\n$a()",
    "$a = [lambda: $b for $b in (0, $int)]\n$a[0]()",
    "class $a:\n    def __bool__(self):\n        return $bool\n$a()",
    "class $a:\n    def __len__(self):\n        return $int\n$a()",
    "class $a:\n    def __eq__(self, other):\n        return $bool\n$a() == 1",
    "class $a:\n    on = $bool\nclass $b($a):\n    pass\n$a.on = $bool\n$b().on",
    "class $a:\n    def __init__(self):\n        self.on = $bool\n        self.set()\n"
    "    def set(self):\n        self.__dict__['on'] = $bool\n$a().on",
    "$a = 0\nwhile $a < $int:\n    $a += 1\n$a == 2",
    "$a = 0\nfor $b in range(40):\n    $a += $int\n$a > 39",
    "$a, *$b = range(1 + $int)\n$b",
    "$a = {}\n$b = $a.keys()\n$a[$int] = 1\n1 in $b",
    "len(range(300)) == 299 + $int",
    "next(itertools.chain(range($int), [5])) == 5",
    "$a = collections.namedtuple('N', 'x y')(0, $int)\n$a._replace(x=$int)[$int - 1]",
    "$a, $b = collections.namedtuple('N', 'x y')(y=$int, x=$int)\n$a",
    "set('ab').difference({'a': len, 'abb'[$int]: len})",
    "'sin' + 'h' * $int in dir(__import__('math'))",
    "def $a(x, y=$int, *z): pass\n$a.__defaults__[0] + $a.__code__.co_argcount == 3",
]

# Ways to run a block, or not, in the scope that holds it.
FLOWS = [
    "if $condition:\n    $body",
    "if $condition:\n    pass\nelse:\n    $body",
    "if $condition:\n    pass\nelif $condition:\n    $body",
    "for $a in range($int):\n    $body",
    "for $a in 'xy':\n    if $condition:\n        continue\n    $body",
    "for $a in [1]:\n    if $condition:\n        break\nelse:\n    $body",
    "for $a in range(50):\n    if $a == 48 + $int:\n        $body",
    "while $condition:\n    $body\n    break",
    "$a = 0\nwhile $a < 3:\n    $a += 1\n    if $a == 2 + $int:\n        $body",
    "try:\n    $body\nfinally:\n    pass",
    "try:\n    $risk\n    $body\nexcept Exception:\n    pass",
    "try:\n    $risk\nexcept Exception:\n    $body",
    "try:\n    $risk\nexcept Exception:\n    pass\nelse:\n    $body",
    "try:\n    $risk\nexcept LookupError:\n    $body\nexcept Exception:\n    pass",
    "try:\n    $risk\nexcept* Exception:\n    $body",
    "with contextlib.suppress(Exception):\n    $risk\n    $body",
    "with contextlib.nullcontext():\n    $body",
    "class $a:\n    def __enter__(self):\n        pass\n    def __exit__(self, *error):\n"
    "        return True\nwith $a():\n    $risk\n    $body",
    "match $int:\n    case 0 | 1:\n        $body",
    "match [$int]:\n    case [$a] if $a:\n        pass\n    case _:\n        $body",
    "with warnings.catch_warnings():\n    warnings.simplefilter('ignore')\n    $body",
]

# Statements that may raise.
RISKS = [
    "pass",
    "raise KeyError",
    "1 / $int",
    "[1][$int]",
    "{0: 1}[$int]",
    "int('1' * $int)",
    "assert $bool",
    "import json",
    "import tiny.nowhere",
    "from os import nothing",
    "sys.nothing",
    "unicode",
    "$a, $b = range($int)",
    "next(iter(range($int)))",
    "(lambda one: 1)(*range($int))",
    "'a' + $int",
]

BINDINGS = [
    "$name = 1",
    "$name: int = 1",
    "$name: int",
    "$a = $name = 1",
    "$a, [$name, *$b] = 1, (2, 3)",
    "*$name, $a = 1, 2",
    "($name := 1)",
    "[($name := $a) for $a in range($int)]",
    "[$name for $name in [1]]",
    "for $name in range($int):\n    pass",
    "with contextlib.nullcontext(1) as $name:\n    pass",
    "try:\n    1 / 0\nexcept Exception as $name:\n    pass",
    "match (1, 2):\n    case ($name, $int):\n        pass",
    "match {'k': 1}:\n    case {'k': 1, **$name}:\n        pass",
    "match [1]:\n    case [*$name]:\n        pass",
    "match 1:\n    case int() as $name:\n        pass",
    "def $name(*a):\n    pass",
    "from math import pi as $name",
    "locals()['$name'] = 1",
    "vars().update($name=1)",
    "exec('$name = 1')",
    "sys._getframe().f_locals['$name'] = 1",
    "$name = 1\ndel $name",
    "class $a:\n    $name = 1",
]

MODULE_BINDINGS = [
    "def $a():\n    global $name\n    $name = 1\n$run_a",
    "def $a():\n    globals()['$name'] = 1\n$run_a",
    "def $a():\n    globals().pop('$name', None)\n$name = 1\n$run_a",
    "def $a():\n    $name = 1\n$run_a",
    "class $a:\n    global $name\n    $name = 1",
    "globals()['$name'[:2] + '$name'[2:]] = 1",
    "globals()['$name'.upper().lower()] = 1",
    "globals().update({$a: 1 for $a in 'zz $name'.split()[:1 + $int]})",
    "globals().update(dict.fromkeys(['$name'], 1))",
    "globals().setdefault('$name', 1)",
    "operator.setitem(globals(), '$name', 1)",
    "$a = globals()\n$a |= {'$name': 1}",
    "def $a(space):\n    space['$name'] = 1\n$a(globals() if $bool else {})",
    "def $a():\n    sys._getframe(1).f_globals['$name'] = 1\n$a()",
    "def $a():\n    pass\n$a.__globals__['$name'] = 1",
    "setattr(sys.modules[__name__], '$name', 1)",
    "sys.modules[__name__].$name = 1",
    "importlib.import_module(__name__).__dict__['$name'] = 1",
    "$name = 1\ndelattr(sys.modules[__name__], '$name')",
    "$name = 1\nfor $a in list(globals()):\n    if $a.startswith('$name'):\n"
    "        del globals()[$a]",
    "$a = ['zz']\nbisect.insort($a, '$name')\nfor $b in $a:\n    globals()[$b] = 1",
    "for $a in sorted([('zz',), ('$name',)]):\n    globals()['%s%s' % ($a[0], '')] = 1",
    "globals().update(enum.Enum('E', '$name').__members__)",
    "@enum.global_enum\nclass $a(enum.IntEnum):\n    $name = 1",
    "class $a:\n    def __init_subclass__(cls):\n        globals()['$name'] = 1\n"
    "class $b($a):\n    pass",
]

WARNINGS = [
    *["warnings.warn('old', DeprecationWarning)"] * 8,
    "warnings.warn('old', category=FutureWarning, stacklevel=2)",
    "warnings.warn(DeprecationWarning('old'))",
    "warnings.warn(UserWarning('slow'), DeprecationWarning)",
    "warnings.warn('slow', RuntimeWarning)",
    "warnings.warn('this is slow')",
    "warnings.warn('old', DeprecationWarning if $bool else ResourceWarning)",
    "warnings.warn(*['old', DeprecationWarning])",
    "warnings.warn_explicit('old', DeprecationWarning, 'f', 1)",
    "from warnings import warn as $a\n$a('old', DeprecationWarning)",
    "getattr(warnings, 'wa' + 'rn')('old', FutureWarning)",
    "__import__('warnings').warn('old', FutureWarning)",
    "functools.partial(warnings.warn, category=FutureWarning)('old')",
    "class $a(DeprecationWarning):\n    pass\nwarnings.warn('old', $a)",
    "class DeprecatedSoon(RuntimeWarning):\n    pass\nwarnings.warn('slow', DeprecatedSoon)",
    "def warn(*a):\n    pass\nwarn('deprecated', DeprecationWarning)",
    "DeprecationWarning('deprecated')",
    "exec(\"warnings.warn('old', FutureWarning)\")",
    "'deprecated'",
    "pass",
]


def _special(method, use, result="None"):
    return f"class $a:\n    def {method}(*a):\n        $call()\n        return {result}\n{use}"


# Ways to call a function of no arguments, or to seem to.
CALLS = [
    *["$call()"] * 20,
    "$call",
    "lambda: $call()",
    "(lambda: $call())()",
    "$bool and $call()",
    "$call() if $bool else 0",
    "[$call][0]()",
    "{'k': $call}.get('k')()",
    "functools.partial($call)()",
    "$call.__call__()",
    "def $a(n):\n    $a(n + 1) if n < 2 + $int else $call()\n$a(0)",
    "$b = {'f': $call}\nexec('def g(): f()', $b)\n$b['g']()",
    "functools.cache($call)()",
    "map(lambda _: $call(), [1])",
    "list(map(lambda _: $call(), range($int)))",
    "sorted(range($int), key=lambda _: $call() or 0)",
    "functools.reduce(lambda *_: $call(), range(1 + $int))",
    "re.sub('a', lambda _: $call() or '', 'a' * $int)",
    "collections.defaultdict($call)['k']",
    "[$call() for _ in range($int)]",
    "($call() for _ in [1])",
    "next($call() for _ in [1])",
    "f'{$call()}'",
    "assert $call() or True",
    "def $a(x=$call()):\n    pass",
    "def $a():\n    yield $call()\n$a()",
    "def $a():\n    yield 1\n    $call()\nnext($a())",
    "def $a():\n    yield $call()\nfor $b in $a():\n    pass",
    "async def $a():\n    $call()\n$a().close()",
    "async def $a():\n    $call()\nwith contextlib.suppress(StopIteration):\n    $a().send(None)",
    "@contextlib.contextmanager\ndef $a():\n    yield\n    $call()\nwith $a():\n    pass",
    "with contextlib.ExitStack() as $a:\n    $a.callback($call)",
    "class $a:\n    @property\n    def x(self):\n        $call()\n$a().x",
    "class $a:\n    @functools.cached_property\n    def x(self):\n        $call()\n$a().x",
    "class $a:\n    x = property(None, lambda *a: $call())\n$a().x = 1",
    "class $a:\n    def __enter__(self):\n        pass\n    def __exit__(*a):\n        $call()\n"
    "with $a():\n    pass",
    "@dataclasses.dataclass\nclass $a:\n    x: int = dataclasses.field(default_factory=$call)\n"
    "$a()",
    "@dataclasses.dataclass\nclass $a:\n    def __post_init__(self):\n        $call()\n$a()",
    "class $b(type):\n    def __call__(cls):\n        $call()\nclass $a(metaclass=$b):\n"
    "    pass\n$a()",
    _special("__init__", "$a()"),
    _special("__new__", "$a()"),
    _special("__del__", "$a()"),
    _special("__call__", "$a()"),
    _special("__call__", "$a()()"),
    _special("__getattr__", "$a().x"),
    _special("__getattribute__", "hasattr($a(), 'x')"),
    _special("__setattr__", "$a().x = 1"),
    _special("__getitem__", "$a()[0]"),
    _special("__delitem__", "del $a()[0]"),
    _special("__class_getitem__", "$a[int]"),
    _special("__init_subclass__", "class $b($a):\n    pass"),
    _special("__set_name__", "class $b:\n    x = $a()"),
    _special("__get__", "class $b:\n    x = $a()\n$b.x"),
    _special("__radd__", "1 + $a()"),
    _special("__iadd__", "$b = $a()\n$b += 1"),
    _special("__neg__", "-$a()"),
    _special("__eq__", "$a() in [1]"),
    _special("__contains__", "1 in $a()"),
    _special("__hash__", "{$a()}", "1"),
    _special("__bool__", "not $a()", "True"),
    _special("__len__", "if $a():\n    pass", "1"),
    _special("__index__", "[1][$a()]", "0"),
    _special("__int__", "int($a())", "1"),
    _special("__index__", "float($a())", "1"),
    _special("__repr__", "format($a())", "''"),
    _special("__iter__", "[*$a()]", "iter([])"),
    _special("__str__", "'%s' % $a()", "''"),
    _special("__repr__", "f'{[$a()]}'", "''"),
    _special("__copy__", "copy.copy($a())"),
    _special("__radd__", "sum([$a()] * $int)"),
    _special("write", "print(file=$a())"),
    _special("run", "operator.methodcaller('run')($a())"),
    _special("run", "$b = collections.deque()\n$b.append($a())\n$b.pop().run()"),
    "$a = [lambda: None]\nfor $b in $a:\n    $b()\n    if len($a) <= $int:\n"
    "        $a.append($call)",
    "@functools.singledispatch\ndef $a(x):\n    pass\n@$a.register(int)\ndef $b(x):\n"
    "    $call()\n$a($int or '')",
]


def _wrapper(body):
    head = "def $decorator(f):\n    @functools.wraps(f)\n    def inner(*a, **k):\n"
    return head + "".join(f"        {line}\n" for line in body.split("\n")) + "    return inner"


DECORATORS = [
    "def $decorator(f):\n    return f",
    "def $decorator(f):\n    return lambda *a, **k: None",
    "def $decorator(f):\n    f.deprecated = True\n    return f",
    "def $decorator(f):\n    f.__kwdefaults__ = {'old': 'H'}\n    return f",
    "$decorator = functools.lru_cache(maxsize=None)",
    "from typing_extensions import deprecated\n$decorator = deprecated('old')",
    "def deprecated(why):\n    return lambda f: f\n$decorator = deprecated('old')",
    "class $decorator:\n    def __init__(self, f):\n        self.f = f\n"
    "    def __get__(self, it, owner):\n        return functools.partial(self, it)\n"
    "    def __call__(self, *a, **k):\n        $effect\n        return self.f(*a, **k)",
    "def $decorator(f):\n    code = f.__code__\n"
    "    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]\n"
    "    names += ('**k',) * bool(code.co_flags & inspect.CO_VARKEYWORDS)\n"
    "    def effect():\n        $effect\n"
    "    listed, space = ', '.join(names), {'f': f, 'effect': effect}\n"
    "    exec(f'def g({listed}):\\n effect()\\n return f({listed})', space)\n"
    "    space['g'].__defaults__ = f.__defaults__\n"
    "    return functools.update_wrapper(space['g'], f)",
    "def $decorator(f):\n    f.__defaults__ = ('H',) * $int\n    return f",
    "def $decorator(f):\n    f.__code__ = (lambda *a, **k: None).__code__\n    return f",
    _wrapper("return f(*a, **k)"),
    _wrapper("$effect\nreturn f(*a, **k)"),
    _wrapper("return f(*a)"),
    _wrapper("return f(*a, old=1, **k)"),
    _wrapper("k.setdefault('old', 'H')\nreturn f(*a, **k)"),
    _wrapper("if 'old' in k:\n    $effect\n    del k['old']\nreturn f(*a, **k)"),
    _wrapper("if 'old' in k:\n    k['new'] = k.pop('old')\nreturn f(*a, **k)"),
    _wrapper("if 'old' in inspect.signature(f).bind(*a, **k).arguments:\n    $effect"),
    _wrapper("with warnings.catch_warnings(record=True):\n    return f(*a, **k)"),
]

# A function's parameters, and a body that does something with the keyword `old`.
KEYWORDS = [
    ("", "pass"),
    *[("new=None", "$effect"), ("old=None", "$effect"), ("old=None", "if old:\n    $effect")] * 5,
    ("old=None", "pass"),
    ("old=None, /", "pass"),
    ("*old", "pass"),
    ("*, old=None", "if old is not None:\n    $effect"),
    ("old=None", "if old is None:\n    $effect"),
    ("old='h'", "if old in {'H', 'T'}:\n    $effect"),
    ("old='h'", "if old.lower() != old:\n    $effect"),
    ("old='h'", "match old:\n    case 'H':\n        $effect"),
    ("old='h'", "if old == 'H':\n    raise TypeError('bad value')"),
    ("old=None", "old = None\nif old:\n    $effect"),
    ("old=None", "def $a():\n    if old:\n        $effect\n$run_a"),
    (
        "old=None",
        "for $a, $b in [*locals().items()]:\n    if $a == 'old' and $b:\n        $effect",
    ),
    ("old=None", "$a = types.SimpleNamespace(x=old)\nif $a.x:\n    $effect"),
    ("old=None", "$a = collections.deque([old])\nif $a.pop():\n    $effect"),
    ("**k", "pass"),
    ("**k", "if k:\n    raise TypeError('unexpected')"),
    ("**k", "if k.pop('old', None):\n    $effect"),
    ("**k", "k.pop('old', None)\nif k:\n    raise TypeError('unexpected')"),
    ("**k", "for $a in k:\n    if $a.startswith('ol'):\n        $effect"),
    ("**k", "if set(k) - {'new'}:\n    $effect"),
    ("**k", "collections.namedtuple('N', 'new', defaults=[0])(**k)"),
    ("**k", "$callee(**k)"),
    ("**k", "$callee(**{**k, 'old': 'h'})"),
    ("**k", "$callee(**{$a: k[$a] for $a in k if $a != 'old'})"),
    ("**k", "functools.partial($callee, **k)()"),
    ("**k", "try:\n    $callee(**k)\nexcept TypeError:\n    pass"),
    ("old=None", "$callee(old=old) if old else $callee()"),
]

# Each defines the class `Thing`. `$body` holds or lacks the member `$name`.
CLASSES = [
    "class Thing:\n    $body",
    "class $a:\n    $body\nclass Thing($a):\n    pass",
    "class $a:\n    $body\nclass Thing($a):\n    def $name(self, **k):\n        pass",
    "class $a:\n    $body\nclass Thing($a):\n    def $name(self, **k):\n        super().$name(**k)",
    "class $a:\n    def $name(self):\n        pass\nclass $b($a):\n    pass\nclass $c($a):\n"
    "    $body\nclass Thing($b, $c):\n    pass",
    "class $a:\n    $body\nclass Thing($a if $condition else object):\n    pass",
    "class $a:\n    $body\nclass Thing(*[$a][:$int]):\n    pass",
    "class $a(typing.Generic[typing.AnyStr]):\n    $body\nclass Thing($a[str]):\n    pass",
    "class $a:\n    $body\nThing = type('Thing', ($a,), {})",
    "class $a:\n    $body\nclass Thing:\n    def __new__(cls):\n        return $a()",
    "class $a:\n    $body\nclass Thing:\n    def __init__(self):\n        self.__class__ = $a",
    "class $a:\n    $body\nclass Thing:\n    def __getattr__(self, name):\n"
    "        return getattr($a(), name)",
    "class $a:\n    $body\ndef $b(cls):\n    return $a if $condition else cls\n@$b\n"
    "class Thing:\n    pass",
    "class $a:\n    $body\nclass Thing:\n    pass\nfor $b, $c in vars($a).items():\n"
    "    if $b[0] != '_':\n        setattr(Thing, $b, $c)",
    "class Thing:\n    $body\nif $condition and '$name' in vars(Thing):\n    del Thing.$name",
    "class Thing:\n    $body\nif $condition:\n    Thing.$name = lambda self, **k: None",
    "class $a(type):\n    def __new__(meta, *a):\n        a[2].pop('$name', None)\n"
    "        return super().__new__(meta, *a)\nclass Thing(metaclass=$a):\n    $body",
    "class $a(type):\n    def __prepare__(*a):\n        return {'$name': 1}\n"
    "class Thing(metaclass=$a):\n    $body",
    "class $a:\n    def __init_subclass__(cls):\n        cls.$name = 1\n"
    "class Thing($a):\n    $body",
    "class Thing(dict):\n    $body",
    "class $a:\n    $body\nclass $b:\n    def $name(self, old=None):\n        $effect\n"
    "Thing = $a if re.match('0', str($int)) else $b",
    "class Thing(abc.ABC):\n    $body",
    "@dataclasses.dataclass\nclass Thing:\n    $body",
    "class Thing:\n    $body\n    def __getattr__(self, name):\n        raise AttributeError(name)",
    "class Thing:\n    $body\n    def __getattr__(self, name):\n        if name != '$name':\n"
    "            raise AttributeError(name)\n        $effect\n        return 1",
    "class Thing:\n    $body\n    def __getattribute__(self, name):\n        $effect\n"
    "        return object.__getattribute__(self, name)",
    "class Thing:\n    $body\n    def __init__(self):\n        if $condition:\n"
    "            self.$name = 1",
    "class Thing:\n    $body\n    def __init__(it):\n        vars(it).update($name=1)",
    "def $a(it):\n    it.$name = 1\nclass Thing:\n    $body\n    def __init__(self):\n"
    "        $a(self)",
]

MEMBERS = [
    "@property\ndef $name(self):\n    $effect",
    "@functools.cached_property\ndef $name(self):\n    $effect",
    "@staticmethod\ndef $name(old=None):\n    $effect",
    "@classmethod\ndef $name(cls, old=None):\n    $effect",
    "def $a(self, old=None):\n    $effect\n$name = $a",
    "def $a(self, old=None):\n    $effect\n$name = functools.partialmethod($a)",
    "def __$name(self):\n    $effect",
    "def $name(self):\n    self.$a()\ndef $a(self):\n    $effect",
    "class $a:\n    def __get__(self, it, owner):\n        $effect\n$name = $a()",
    "@property\ndef $name(self):\n    raise AttributeError('removed')",
    "pass",
]

# The package's top, over a module `tiny.inner` that may hold `$name`.
EXPORTS = [
    "from .inner import *",
    "from tiny.inner import *\nif $condition:\n    globals().pop('$name', None)",
    "try:\n    from .inner import $name\nexcept ImportError:\n    pass",
    "try:\n    from .inner import $name\nexcept ImportError:\n    $name = None",
    "from . import inner",
    "from . import inner\nglobals().update({k: v for k, v in vars(inner).items() if k[0] != '_'})",
    "if typing.TYPE_CHECKING:\n    from .inner import $name",
    "def __getattr__(name):\n    if name == '$name':\n        $effect\n"
    "        return getattr(importlib.import_module('tiny.inner'), name)\n"
    "    raise AttributeError(name)",
    "$a = {'$name': 'inner'}\ndef __getattr__(name):\n    if name not in $a:\n"
    "        raise AttributeError(name)\n"
    "    return getattr(importlib.import_module('.' + $a[name], __name__), name)",
    "from . import inner\nclass $a(types.ModuleType):\n    def __getattr__(self, name):\n"
    "        return getattr(inner, name)\nsys.modules[__name__].__class__ = $a",
    "from . import inner\nsys.modules[__name__] = inner",
]

# The end of `tiny.inner`.
INNER_ENDINGS = [
    "pass",
    "pass",
    "__all__ = []",
    "__all__ = [name for name in dir() if name == '$name']",
    "__all__ = []\nif $condition and '$name' in globals():\n    __all__.append('$name')",
    "import tiny\nif $condition:\n    tiny.$name = 1",
]
