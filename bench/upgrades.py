"""Projects that an upgrade broke, checked by `kronos scan`, ty, pyrefly and pyright.

    python bench/upgrades.py [FILE] [--project NAME] [--tool NAME] [--findings]

Each project is downloaded, and an environment is made with the upgraded packages. Its `probe` is
run there to confirm the break. A tool finds the break if it reports the broken name at one of the
`lines` of `file`. The project's other dependencies are not installed, so a peer's complaints about
imports that it cannot resolve are not counted among its reports.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from kronos_council.core.cache import cache_folder
from kronos_council.evidence.releases import Releases

PROJECTS = Path(__file__).parent / "data" / "broken-projects.jsonl"
FOLDER = cache_folder() / "bench-upgrades"
CHECKERS = FOLDER / "checkers"
UNRESOLVED = {"unresolved-import", "missing-import", "reportMissingImports"}


class Report(NamedTuple):
    file: str
    line: int
    text: str
    rule: str = ""


def environment(folder, python, packages):
    if not (folder / "ready").exists():
        subprocess.run(["uv", "venv", "-q", "--clear", "-p", python, folder], check=True)
        if packages:
            subprocess.run(["uv", "pip", "install", "-q", "-p", folder, *packages], check=True)
        (folder / "ready").touch()
    return folder / "bin" / "python"


def unpack(project, folder):
    archive = Releases().named(project)
    for file in archive.files:
        if file.endswith((".py", ".pyi")) and (folder / file).resolve().is_relative_to(folder):
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(archive.read(file), "utf-8")


def output(source, *command):
    return subprocess.run(command, cwd=source, capture_output=True, text=True).stdout


def ty(row, source, python):
    options = ["--python", python, "--python-version", row["python"], "--output-format", "gitlab"]
    for one in json.loads(output(source, CHECKERS / "bin/ty", "check", *options)):
        place = one["location"]
        line = place["positions"]["begin"]["line"]
        yield Report(place["path"], line, one["description"], one["check_name"])


def pyrefly(row, source, python):
    (source / "pyrefly.toml").touch()  # with no settings at all, it makes only its basic checks
    options = ["--python-interpreter-path", python, "--output-format", "json"]
    for one in json.loads(output(source, CHECKERS / "bin/pyrefly", "check", *options))["errors"]:
        yield Report(one["path"], one["line"], one["description"], one["name"])


def pyright(row, source, python):
    text = output(source, CHECKERS / "bin/pyright", "--pythonpath", python, "--outputjson", ".")
    for one in json.loads(text)["generalDiagnostics"]:
        line = one["range"]["start"]["line"] + 1
        yield Report(one["file"], line, one["message"], one.get("rule", ""))


def kronos(row, source, python):
    packages = [f"--package={name}" for name in (*row["upgrade"], f"python=={row['python']}")]
    text = output(
        source, Path(sys.executable).with_name("kronos"), "scan", ".", *packages, "--json"
    )
    for finding in map(json.loads, text.splitlines()):
        for use in finding.get("uses", ()):
            yield Report(use["file"], use["line"], finding["meaning"], finding["status"])


def is_the_break(report, row):
    at_its_place = report.file.endswith(row["file"]) and report.line in row["lines"]
    return at_its_place and row["name"] in report.text


def prepare(row):
    folder = (FOLDER / row["project"]).resolve()
    python = environment(folder / "environment", row["python"], row["upgrade"])
    unpack(row["project"], folder / "source")
    probe = subprocess.run([python, "-I", "-c", row["probe"]], capture_output=True, text=True)
    if not probe.returncode or row["name"] not in probe.stderr.partition("Error: ")[2]:
        sys.exit(f"The probe of {row['project']} does not show the break:\n{probe.stderr}")
    return folder / "source", python


def main():
    tools = {tool.__name__: tool for tool in (kronos, ty, pyrefly, pyright)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=PROJECTS)
    parser.add_argument("--project", action="append", help="check only this one")
    parser.add_argument("--tool", action="append", choices=tools, help="run only this one")
    parser.add_argument("--findings", action="store_true", help="list all that Kronos reports")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.file.read_text("utf-8").splitlines()]
    if options.project:
        rows = [row for row in rows if row["project"].partition("==")[0] in options.project]
    environment(CHECKERS, sys.executable, ["ty", "pyrefly", "pyright[nodejs]"])

    counts = {name: Counter() for name in options.tool or tools}
    for row in rows:
        source, python = prepare(row)
        results = []
        for name, count in counts.items():
            reports = set(tools[name](row, source, python))
            rules = {report.rule for report in reports if is_the_break(report, row)}
            # Kronos lists apart, as ❔, a use whose receiver is only likely to be the package's.
            result = "found" if rules - {"unknown"} else "likely" if rules else "missed"
            by_rule = Counter(report.rule for report in reports if report.rule not in UNRESOLVED)
            count.update({result: 1, "doubts": by_rule.pop("unknown", 0)}, reports=by_rule.total())
            results.append(f"{name} {result}")
            if name == "kronos" and options.findings:
                print(
                    *(f"    {r.rule} {r.text} {r.file}:{r.line}" for r in sorted(reports)), sep="\n"
                )
        print(f"{row['project']:24}", ", ".join(results), flush=True)
    for name, count in counts.items():
        print(
            f"{name:8} found {count['found']} of {len(rows)} among {count['reports']:,} reports"
            + f", and {count['likely']} more among {count['doubts']} ❔" * (name == "kronos")
        )


if __name__ == "__main__":
    main()
