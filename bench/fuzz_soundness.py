"""Compare `check` with Python itself on generated packages.

python -m bench.fuzz_soundness [--first SEED] [--count N] [--show SEED]
"""

import argparse
import os
import tempfile
from collections import Counter
from pathlib import Path

from kronos_council.evidence.releases import Releases
from tests.evidence.generated.grammar import generate
from tests.evidence.generated.oracle import compare

MOST_SHOWN = 40


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1_000_000)
    parser.add_argument("--count", type=int, default=100_000, help="packages that run")
    parser.add_argument("--show", type=int, help="print this seed's package")
    options = parser.parse_args()
    seed, count = (options.first, options.count) if options.show is None else (options.show, 1)
    if options.show is not None:
        for path, source in generate(seed).files.items():
            print(f"# {path}\n{source}")
    total: Counter[tuple[str, str]] = Counter()
    packages = faults = 0
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        releases = Releases()
        while packages < count:
            tally, wrong = compare(generate(seed), Path(folder), releases)
            total += tally
            packages += bool(tally)
            for line in wrong[: max(0, MOST_SHOWN - faults)]:
                print(f"seed {seed}: {line}", flush=True)
            seed += 1
            faults += len(wrong)
    print(f"{packages:,} packages, to seed {seed - 1}; {total.total():,} uses; {faults} wrong")
    for status in ("current", "deprecated", "absent"):
        found = ", ".join(f"{n:,} {got}" for (truth, got), n in total.items() if truth == status)
        print(f"truly {status}: {found}")
    return bool(faults)


if __name__ == "__main__":
    raise SystemExit(main())
