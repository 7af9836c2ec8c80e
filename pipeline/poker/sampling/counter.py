"""Counting the outcome of every seat by its hand class."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.bits import lowest_bit, without_lowest_bit
from pipeline.native.jit import inlined, kernel
from pipeline.native.lanes import BYTE_LANES, LANES, aligned_zeros, convert, lane_bits, load, store, where, zeros
from pipeline.native.processor import rarely
from pipeline.poker.rules.game import Game
from pipeline.poker.rules.outcomes import outcome_count
from pipeline.poker.sampling.block import Block
from pipeline.poker.sampling.dealing import BLOCK
from pipeline.poker.tables.hand_classes import class_count

MAX_DEALS = 1 << 31  # per call: a class takes under one seat a deal on average, and counts are 32 bits
_FEW_CLASSES = 10_000  # counts of 32 bits are quicker to add to, as long as they fit the first-level cache

# Counts by [class]. A key of one outcome counts seats. A key of two, the larger first, counts pairs of *classmates*:
# seats that hold one class in one deal. Their outcomes are linked, which the errors must know. Keys of no count are
# left out.
Counts = dict[tuple[int, ...], NDArray[np.uint32]]


class Counter(NamedTuple):
    # A count of seats is the sum of these two, each [outcome, class]. With many classes the first is in bytes, which
    # stay in the processor's cache, and the second takes over whenever one of them wraps.
    recent: NDArray[np.uint8 | np.uint32]
    carried: NDArray[np.uint32]
    classmates: NDArray[np.uint32]  # [row, class]. Few pairs of outcomes occur, so each gets a row when it first does
    classmate_rows: NDArray[np.uint16]  # [larger outcome, smaller]: its row, from 1
    rows_used: NDArray[np.uint16]  # [1]
    slots: NDArray[np.uint16 | np.uint32]  # scratch, [deal]: into the flattened [outcome, class]
    mates: NDArray[np.uint8]  # scratch, [seat, deal]: how many seats back its nearest classmate sits, or 0
    waiting: NDArray[
        np.uint64
    ]  # scratch: pairs of a place in the flattened `mates`, and a bit for each mate from there

    def counts(self) -> Counts:
        seats = ((outcome, carried + self.recent[outcome]) for outcome, carried in enumerate(self.carried))
        pairs = {tuple(pair): self.classmate_rows[*pair] for pair in np.argwhere(self.classmate_rows).tolist()}
        counts: Counts = {(outcome,): by_class for outcome, by_class in seats if by_class.any()}
        return counts | {pair: self.classmates[row] for pair, row in pairs.items()}


def empty_counter(game: Game, players: int) -> Counter:
    outcomes, classes = outcome_count(game, players), class_count(game)
    # For given numbers of sharers, two seats are in or out of each part in this many ways, in either order.
    most_pairs = outcomes * (10 if game.low else 3)
    return Counter(
        np.zeros((outcomes, classes), np.uint8 if classes > _FEW_CLASSES else np.uint32),
        np.zeros((outcomes, classes), np.uint32),
        np.zeros((most_pairs + 1, classes), np.uint32),  # rows that are never used take no memory
        np.zeros((outcomes, outcomes), np.uint16),
        np.zeros(1, np.uint16),
        aligned_zeros(BLOCK, np.uint32 if classes > _FEW_CLASSES else np.uint16),
        aligned_zeros((players, BLOCK), np.uint8),
        np.zeros((players * BLOCK // BYTE_LANES, 2), np.uint64),
    )


@kernel
def count_seats(block: Block, seats: int, deals: int, counter: Counter) -> None:
    """The first seats of the first deals."""
    recent, carried = counter.recent.flat, counter.carried.flat
    for seat in range(seats):
        for first in range(0, BLOCK, LANES):
            outcome = convert(load(block.outcomes, (seat, first), LANES), counter.slots.dtype)
            hand_class = convert(load(block.classes, (seat, first), LANES), counter.slots.dtype)
            store(counter.slots, first, outcome * counter.carried.shape[1] + hand_class)
        for deal in range(deals):
            slot = counter.slots[deal]
            recent[slot] += np.uint8(1)
            if rarely(recent[slot] == 0):
                carried[slot] += np.uint32(256)
    _count_classmates(block, _find_classmates(block, seats, deals, counter), counter)


@inlined
def _find_classmates(block: Block, seats: int, deals: int, counter: Counter) -> np.uint64:
    """Fill `mates` and `waiting`. Returns how many pairs wait."""
    count = np.uint64(0)
    for first in range(0, deals, BYTE_LANES):
        in_use = -1 if deals - first >= BYTE_LANES else (1 << (deals - first)) - 1
        for seat in range(1, seats):
            hand_class, mate = load(block.classes, (seat, first), BYTE_LANES), zeros(BYTE_LANES, block.classes.dtype)
            for other in range(seat):
                mate = where(hand_class == load(block.classes, (other, first), BYTE_LANES), seat - other, mate)
            store(counter.mates, (seat, first), mate)
            lanes = lane_bits(load(counter.mates, (seat, first), BYTE_LANES) != 0) & in_use
            counter.waiting[count, 0], counter.waiting[count, 1] = seat * BLOCK + first, lanes
            count += np.uint64(lanes != 0)
    return count


@inlined
def _count_classmates(block: Block, count: np.uint64, counter: Counter) -> None:
    """Rounds take one seat from each pair that has any left. Unlike a loop for each pair, they branch predictably."""
    waiting, mates, outcomes, classes = counter.waiting, counter.mates.flat, block.outcomes.flat, block.classes.flat
    while count:
        kept = np.uint64(0)
        for pair in range(count):
            start, lanes = waiting[pair, 0], np.int64(waiting[pair, 1])
            seat = other = start + np.uint64(lowest_bit(lanes))
            while mates[other]:
                other -= np.uint64(mates[other] * BLOCK)
                counter.classmates[_classmate_row(counter, outcomes[seat], outcomes[other]), classes[seat]] += (
                    np.uint32(1)
                )
            waiting[kept, 0], waiting[kept, 1] = start, without_lowest_bit(lanes)
            kept += np.uint64(without_lowest_bit(lanes) != 0)
        count = kept


@inlined
def _classmate_row(counter: Counter, outcome: int, other: int) -> int:
    pair = max(outcome, other), min(outcome, other)
    if not counter.classmate_rows[pair]:
        counter.rows_used[0] += 1
        counter.classmate_rows[pair] = counter.rows_used[0]
    return counter.classmate_rows[pair]
