"""Omaha hands rated from tables, a block of deals at a time. Only the look-ups are scalar."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.dealing import BLOCK
from pipeline.poker.games import BOARD, OMAHA
from pipeline.poker.hand_classes import SUIT_PATTERNS, omaha_classes
from pipeline.poker.jit import inlined, kernel
from pipeline.poker.lanes import (
    LANES,
    Vector,
    aligned_zeros,
    convert,
    lane_bits,
    load,
    lowest_lane,
    maximum,
    minimum,
    store,
    where,
)
from pipeline.poker.pairs import pair_multiset, suited_rank
from pipeline.poker.strengths import strength_tables
from pipeline.poker.suits import flush_draw


class OmahaTables(NamedTuple):
    """The strength tables with the board first, so that all seats of a deal read one short row."""

    blind: NDArray[np.int16]
    flush: NDArray[np.int16]
    class_by_key: NDArray[np.uint16]


class OmahaScratch(NamedTuple):
    board_rows: NDArray[np.uint16]  # [deal]: the multiset of the board's ranks
    pair_columns: NDArray[np.uint8]  # [seat, pair of hole cards, deal]: the multiset of their ranks
    flush_rows: NDArray[np.uint16]  # [deal]: the mask of the board's suited ranks
    flush_suits: NDArray[np.uint8]  # [deal]
    flush_lanes: NDArray[np.uint32]  # [seat, vector]: a bit for each deal in which the seat has a flush


@cache
def omaha_tables() -> OmahaTables:
    blind, flush = strength_tables(OMAHA)
    return OmahaTables(np.ascontiguousarray(blind.T), np.ascontiguousarray(flush.T), omaha_classes()[1])


def omaha_scratch(players: int) -> OmahaScratch:
    return OmahaScratch(
        aligned_zeros(BLOCK, np.uint16),
        aligned_zeros((players, 6, BLOCK), np.uint8),
        aligned_zeros(BLOCK, np.uint16),
        aligned_zeros(BLOCK, np.uint8),
        aligned_zeros((players, BLOCK // LANES), np.uint32),
    )


@kernel
def rate_omaha(
    cards: NDArray[np.uint8],
    classes: NDArray[np.uint16],
    strengths: NDArray[np.uint32],
    tables: OmahaTables,
    scratch: OmahaScratch,
) -> None:
    """Fill classes[seat, deal] and strengths[seat, deal] for a block of deals."""
    for first in range(0, BLOCK, LANES):
        _index_hands(cards, first, classes, scratch)
    for seat in range(len(classes)):
        for deal in range(BLOCK):
            row = scratch.board_rows[deal]
            best = tables.blind[row, scratch.pair_columns[seat, 0, deal]]
            for pair in range(1, 6):
                best = max(best, tables.blind[row, scratch.pair_columns[seat, pair, deal]])
            strengths[seat, deal] = best
            classes[seat, deal] = tables.class_by_key[classes[seat, deal]]
        _add_flushes(cards, seat, strengths, tables, scratch)


@inlined
def _index_hands(cards: NDArray[np.uint8], first: int, keys: NDArray[np.uint16], scratch: OmahaScratch) -> None:
    """Work out every table index of LANES deals."""
    suit, suited_ranks, suited_count = flush_draw(cards, first)
    store(scratch.flush_suits, first, suit)
    store(scratch.flush_rows, first, suited_ranks)
    store(scratch.board_rows, first, _board_multiset(cards, first))
    for seat in range(len(keys)):
        hole = _sorted_four(cards, BOARD + 4 * seat, first)
        pair = 0
        held = convert(0, np.uint16)
        for high in range(4):
            held += convert(hole[high] & 3 == suit, np.uint16)
            for low in range(high):
                store(scratch.pair_columns, (seat, pair, first), pair_multiset(hole[low] >> 2, hole[high] >> 2))
                pair += 1
        scratch.flush_lanes[seat, first // LANES] = lane_bits((held >= 2) & (suited_count >= 3))
        store(keys, (seat, first), _class_key(hole))


@inlined
def _add_flushes(
    cards: NDArray[np.uint8], seat: int, strengths: NDArray[np.uint32], tables: OmahaTables, scratch: OmahaScratch
) -> None:
    """About one hand in fifteen has a flush, so only those are looked up."""
    for vector in range(BLOCK // LANES):
        lanes = np.int64(scratch.flush_lanes[seat, vector])
        while lanes:
            deal = np.uint64(vector * LANES + lowest_lane(lanes))
            lanes &= lanes - 1
            row, suit = scratch.flush_rows[deal], scratch.flush_suits[deal]
            best = np.int64(strengths[seat, deal])
            for one in range(4):
                one_rank = suited_rank(cards[BOARD + 4 * seat + one, deal], suit)
                for other in range(one):
                    other_rank = suited_rank(cards[BOARD + 4 * seat + other, deal], suit)
                    column = pair_multiset(min(one_rank, other_rank), max(one_rank, other_rank))
                    best = max(best, tables.flush[row, np.uint64(column)])
            strengths[seat, deal] = best


@inlined
def _in_order(one: Vector, other: Vector) -> tuple[Vector, Vector]:
    return minimum(one, other), maximum(one, other)


@inlined
def _sorted_four(cards: NDArray[np.uint8], position: int, first: int) -> tuple[Vector, ...]:
    a, b = _in_order(load(cards, (position, first), LANES), load(cards, (position + 1, first), LANES))
    c, d = _in_order(load(cards, (position + 2, first), LANES), load(cards, (position + 3, first), LANES))
    a, c = _in_order(a, c)
    b, d = _in_order(b, d)
    b, c = _in_order(b, c)
    return convert(a, np.uint16), convert(b, np.uint16), convert(c, np.uint16), convert(d, np.uint16)


@inlined
def _four_multiset(a: Vector, b: Vector, c: Vector, d: Vector) -> Vector:
    """`multisets.multiset_index` of four rising ranks."""
    return pair_multiset(a, b) + c * (c + 1) * (c + 2) // 6 + d * (d + 1) * (d + 2) * (d + 3) // 24


@inlined
def _board_multiset(cards: NDArray[np.uint8], first: int) -> Vector:
    a, b, c, d = _sorted_four(cards, 0, first)
    a, e = _in_order(a, convert(load(cards, (4, first), LANES), np.uint16))
    b, e = _in_order(b, e)
    c, e = _in_order(c, e)
    d, e = _in_order(d, e)
    top = e >> 2
    # C(top + 4, 5) in two steps, to stay within 16 bits.
    fifth_place = top * (top + 1) * (top + 2) * (top + 3) // 24 * (top + 4) // 5
    return _four_multiset(a >> 2, b >> 2, c >> 2, d >> 2) + fifth_place


@inlined
def _class_key(hole: tuple[Vector, ...]) -> Vector:
    """The key of `hand_classes.omaha_classes`, from four rising cards."""
    a, b, c, d = hole
    alone = convert(0, np.uint16)
    b_joins = where(b & 3 == a & 3, 1, alone)
    c_joins = where(c & 3 == a & 3, 1, where(c & 3 == b & 3, 2, alone))
    d_joins = where(d & 3 == a & 3, 1, where(d & 3 == b & 3, 2, where(d & 3 == c & 3, 3, alone)))
    pattern = b_joins + 2 * c_joins + 6 * d_joins
    return _four_multiset(a >> 2, b >> 2, c >> 2, d >> 2) * SUIT_PATTERNS + pattern
