"""Fuzz the spelling parser and the wheel reader: python bench/fuzz_evidence.py TARGET SECONDS

Anything but an answer or one of the project's own errors is a failure, as is a slow input. The
run is seeded, and it needs no network: its wheels require nothing.
"""

import argparse
import io
import os
import random
import re
import sys
import sysconfig
import tempfile
import time
import traceback
import zipfile
from contextlib import suppress
from pathlib import Path

from kronos_council.core.errors import KronosError
from kronos_council.evidence.check import check
from kronos_council.evidence.exhibits import Exhibits

SLOW_CPU_SECONDS = 3
SAMPLE = "class Frame:\n    def copy(self, deep=True): ...\ndef read(path, **options): ...\n"
WORDS = [
    *(
        "demo",
        "Frame",
        "copy",
        "read",
        "deep",
        "from ",
        " import ",
        "__init__",
        "가",
        "é",
        "ﬁ",
        "²",
    ),
    *".....()()[]{}=,:`'\"#@*\\ \n\t\x00\x1b\ud800",
]


def wheel_of(source):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("demo-1.dist-info/METADATA", "Name: demo\nVersion: 1\n")
        archive.writestr("demo/__init__.py", source)
    return buffer.getvalue()


def spellings(chance, path):
    path.write_bytes(wheel_of(SAMPLE))
    exhibits = Exhibits([str(path)])
    while True:
        text = "".join(chance.choices(WORDS, k=chance.choice((2, 4, 8, 30, 150))))
        yield text, lambda text=text: (exhibits.find(text * 3), check(str(path), text))[1]


def archives(chance, path):
    while True:
        data = bytearray(wheel_of(SAMPLE))
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(data))
            data[at : at + chance.choice((0, 1, 1, 1, 4))] = chance.randbytes(
                chance.choice((1, 1, 4))
            )
        path.write_bytes(data)
        yield bytes(data), lambda: check(str(path), "Frame.copy", "demo.x")


def sources(chance, path):
    """Modules of the standard library, with some names swapped and some lines moved."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    while True:
        source = chance.choice(files).read_text("utf-8")[:60_000].rpartition("\n\n\n")[0]
        names = sorted(set(re.findall(r"(?:def|class|self\.) ?(\w+)", source))) or ["x"]
        for _ in range(chance.randint(0, 30)):
            old = chance.choice(names)
            new = chance.choice(
                [*names[:5], "setattr", "getattr", "globals", "super", "dict", "warn"]
            )
            source = re.sub(rf"\b{old}\b", new, source, count=chance.randint(1, 3))
        lines = source.split("\n")
        for _ in range(chance.choice((0, 0, 1, 3))):
            lines.insert(chance.randrange(len(lines)), lines.pop(chance.randrange(len(lines))))
        source = "\n".join(lines)
        path.write_bytes(wheel_of(source))
        tops = re.findall(r"(?m)^(?:def |class )?([A-Za-z_]\w*)", source) or names
        shapes = ("demo.{}", "demo.{}.{}", "demo.{}({}=)", "demo.{}.{}({}=)", ".{1}")
        asked = [
            chance.choice(shapes).format(chance.choice(tops), *chance.choices(names, k=2))
            for _ in range(8)
        ]
        yield (asked, source), lambda asked=asked: check(str(path), *asked)


def main():
    targets = {target.__name__: target for target in (spellings, archives, sources)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=targets)
    parser.add_argument("seconds", type=float)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    failures, count, end = set(), 0, time.monotonic() + options.seconds
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        trials = targets[options.target](random.Random(options.seed), Path(folder, "demo.whl"))
        while time.monotonic() < end:
            (given, trial), started = next(trials), time.process_time()
            count += 1
            try:
                with suppress(KronosError):
                    assert not any("fault of Kronos" in f.reason for f in trial().findings)
                if time.process_time() - started > SLOW_CPU_SECONDS:
                    raise TimeoutError
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                if (place.filename, place.lineno) not in failures:
                    failures.add((place.filename, place.lineno))
                    print(ascii(given)[:300], *traceback.format_exception(error)[-3:], sep="\n")
    print(f"{options.target}: {count:,} inputs, {len(failures)} kinds of failure")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
