from collections import Counter

import pytest

from tests.evidence.generated.oracle import compare


@pytest.mark.parametrize("first", [0, 150])
def test_no_finding_differs_from_what_python_does(first, tmp_path, wheelhouse):
    """`python -m bench.fuzz_soundness --show SEED` prints a package."""
    results = [compare(seed, tmp_path) for seed in range(first, first + 150)]
    assert [line for _, wrong in results for line in wrong] == []
    # Answering `unknown` to everything must not pass.
    tally = sum((tally for tally, _ in results), Counter())
    for status in ("current", "deprecated", "absent"):
        assert 3 * tally[status, status] > tally[status, "unknown"]
        assert tally[status, status] > 10
