"""Three hands' shares of the pot, summed over a deck's boards.

A share is counted in *sixths* of a part of the pot, which two or three who tie can split evenly. Only the first two
hands are counted, as the third has what is left.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import inlined, kernel
from pipeline.native.lanes import (
    BYTE_LANES,
    LANES,
    Vector,
    aligned_zeros,
    convert,
    lane_bits,
    lane_sum,
    load,
    maximum,
    store,
    where,
    zeros,
)
from pipeline.poker.equity.deck_weights import (
    HEAVIEST_BOARD,
    HEAVIEST_REST,
    DeckWeights,
    empty_weights,
    rest_weight,
    weigh_rests,
)
from pipeline.poker.equity.profiles import Profiles
from pipeline.poker.tables.board_classes import NO_HIGH, RESTS, SECTIONS, SET_COLUMNS, SET_STARTS, ClassTables
from pipeline.poker.tables.compiled import crossed_column, ranks_in_suit

WHOLE = 6  # a part of the pot
Three = tuple[int, int, int]  # seats, or their rows in a table of standings
Standings = tuple[NDArray[np.int8], ...]  # for each part of the pot: [row, board]

# Narrow lanes are quick, so sums stay narrow for as many steps as cannot overflow, and are then widened.
_UINT16_MOST, _INT8_MOST = 2**16 - 1, 2**7 - 1
_SAFE_RESTS = (2**15 - 1) // (HEAVIEST_REST * _INT8_MOST)
_BEST, _FIRST, _SECOND = range(3)
_LANE_NUMBERS = np.arange(LANES, dtype=np.int8)


class Scratch(NamedTuple):
    """For `flush_correction`. It lists one section's vectors of suited sets, but for those that a deck wholly lacks."""

    deck: DeckWeights  # only its rests are weighed
    columns: NDArray[np.int64]  # [vector]: where it is crossed with the first rest
    flushes: NDArray[np.int8]  # [vector, _BEST standing or the sixths of the _FIRST or _SECOND hand, lane]


def empty_scratch() -> Scratch:
    vectors = SET_COLUMNS // LANES
    return Scratch(empty_weights(), np.zeros(vectors, np.int64), aligned_zeros((vectors, 3, LANES), np.int8))


@kernel
def counted_sixths(standings: Standings, rows: Three, start: int, end: int) -> tuple[int, int]:
    """Over some columns, each counted once."""
    safe_columns = _INT8_MOST // (WHOLE * len(standings)) * LANES
    whole_vectors_end = end - (end - start) % LANES
    first, second = _shares(standings, rows, whole_vectors_end)
    is_counted = load(_LANE_NUMBERS, 0, LANES) < end - whole_vectors_end
    first_total, second_total = lane_sum(where(is_counted, first, 0)), lane_sum(where(is_counted, second, 0))
    for run in range(start, whole_vectors_end, safe_columns):
        first = second = zeros(LANES, np.int8)
        for column in range(run, min(run + safe_columns, whole_vectors_end), LANES):
            of_first, of_second = _shares(standings, rows, column)
            first += of_first
            second += of_second
        first_total += lane_sum(first)
        second_total += lane_sum(second)
    return first_total, second_total


@kernel
def weighed_sixths(standings: Standings, rows: Three, weights: NDArray[np.int16]) -> tuple[int, int]:
    """Over as many columns as there are weights, which is whole vectors."""
    safe_columns = _UINT16_MOST // (HEAVIEST_BOARD * WHOLE * len(standings)) * LANES
    first_total = second_total = 0
    for start in range(0, len(weights), safe_columns):
        first = second = zeros(LANES, np.uint16)
        for column in range(start, min(start + safe_columns, len(weights)), LANES):
            of_first, of_second = _shares(standings, rows, column)
            ways = convert(load(weights, column, LANES), np.uint16)
            first += convert(of_first, np.uint16) * ways
            second += convert(of_second, np.uint16) * ways
        first_total += lane_sum(first)
        second_total += lane_sum(second)
    return first_total, second_total


