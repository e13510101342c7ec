"""Whether `scan` finds known breaks at their lines, and what it says of maintained projects.

`upgrades` exits with 1 if it raises a false alarm. `projects` lists every finding, to be confirmed
by running it in the environment that is named beside it; give it NAME==VERSION for others.
`standard PYTHON...` runs uses of the standard library on each interpreter, and exits with 1 if one
belies its finding.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from projects import installed
from rig import ROOT

from kronos_council import scan

MAINTAINED = ROOT / "bench/data/maintained-projects.txt"


def upgrades():
    rows = list(map(json.loads, (ROOT / "bench/data/upgrades.jsonl").read_text().splitlines()))
    found = false = 0
    for row in rows:
        with tempfile.TemporaryDirectory() as folder:
            for name in ("code", "fine"):
                Path(folder, f"{name}.py").write_text(row[name])
            findings = scan(folder, packages=f"{row['package']}=={row['new']}").findings
        said = {(Path(u.file).stem, u.line, f.status) for f in findings for u in f.uses}
        wanted = ("code", row["line"], row["truth_new"])
        found += wanted in said
        false += len(said - {wanted})
        print("found " if wanted in said else "missed", row["spelling"], *said - {wanted})
    print(f"{found} of {len(rows)} at their line, {false} other alarms")
    return bool(false)


def projects(*requirements):
    for requirement in requirements or MAINTAINED.read_text().split():
        project, environment = installed(requirement)
        verdict = scan(project)
        print(f"{requirement}, in {environment}\n  {verdict.rationale}", flush=True)
        for finding in verdict.findings:
            places = [f"{Path(use.file).relative_to(project)}:{use.line}" for use in finding.uses]
            print(f"  {finding.status} {finding.meaning}: {', '.join(places)}")


def standard(*pythons):
    uses = (ROOT / "bench/data/standard-library.txt").read_text().splitlines()
    counts = Counter()
    for python in pythons:
        printed = subprocess.check_output([python, "-V"], text=True)
        version = ".".join(printed.split()[1].split(".")[:2])
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "uses.py").write_text("\n".join(uses))
            findings = scan(folder, packages=f"python=={version}").findings
        said = {use.line: f.status for f in findings for use in f.uses if f.status != "unknown"}
        for line, use in enumerate(uses, 1):
            truth = outcome_of(use, python)
            if line in said or truth:
                result = (
                    "missed" if line not in said else "true" if said[line] == truth else "false"
                )
                counts[result] += 1
                if result != "true":
                    print(version, result, truth, use)
    print(dict(counts))
    return bool(counts["false"])


def outcome_of(use, python):
    run = subprocess.run([python, "-ISWerror", "-c", use], capture_output=True, text=True)
    last_line = run.stderr.partition("Exception ignored")[0].strip().rpartition("\n")[2]
    error = last_line.partition(":")[0]
    is_absent = error in ("AttributeError", "ImportError", "ModuleNotFoundError")
    return "deprecated" if "DeprecationWarning" in error else "absent" if is_absent else None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["upgrades", "projects", "standard"])
    parser.add_argument("given", nargs="*")
    options = parser.parse_args()
    sys.exit(globals()[options.part](*options.given))
