"""What counts as deprecated, for names and for keywords."""

HELPERS = """
    import functools, warnings

    class OldWarning(FutureWarning): ...

    def announce_deprecation(name, since, alternative):
        warnings.warn(f"{name} is deprecated", OldWarning)

    def retired(since, alternative):
        def decorate(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs):
                announce_deprecation(function.__name__, since, alternative)
                return function(*args, **kwargs)
            return wrapper
        return decorate

    def renamed(old, new):
        def decorate(function):
            def wrapper(*args, **kwargs):
                if old in kwargs:
                    warnings.warn(f"'{old}' is deprecated, use '{new}' instead", OldWarning)
                    kwargs[new] = kwargs.pop(old)
                return function(*args, **kwargs)
            return wrapper
        return decorate
"""


def package(source):
    return {"demo/__init__.py": source, "demo/_helpers.py": HELPERS}


def test_a_packages_own_decorator_is_read_whatever_its_name(statuses):
    source = """
        from ._helpers import retired

        def new(): ...

        @retired("2.1", "demo.new")
        def old(): ...

        older = retired("1.0", "demo.new")(new)
    """
    found = statuses(package(source), current="demo.new", deprecated="demo.old demo.older")
    assert (found["demo.old"].since, found["demo.old"].replacement) == ("2.1", "demo.new")
    assert found["demo.old"].evidence[0].excerpt == '@retired("2.1", "demo.new")'


def test_warnings_in_the_body(statuses):
    source = """
        import logging, warnings
        logger = logging.getLogger(__name__)

        def old(x):
            if x < 0:
                raise ValueError(x)
            warnings.warn("Deprecated since 1.4; use `new()` instead.", DeprecationWarning)

        def picky(x):
            if isinstance(x, str):
                warnings.warn("Passing a string is deprecated", DeprecationWarning)

        def noisy():
            warnings.warn("This is slow", RuntimeWarning)

        def shielded():
            with warnings.catch_warnings(action="ignore"):
                old(1)

        def caller():
            old(1)

        def changing(order=None):
            if order is None:
                warnings.warn("The default order is deprecated", FutureWarning)

        def logs():
            logger.warning("logs is deprecated")

        class Built:
            def __new__(cls):
                warnings.warn("Built is deprecated", DeprecationWarning)
            def method(self): ...
    """
    found = statuses(
        source,
        deprecated="demo.old demo.Built",
        current="demo.picky demo.noisy demo.shielded",
        unknown="demo.caller demo.changing demo.logs Built.method",
    )
    assert (found["demo.old"].since, found["demo.old"].replacement) == ("1.4", "new()")


def test_words_alone_prove_neither_way(statuses):
    source = '''
        import other

        def noted():
            """Do it.

            .. deprecated:: 2.0
            """

        def partly(a, b=None):
            """Do it.

            Parameters
            ----------
            a : int
            b : int
                .. deprecated:: 2.0
            """

        @other.deprecated("2.0")
        def wrapped(): ...
    '''
    statuses(
        source,
        unknown="demo.noted demo.wrapped demo.partly(b=)",
        current="demo.partly demo.partly(a=)",
    )


def test_a_deprecated_overload_leaves_the_function_current(statuses):
    source = """
        from typing import overload
        from typing_extensions import deprecated

        @overload
        @deprecated("Pass an int")
        def f(x: str): ...
        @overload
        def f(x: int): ...
        def f(x): ...
    """
    statuses(source, current="demo.f")


def test_keywords(statuses):
    source = """
        import warnings
        from ._helpers import renamed
        _UNSET = object()

        def _check(copy):
            if copy is not _UNSET:
                warnings.warn("The copy keyword is deprecated", DeprecationWarning)

        @renamed("seed", "rng")
        def sample(n, /, rng=None, copy=_UNSET, method="new", timeout=None, wait=None):
            _check(copy)
            if method == "old":
                warnings.warn("method='old' is deprecated", DeprecationWarning)
            if timeout is None and wait is not None:
                warnings.warn("wait is deprecated, use timeout instead", DeprecationWarning)
    """
    found = statuses(
        package(source),
        current="sample sample(rng=) sample(timeout=)",
        deprecated="sample(seed=) sample(copy=) sample(wait=) sample(1,rng=1,copy=True)",
        absent="sample(n=) sample(size=)",
        unknown="sample(method=)",
    )
    assert found["sample(seed=)"].replacement == "rng"


def test_keywords_that_arrive_in_kwargs(statuses):
    source = """
        import other, warnings

        class Option:
            def __init__(self, name, prompt=False): ...

        def option(name, **attrs):
            def decorator(f):
                Option(name, **attrs)
                return f
            return decorator

        def field(**extra):
            if extra.pop("regex", None) is not None:
                raise TypeError("`regex` is removed. use `pattern` instead")
            if extra.pop("min_items", None) is not None:
                warnings.warn("`min_items` is deprecated", DeprecationWarning)
            return extra.get("title")

        def relay(**kwargs):
            return other.call(**kwargs)
    """
    statuses(
        source,
        current="demo.option(prompt=) field(title=)",
        deprecated="field(min_items=)",
        absent="demo.option(complete=) field(regex=)",
        unknown="relay(x=) field(x=)",
    )


def test_a_keyword_that_warns_only_when_the_object_is_used(statuses):
    source = """
        import warnings

        class Model:
            def __init__(self, probability="unset", depth=1):
                self.probability, self.depth = probability, depth

            def fit(self):
                if self.probability != "unset":
                    warnings.warn("`probability` was deprecated in 1.9", FutureWarning)
    """
    statuses(source, current="Model Model(depth=)", unknown="Model(probability=)")


def test_an_unread_decorator_may_take_a_keyword(statuses):
    statuses("import other\n@other.dispatch\ndef f(x): ...", unknown="f(x=) f(backend=)")


def test_a_decorator_that_finds_the_keyword_by_introspection(statuses):
    source = """
        import inspect, warnings

        def deprecate_parameter(since, old, new=None):
            def decorate(function):
                def wrapper(*args, **kwargs):
                    if old in inspect.signature(function).bind(*args, **kwargs).arguments:
                        warnings.warn("This will be removed", DeprecationWarning)
                    return function(*args, **kwargs)
                return wrapper
            return decorate

        @deprecate_parameter("1.2", "colour", "color")
        def draw(colour=None, color=None, width=1): ...

        @deprecate_parameter("1.2", "extra")
        def fill(*extra): ...
    """
    statuses(source, current="draw draw(width=) draw(color=)", deprecated="draw(colour=)")
    assert statuses(source, unknown="fill()")["fill()"].exists


def test_a_method_that_the_constructor_wraps(statuses):
    source = """
        from other import warn_about_spider

        class Stats:
            def __init__(self):
                for name in ("clear",):
                    setattr(self, name, warn_about_spider(getattr(self, name)))
            def clear(self, spider=None): ...
    """
    statuses(source, unknown="Stats.clear(spider=)")


def test_a_warning_that_depends_on_state_is_not_about_the_method(statuses):
    source = """
        import warnings

        class Config:
            def locations(self):
                if self.file.get("separator") == "old":
                    warnings.warn("Falling back to the old `separator`", DeprecationWarning)
    """
    statuses(source, current="Config.locations")


def test_a_keyword_is_followed_into_an_object_made_on_the_way(statuses):
    source = """
        class Session:
            def __enter__(self):
                return self
            def request(self, url, timeout=None): ...

        def get(url, **kwargs):
            with Session() as session:
                return session.request(url, **kwargs)
    """
    statuses(source, current="demo.get(timeout=)", absent="demo.get(time_out=)")
