"""From strengths to outcomes, for a vector of showdowns at a time. `rules.outcomes` has the encoding and a twin."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import inlined
from pipeline.native.lanes import LANES, Vector, load, maximum, store, where, zeros
from pipeline.native.processor import plus_one_if


class Strengths(NamedTuple):
    """Where LANES showdowns lie: seat s has the strengths from table[rows[s], column] on."""

    table: NDArray[Any]
    rows: Any  # an array or a tuple
    column: int


@inlined
def settle_high(high: Strengths, outcomes: NDArray[np.uint8], column: int) -> Vector:
    """Fill outcomes[seat] from a column on, as if there were no low. Returns the best strengths."""
    best, sharers = _best_and_sharers(high)
    for seat in range(len(high.rows)):
        store(outcomes, (seat, column), where(_of_seat(high, seat) == best, sharers, 0))
    return best


@inlined
def settle_low(low: Strengths, outcomes: NDArray[np.uint8], column: int) -> None:
    """Add the low to the outcomes of `settle_high`."""
    best, sharers = _best_and_sharers(low)
    low_step = len(low.rows) + 1
    for seat in range(len(low.rows)):
        high = load(outcomes, (seat, column), LANES)
        high_alone = where(high != 0, high + low_step, 0)
        split = where(_of_seat(low, seat) == best, high + (1 + sharers) * low_step, high_alone)
        store(outcomes, (seat, column), where(best != 0, split, high))


@inlined
def _best_and_sharers(strengths: Strengths) -> tuple[Vector, Vector]:
    best = _of_seat(strengths, 0)
    for seat in range(1, len(strengths.rows)):
        best = maximum(best, _of_seat(strengths, seat))
    sharers = zeros(LANES, np.uint8)
    for seat in range(len(strengths.rows)):
        sharers = plus_one_if(_of_seat(strengths, seat) == best, sharers)
    return best, sharers


@inlined
def _of_seat(strengths: Strengths, seat: int) -> Vector:
    return load(strengths.table, (strengths.rows[seat], strengths.column), LANES)
