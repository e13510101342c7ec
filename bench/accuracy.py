"""Score the reader against labelled names: python bench/accuracy.py bench/data/*.jsonl

Each line has `package`, `version`, `symbol`, `keyword` (or null), `status` and `kind`.
An `unknown` is neither right nor wrong, but what it says of existence is scored too.
The exit status is 1 if any answer is wrong, as a fault of the reader is.
"""

import argparse
import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from kronos_council.core.stack import with_room
from kronos_council.evidence.chains import Argument, Call, Chain
from kronos_council.evidence.reader import Reader
from kronos_council.evidence.releases import Releases


def chain_of(row):
    chain = Chain.of(*row["symbol"].split("."))
    if row["keyword"]:
        return chain.then(Call((Argument(row["keyword"]),), as_written=False))
    return chain


def result_of(conclusion, label):
    if conclusion.reason.code == "reasons.fault":
        return "wrong"
    if conclusion.status != "unknown":
        return "right" if conclusion.status == label else "wrong"
    if conclusion.exists is None:
        return "unknown"
    return "exists" if conclusion.exists == (label != "absent") else "wrong"


def describe(result, row, conclusion):
    spelling = row["symbol"] + (f"({row['keyword']}=)" if row["keyword"] else "")
    where = conclusion.evidence[0]
    return (
        f"{result} {row['package']}=={row['version']} {spelling} is {row['status']} "
        f"({row['kind']}); said {conclusion.status}, exists={conclusion.exists}: "
        f"{conclusion.reason} [{where.file}:{where.line}]"
    )


def report(name, counts):
    print(name)
    for label in ("all", "current", "deprecated", "absent"):
        right, exists, unknown, wrong = (
            counts[label, key] for key in ("right", "exists", "unknown", "wrong")
        )
        if total := right + exists + unknown + wrong:
            print(
                f"  {label:10} {total:5} names: status {right} ({right / total:.1%}), "
                f"existence {right + exists} ({(right + exists) / total:.1%}), {wrong} wrong"
            )


@with_room
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--unknown", action="store_true", help="list the unknowns too")
    parser.add_argument("--package", action="append", default=[], help="score only this one")
    options = parser.parse_args()

    by_release = defaultdict(list)
    for path in options.files:
        for row in map(json.loads, path.read_text("utf-8").splitlines()):
            if not options.package or row["package"] in options.package:
                by_release[row["package"], row["version"]].append((path, row))
    counts = {path: Counter() for path in options.files}
    for release, rows in by_release.items():
        releases = Releases()
        reader = Reader(releases.open(*release), releases)
        for path, row in rows:
            conclusion = reader.conclude(chain_of(row))
            result = result_of(conclusion, row["status"])
            counts[path].update([(row["status"], result), ("all", result)])
            if result == "wrong" or (options.unknown and result != "right"):
                print(describe(result, row, conclusion), flush=True)
    for path in options.files:
        report(path.name, counts[path])
    sys.exit(any(count["all", "wrong"] for count in counts.values()))


if __name__ == "__main__":
    main()
