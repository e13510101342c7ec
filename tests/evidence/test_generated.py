from collections import Counter

import pytest

from kronos_council.evidence.releases import Releases
from tests.evidence.generated.grammar import generate
from tests.evidence.generated.oracle import compare
from tests.evidence.generated.traps import TRAPS, package_of


@pytest.mark.parametrize("first", [0, 150])
def test_no_finding_differs_from_what_python_does(first, tmp_path, wheelhouse):
    """`python -m bench.fuzz_soundness --show SEED` prints a package."""
    seeds, releases = range(first, first + 150), Releases()
    results = {seed: compare(generate(seed), tmp_path, releases) for seed in seeds}
    assert {seed: wrong for seed, (_, wrong) in results.items() if wrong} == {}
    # Answering `unknown` to everything must not pass.
    tally = sum((tally for tally, _ in results.values()), Counter())
    for status in ("current", "deprecated", "absent"):
        assert 3 * tally[status, status] > tally[status, "unknown"]
        assert tally[status, status] > 10


@pytest.mark.parametrize("trap", TRAPS)
def test_a_trap_gets_no_wrong_finding(trap, tmp_path, wheelhouse):
    tally, wrong = compare(package_of(trap), tmp_path, Releases())
    assert tally
    assert wrong == []
