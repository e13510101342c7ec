"""Label random names of an installed library by running them, for bench/accuracy.py.

    scratch-venv/bin/python bench/label_names.py DISTRIBUTION MODULE > names.jsonl

This imports the library and calls its functions with dummy arguments, so use a scratch virtual
environment on Linux, with Python 3.8 or later. Each call is made in a forked child that an audit
hook keeps from Python's sockets, processes and file writes. A name gets a row only if running it
gave a clear answer.
"""

import argparse
import contextlib
import importlib
import importlib.metadata
import inspect
import io
import json
import os
import pkgutil
import random
import re
import signal
import sys
import sysconfig
import warnings
from functools import partial
from unittest.mock import MagicMock

FORBIDDEN = re.compile(
    r"socket\.|subprocess\.|shutil\.|webbrowser\.|pty\.|sqlite3\.|builtins\.(input|breakpoint)|pdb\."
    r"|os\.(system|exec|spawn|posix_spawn|fork|kill|remove|rmdir|rename|mkdir|ch|link|symlink|trunc)"
)
SKIPPED = re.compile(
    r"\.(_|tests?\b|testing|conftest|setup\b|vendor|extern|contrib\.gis|bin\b|cli\b)"
)
STANDARD_LIBRARY = (sysconfig.get_path("stdlib"), "<frozen")
DUMMIES = (MagicMock, lambda: 1, lambda: "a", lambda: [1.0, 2.0])


def guard(event, args):
    writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or FORBIDDEN.match(event):
        raise PermissionError(event)


def isolated(job, *args):
    """The job's result, or None if it crashes or takes over three seconds."""
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            signal.alarm(3)
            for stream in range(3):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            sys.addaudithook(guard)
            os.write(writer, json.dumps(job(*args)).encode())
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    return json.loads(answer or "null")


def observe(action):
    """The result, the error and the deprecation warnings of an action."""
    result = error = None
    said = set()

    def hear(message, category, *_):
        deprecates = re.search("Deprecat|Future", str(category.__mro__)) or "deprecat" in str(
            message
        )
        giver = sys._getframe(2).f_code.co_filename
        # `warnings.deprecated` warns on the library's behalf.
        is_own = giver.endswith("warnings.py") or not giver.startswith(STANDARD_LIBRARY)
        if deprecates and is_own:
            said.add(str(message))

    with warnings.catch_warnings():
        warnings.simplefilter("always")
        warnings.showwarning = hear
        try:
            result = action()
            if inspect.iscoroutine(result) or inspect.isgenerator(result):
                with contextlib.suppress(StopIteration):
                    result.send(None)
        except BaseException as raised:
            error = raised
    return result, error, said


def parameters(function):
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []


