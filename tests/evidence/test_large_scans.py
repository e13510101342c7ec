"""A scan that shares its work and its cache gives what one process gives alone."""

import os
import shutil
import subprocess
import sys

import pytest

from kronos_council import scan
from kronos_council.evidence.scan import scanner
from tests.cli.helpers import KRONOS

BASE = """
    import warnings

    class Table:
        def pile(self):
            warnings.warn("pile is deprecated. Use `stack` instead.", DeprecationWarning)
        def stack(self, size=1): ...
"""
USES = "import {0}\n{0}.Table().pile()\n{0}.Table().stack(rows={1}).x\n{0}.gone{1}\n"
SHARING = """
import os, sys, time
from kronos_council.core.cores import is_a_command, shared_out

is_a_command.set(True)
os.sched_getaffinity = lambda _: {0, 1}
parent, file = os.getpid(), open(sys.argv[1], "rb", buffering=0)

def work(number):
    if os.getpid() != parent and sys.argv[2] == "dies":
        os._exit(1)
    file.seek(number)
    time.sleep(0.02)
    return file.read(1)

print(b"".join(shared_out(work, range(10))).decode())
"""


@pytest.fixture
def project(wheelhouse, tmp_path, monkeypatch):
    filler = {f"base/part{number}.py": f"x = '{'-' * 99_999}'" for number in range(6)}
    wheelhouse.publish({"base/__init__.py": BASE, **filler}, "base")
    for name in ("left", "right"):
        wheelhouse.publish({f"{name}.py": "from base import Table"}, name, requires=["base"])
    (root := tmp_path / "project").mkdir()
    (root / "requirements.txt").write_text("base\nleft\nright\n")
    for number, name in enumerate(["base", "left", "right"] * scanner.MANY_FILES):
        (root / f"use{number}.py").write_text(USES.format(name, number))
    monkeypatch.chdir(root)


def test_no_answer_depends_on_who_shares_the_work_or_the_cache(project, wheel_cache, monkeypatch):
    def last_lines(count):
        started = [
            subprocess.Popen([*KRONOS, "scan", ".", "--json"], stdout=subprocess.PIPE, text=True)
            for _ in range(count)
        ]
        return {process.communicate()[0].splitlines()[-1] for process in started}

    together = last_lines(2)
    for path in filter(os.path.isfile, wheel_cache.rglob("*")):
        data = bytearray(path.read_bytes())
        data[len(data) // 2] ^= 1
        path.write_bytes(data)
    after_damage = last_lines(1)
    shutil.rmtree(wheel_cache)
    monkeypatch.setattr(scanner, "MANY_FILES", 1000)
    alone = scan(".")
    assert {finding.status for finding in alone.findings} == {"absent", "deprecated"}
    assert {type(alone).model_validate_json(line) == alone for line in together | after_damage} == {
        True
    }


@pytest.mark.parametrize("copy", ["lives", "dies"])
def test_shared_work_comes_back_whole_and_in_order(tmp_path, copy):
    (digits := tmp_path / "digits").write_text("0123456789")
    said = subprocess.check_output([sys.executable, "-c", SHARING, digits, copy], text=True)
    assert said.split() == ["0123456789"]