@kernel
def flush_correction(
    tables: ClassTables, profiles: Profiles, seats: Three, gone: int, suit: int, scratch: Scratch
) -> tuple[int, int]:
    """What one suit's flushes add to the unsuited sixths before the flop, as in `preflop`."""
    weigh_rests(scratch.deck, suit, gone)
    rows, sections = rows_of(profiles, seats), profiles.first_section[suit]
    safe_vectors = _INT8_MOST // (WHOLE * len(profiles.unsuited))
    first_total = second_total = 0
    for section in range(min(sections[seats[0]], sections[seats[1]], sections[seats[2]]), SECTIONS):
        vectors = _list_vectors(tables, profiles.flush[suit], seats, ranks_in_suit(gone, suit), section, scratch)
        for start in range(0, vectors, safe_vectors):
            for first_rest in range(0, RESTS[section], _SAFE_RESTS):
                first = second = zeros(LANES, np.int16)
                for rest in range(first_rest, min(first_rest + _SAFE_RESTS, RESTS[section])):
                    changes = _changes(
                        profiles.unsuited, rows, scratch, (start, min(start + safe_vectors, vectors)), rest
                    )
                    first += convert(changes[0], np.int16) * rest_weight(scratch.deck, suit, section, rest)
                    second += convert(changes[1], np.int16) * rest_weight(scratch.deck, suit, section, rest)
                first_total += lane_sum(first)
                second_total += lane_sum(second)
    return first_total, second_total


@inlined
def _changes(
    unsuited: Standings, rows: Three, scratch: Scratch, vectors: tuple[int, int], rest: int
) -> tuple[Vector, Vector]:
    """Where the best flush beats every unsuited hand, the unsuited shares are taken back and the flushes' are given."""
    first_sum = second_sum = zeros(LANES, np.int8)
    for vector in range(np.uint64(vectors[0]), np.uint64(vectors[1])):
        column = scratch.columns[vector] + rest * BYTE_LANES
        best, first, second = _split(unsuited[0], rows, column)
        is_overtaken = load(scratch.flushes, (vector, _BEST, 0), LANES) > best
        first = where(is_overtaken, load(scratch.flushes, (vector, _FIRST, 0), LANES) - first, 0)
        second = where(is_overtaken, load(scratch.flushes, (vector, _SECOND, 0), LANES) - second, 0)
        first_sum += _in_parts(unsuited, rows, column, first)
        second_sum += _in_parts(unsuited, rows, column, second)
    return first_sum, second_sum


@inlined
def rows_of(profiles: Profiles, seats: Three) -> Three:
    return profiles.rows[seats[0]], profiles.rows[seats[1]], profiles.rows[seats[2]]


@inlined
def _list_vectors(
    tables: ClassTables, flush: NDArray[np.int8], seats: Three, ranks_gone: int, section: int, scratch: Scratch
) -> int:
    vectors = 0
    for sets in range(SET_STARTS[section], SET_STARTS[section + 1], LANES):
        is_held = load(tables.set_masks, sets, LANES) & ranks_gone == 0
        if lane_bits(is_held):
            best, first, second = _split(flush, seats, sets)
            store(scratch.flushes, (vectors, _BEST, 0), where(is_held, best, NO_HIGH))
            store(scratch.flushes, (vectors, _FIRST, 0), first)
            store(scratch.flushes, (vectors, _SECOND, 0), second)
            scratch.columns[vectors] = crossed_column(section, sets - sets % BYTE_LANES, 0) + sets % BYTE_LANES
            vectors += 1
    return vectors


@inlined
def _split(table: NDArray[np.int8], rows: Three, column: int) -> tuple[Vector, Vector, Vector]:
    """On LANES boards: the best of three standings, and the first two hands' sixths."""
    first, second = load(table, (rows[0], column), LANES), load(table, (rows[1], column), LANES)
    third = load(table, (rows[2], column), LANES)
    best = maximum(maximum(first, second), third)
    sharers = convert(first == best, np.int8) + convert(second == best, np.int8) + convert(third == best, np.int8)
    each = where(sharers == 1, WHOLE, 5 - sharers)  # 6, 3 or 2
    return best, where(first == best, each, 0), where(second == best, each, 0)


@inlined
def _shares(standings: Standings, rows: Three, column: int) -> tuple[Vector, Vector]:
    _, first, second = _split(standings[0], rows, column)
    if len(standings) == 1:
        return first, second
    best_low, low_first, low_second = _split(standings[-1], rows, column)
    return first + where(best_low == 0, first, low_first), second + where(best_low == 0, second, low_second)


@inlined
def _in_parts(standings: Standings, rows: Three, column: int, high: Vector) -> Vector:
    """Sixths of the high, doubled where it also takes the part of a low that no hand has."""
    if len(standings) == 1:
        return high
    return where(_split(standings[-1], rows, column)[0] == 0, high + high, high)
