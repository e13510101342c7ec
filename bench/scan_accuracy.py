"""Whether `scan` finds known breaks at their lines, and what it says of maintained projects.

`upgrades` exits with 1 if it raises a false alarm. `projects` lists every finding, to be confirmed
by running it in the environment that is named beside it.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from projects import installed
from rig import ROOT

from kronos_council import scan

MAINTAINED = """
    datasette==0.65.7 flask-admin==2.2.1 httpie==3.2.4 jupyter-server==2.21.3 mkdocs==1.6.1
    mlxtend==0.25.0 scrapy==2.20.0 seaborn==0.13.2 spyder-kernels==3.1.6 wagtail==8.1.1
"""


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


def projects():
    for requirement in MAINTAINED.split():
        project, environment = installed(requirement)
        verdict = scan(project)
        print(f"{requirement}, in {environment}\n  {verdict.rationale}", flush=True)
        for finding in verdict.findings:
            places = [f"{Path(use.file).relative_to(project)}:{use.line}" for use in finding.uses]
            print(f"  {finding.status} {finding.meaning}: {', '.join(places)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["upgrades", "projects"])
    sys.exit(globals()[parser.parse_args().part]())
