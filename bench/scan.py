"""`check` and `scan` beside ty and pyright, which are given an environment with all installed.

Each time is the median for a whole process. The first four parts take under four minutes; `size`
and `large` are asked for with --only.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from projects import FOLDER, installed, uv
from rig import KRONOS, own_environment, print_table

PANDAS = "pandas==2.2.3"
LARGE = "wagtail==8.1.1"  # 100,000 lines without its tests
PROBE = "import pandas as pd\nframe = pd.DataFrame()\nframe.append({})\n"


def timed(*commands, runs, before=lambda: None, cwd=None, says=""):
    """Seconds, and the peak memory in MB. The last command must print `says`."""
    seconds, peak = [], 0
    for _ in range(runs):
        before()
        start = time.perf_counter()
        for command in commands:
            pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
            with subprocess.Popen(command, cwd=cwd, stderr=subprocess.STDOUT, **pipes) as process:
                output = process.stdout.read().decode()
                peak = max(peak, os.wait4(process.pid, 0)[2].ru_maxrss // 1024)
        seconds.append(time.perf_counter() - start)
        if says not in output:
            raise SystemExit(f"{command} did not print {says}:\n{output[-2000:]}")
    return statistics.median(seconds), peak


def row(measure, ours, peer, theirs):
    cells = [f"{seconds:.2f} s, {peak} MB" for seconds, peak in (ours, theirs)]
    return [measure, cells[0], f"{peer}: {cells[1]}", f"{theirs[0] / ours[0]:.2f}×"]


class Race:
    def __init__(self, folder):
        self.folder, self.cache = folder, FOLDER / "cache"
        self.peers = FOLDER / "checkers"
        uv("venv", "--allow-existing", "-p", sys.executable, self.peers)
        uv("pip", "install", "-p", self.peers, "ty", "pyright[nodejs]", PANDAS)
        self.ty, self.pyright = self.peers / "bin/ty", self.peers / "bin/pyright"
        (folder / "probe.py").write_text(PROBE)
        self.check = [KRONOS, "check", PANDAS, "pandas.DataFrame.append"]
        os.environ["XDG_CACHE_HOME"] = str(self.cache)

    def forget(self):
        """Every answer. The wheels stay, each with its index of names."""
        shutil.rmtree(self.cache / "kronos-council/findings", ignore_errors=True)

    def with_ty(self, environment, path):
        return [self.ty, "check", "--output-format", "concise", "--python", environment, path]

    def with_pyright(self, environment, path):
        return [self.pyright, "--pythonpath", environment / "bin/python", path]

    def repeated_check(self):
        timed(self.check, runs=1)
        ours = timed(self.check, runs=15, says="append")
        theirs = timed(self.with_ty(self.peers, "probe.py"), runs=15, cwd=self.folder)
        yield row("A repeated `check`", ours, "ty", theirs)

    def first_check(self):
        timed(self.check, runs=1)
        ours = timed(self.check, runs=5, before=self.forget, says="append")
        pyright = self.with_pyright(self.peers, "probe.py")
        theirs = timed(pyright, runs=5, cwd=self.folder, says="informations")
        yield row("A first `check` on a cached wheel", ours, "pyright", theirs)

    def repeated_scan(self):
        project, environment = installed(LARGE)
        copy = shutil.copytree(project, self.folder / "changed")
        changed = copy / "wagtail/admin/views/home.py"

        def edit():
            changed.write_text(f"{changed.read_text()}\nprint({time.time()})\n")

        timed([KRONOS, "scan"], runs=1, cwd=copy)
        ours = timed([KRONOS, "scan"], runs=5, before=edit, cwd=copy, says="Checked against")
        theirs = timed(self.with_ty(environment, "."), runs=3, before=edit, cwd=copy, says="Found")
        yield row("A repeated `scan` of 100,000 lines, one file changed", ours, "ty", theirs)

    def upgrade(self):
        empty = self.folder / "empty"
        options = {"runs": 3, "before": lambda: shutil.rmtree(empty, True), "cwd": self.folder}
        scan = ["env", f"XDG_CACHE_HOME={empty}", KRONOS, "scan", "probe.py", "--package", PANDAS]
        theirs = [
            ["uv", "venv", "-q", "-p", sys.executable, empty / "venv"],
            ["uv", "pip", "install", "--cache-dir", empty / "uv", "-p", empty / "venv", PANDAS],
            self.with_ty(empty / "venv", "probe.py"),
        ]
        ours = timed(scan, says="Checked against", **options)
        yield row("An upgrade question, empty caches", ours, "uv and ty", timed(*theirs, **options))

    def size(self):
        project, environment = installed(LARGE)
        ours = self._first_scan(project)
        pyright = timed(self.with_pyright(environment, "."), runs=1, cwd=project, says="errors")
        ty = timed(self.with_ty(environment, "."), runs=3, cwd=project, says="Found")
        for name, theirs in (("pyright", pyright), ("ty", ty)):
            yield row("A first `scan` of 100,000 lines, wheels cached", ours, name, theirs)

    def large(self):
        """Ten renamed copies: ten times the files, and the same questions for the packages."""
        project, _ = installed(LARGE)
        ten = self.folder / "ten"
        for file in project.rglob("*.py"):
            for name in (f"wagtail{number}" for number in range(10)):
                copy = Path(ten, name, *file.relative_to(project).parts[1:])
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(file.read_bytes().replace(b"wagtail", name.encode()))
        shutil.copy(project / "requirements.txt", ten)
        once = self._first_scan(project)
        yield row("The same of 1,000,000 lines", self._first_scan(ten), "a tenth of it", once)

    def _first_scan(self, project):
        timed([KRONOS, "scan"], runs=1, cwd=installed(LARGE)[0])  # downloads the wheels
        return timed([KRONOS, "scan"], runs=1, before=self.forget, cwd=project, says="Checked")


def main():
    usual = ["repeated_check", "first_check", "repeated_scan", "upgrade"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*usual, "size", "large"], default=usual)
    parts = parser.parse_args().only
    with own_environment() as folder:
        os.environ["PYRIGHT_PYTHON_IGNORE_WARNINGS"] = "1"  # or it asks an index for its version
        race = Race(folder)
        rows = [one for part in parts for one in getattr(race, part)()]
    print_table(["Measure", "Kronos", "Peer", "Our speed"], rows)


if __name__ == "__main__":
    main()