def call(function, dummy, **keywords):
    required = [p for p in parameters(function) if p.default is p.empty and p.name not in keywords]
    args = [dummy() for p in required if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    named = {p.name: dummy() for p in required if p.kind is p.KEYWORD_ONLY}
    return observe(lambda: function(*args, **named, **keywords))


def instance_of(cls):
    attempts = (call(cls, dummy) for dummy in DUMMIES)
    return next((made for made, error, _ in attempts if not error and type(made) is cls), None)


def label(holder, name, keyword):
    """The status and kind of one name, or None if running it does not tell."""
    subject = holder
    if inspect.isclass(holder):
        subject = instance_of(holder)
        if subject is None or (hasattr(holder, name) and not hasattr(subject, "__dict__")):
            subject = subject or observe(lambda: holder.__new__(holder))[0]
            if subject is None or not hasattr(holder, name):
                return None
    value, error, said = observe(lambda: getattr(subject, name))
    if said and not keyword:
        return "deprecated", "on-access"
    if error:
        gone = isinstance(error, AttributeError) and not hasattr(holder, name) and not keyword
        if gone and inspect.ismodule(holder):
            gone = observe(lambda: importlib.import_module(f"{holder.__name__}.{name}"))[1]
        return ("absent", "name") if gone else None
    if not (inspect.isroutine(value) or inspect.isclass(value)):
        return None if keyword or callable(value) else ("current", "value")
    if keyword:
        return None if said else label_keyword(value, keyword)
    runs = [call(value, dummy) for dummy in DUMMIES]
    if set.intersection(*(said for *_, said in runs)):
        of_a_default = re.search(r"(?i)default|behaviou?r|will change|private", str(runs[0][2]))
        return None if of_a_default else ("deprecated", "on-call")
    return quiet_status([(error, said) for _, error, said in runs], value, "call")


def quiet_status(results, function, kind):
    """Current, if nothing warned and the calls got far enough to tell."""
    if any(said for _, said in results):
        return None
    if any(not error for error, _ in results[1:]):  # a mock can steer around any warning
        return "current", kind
    unsure = kind == "keyword" or speaks_of_deprecation(function)
    return None if unsure else ("current", f"{kind}-failed-quietly")


def label_keyword(function, keyword):
    declared = {p.name: p.default for p in parameters(function)}
    results = []
    for dummy in DUMMIES:
        default = declared.get(keyword)
        value = not default if isinstance(default, bool) else dummy()
        _, _, usual = call(function, dummy)
        _, error, said = call(function, dummy, **{keyword: value})
        if usual:
            return None
        results.append((error, said))
    if all(said for _, said in results):
        return "deprecated", "keyword"
    if all(f"unexpected keyword argument '{keyword}'" in str(error) for error, _ in results):
        return "absent", "keyword"
    return quiet_status(results, function, "keyword") if keyword in declared else None


def speaks_of_deprecation(value):
    try:
        return "deprecat" in inspect.getsource(value).lower()
    except Exception:
        return False


def public_modules(top):
    found = [importlib.import_module(top)]
    for module in found:
        for child in pkgutil.iter_modules(vars(module).get("__path__", []), module.__name__ + "."):
            shallow = child.name.count(".") - top.count(".") <= 2
            if shallow and len(found) < 150 and not SKIPPED.search(child.name):
                imported, error, said = observe(partial(importlib.import_module, child.name))
                found += [imported] * (not error and not said)
    return found


def public_names(top):
    """Each (holder's dotted name, holder, name, value) that belongs to the library."""
    seen = set()
    for module in public_modules(top):
        listed = vars(module).get("__all__")
        for name in sorted(set(listed or dir(module))):
            value, _, said = observe(partial(getattr, module, name))
            if (
                observe(partial(getattr, value, "__module__", None))[1]
                or (observe(partial(inspect.isclass, value))[1])
            ):
                continue  # a proxy that fails when it is touched
            home = str(getattr(value, "__module__", None) or top)
            if (
                name.startswith("_")
                or not name.isidentifier()
                or inspect.ismodule(value)
                or id(value) in seen
            ):
                continue
            if not listed and not home.startswith(top):
                continue
            seen.add(id(value))
            yield module.__name__, module, name, value
            if inspect.isclass(value) and not said:
                for owner in (c for c in value.__mro__ if c.__module__.startswith(top)):
                    for member, raw in list(vars(owner).items()):
                        if not member.startswith("_") and (owner is value or id(raw) not in seen):
                            seen.add(id(raw))
                            inner = (
                                getattr(raw, "fget", None) or getattr(raw, "__func__", raw)
                                if isinstance(raw, (property, classmethod, staticmethod))
                                else raw
                            )
                            yield f"{module.__name__}.{name}", value, member, inner


def questions(top, count, chance):
    """Random names, keywords and borrowed names, and more where deprecation is spoken of."""
    names = list(public_names(top))
    functions = [n for n in names if inspect.isfunction(n[3]) or inspect.isclass(n[3])]

    def some(population, share):
        return chance.sample(population, min(len(population), round(count * share)))

    def optional(value):
        return [p.name for p in parameters(value) if p.default is not p.empty and p.name[0] != "_"]

    suspects = [n for n in some(functions, 30) if speaks_of_deprecation(n[3])]
    for path, holder, name, _ in some(names, 0.5) + some(suspects, 0.35):
        yield path, holder, name, None
    for path, holder, *_ in some(names, 0.2):
        yield path, holder, chance.choice(names)[2], None
    with_options = [n for n in functions if optional(n[3])]
    for path, holder, name, value in some(with_options, 0.2):
        yield path, holder, name, chance.choice(optional(value))
    for path, holder, name, _ in some(functions, 0.12) if with_options else []:
        yield path, holder, name, chance.choice(optional(chance.choice(with_options)[3]))
    doubted = [
        (path, holder, name, keyword)
        for path, holder, name, value in suspects
        for keyword in optional(value)
        if re.search(
            rf"(?i){keyword}\b.{{0,80}}deprecat|deprecat.{{0,80}}\b{keyword}\b",
            " ".join(inspect.getsource(value).split()),
        )
    ]
    yield from some(doubted, 0.2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("distribution")
    parser.add_argument("module")
    parser.add_argument("--count", type=int, default=40, help="about how many rows to aim for")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--setup", default="", help="code that the library needs run first")
    options = parser.parse_args()
    version = importlib.metadata.version(options.distribution)
    warnings.simplefilter("ignore")
    exec(options.setup)
    with contextlib.redirect_stdout(io.StringIO()):
        asked = list(questions(options.module, options.count, random.Random(options.seed)))
    for (symbol, keyword), (holder, name) in {
        (f"{p}.{n}", k): (h, n) for p, h, n, k in asked
    }.items():
        if answer := isolated(label, holder, name, keyword):
            row = {"package": options.distribution, "version": version, "symbol": symbol}
            row.update(keyword=keyword, status=answer[0], kind=answer[1])
            print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
