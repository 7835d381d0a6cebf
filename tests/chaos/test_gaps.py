"""No wait for an order may slip between the spans that are timed."""

import pytest

from .clustered.regular import longest_gap_ms


@pytest.mark.parametrize("from_ms, to_ms, gap_ms", [
    (0, 10, 10), (0, 11, 90), (50, 60, 90), (99, 105, 90), (100, 105, 5), (0, 999, 90)])
def test_a_gap_that_reaches_into_the_span_counts_whole(
    from_ms: int, to_ms: int, gap_ms: int
) -> None:
    assert longest_gap_ms([0, 10, 100, 105], from_ms, to_ms) == gap_ms
