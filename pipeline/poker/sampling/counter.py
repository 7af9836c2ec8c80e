"""Counting the outcome of every seat by its hand class."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.bits import lowest_bit, without_lowest_bit
from pipeline.native.jit import inlined, kernel
from pipeline.native.lanes import BYTE_LANES, aligned_zeros, convert, lane_bits, load, store, where, zeros
from pipeline.native.processor import plus_one_if, prefetch, rarely
from pipeline.poker.rules.game import Game
from pipeline.poker.rules.outcomes import outcome_count
from pipeline.poker.sampling.block import Block
from pipeline.poker.sampling.dealing import BLOCK
from pipeline.poker.tables.hand_classes import class_count, has_grid

MAX_DEALS = 1 << 31  # per call: a class takes under one seat a deal on average, and counts are 32 bits

_CACHED_BYTES = 2_500_000  # of counts. In more, the few outcomes that are common outgrow a second-level cache

# Counts by [class]. A key of one outcome counts seats. A key of two, the larger first, counts pairs of *classmates*:
# seats that hold one class in one deal. Their outcomes are linked, which the errors must know. Keys of no count are
# left out.
Counts = dict[tuple[int, ...], NDArray[np.uint32]]


class Counter(NamedTuple):
    """With two hole cards, classmates are common, so each seat is counted together with its nearest earlier one.

    With more, classes are many: `recent` has one layer and is in bytes, so as to stay in the processor's cache.
    """

    recent: NDArray[np.uint8 | np.uint32]  # [that classmate's outcome or else the last layer, outcome, class]
    carried: NDArray[np.uint32]  # the same: what has wrapped out of `recent`
    classmates: NDArray[np.uint32]  # [row, class]: all other pairs. Each two outcomes get a row when they first occur
    classmate_rows: NDArray[np.uint16]  # [larger outcome, smaller]: its row, from 1
    rows_used: NDArray[np.uint16]  # [1]
    slots: NDArray[np.uint16 | np.uint32]  # [seat, deal], yet to be counted: places in the flattened `recent`

    def counts(self) -> Counts:
        pairs = map(tuple, np.argwhere(self.classmate_rows).tolist())
        counts: Counts = {pair: self.classmates[self.classmate_rows[pair]] for pair in pairs}
        for layer, outcome in np.argwhere(self.recent.any(axis=2) | self.carried.any(axis=2)).tolist():
            seats = self.recent[layer, outcome] + self.carried[layer, outcome]
            pair = (max(outcome, layer), min(outcome, layer))
            for key in [(outcome,), pair] if layer < len(self.recent) - 1 else [(outcome,)]:
                counts[key] = counts[key] + seats if key in counts else seats
        return counts


def empty_counter(game: Game, players: int) -> Counter:
    outcomes, classes = outcome_count(game, players), class_count(game)
    layers, count_type = (outcomes + 1, np.uint32) if has_grid(game) else (1, np.uint8)
    slot_type = np.uint16 if layers > 1 and layers * outcomes * classes <= 1 << 16 else np.uint32
    # For given numbers of sharers, two seats are in or out of each part in this many ways, in either order.
    most_pairs = outcomes * (10 if game.low else 3)
    return Counter(
        np.zeros((layers, outcomes, classes), count_type),
        np.zeros((layers, outcomes, classes), np.uint32),
        np.zeros((most_pairs + 1, classes), np.uint32),  # rows that are never used take no memory
        np.zeros((outcomes, outcomes), np.uint16),
        np.zeros(1, np.uint16),
        aligned_zeros((players, BLOCK), slot_type),
    )


@kernel
def find_slots(block: Block, seats: int, deals: int, counter: Counter) -> None:
    """Of the first seats of the first deals, for `count_slots`. Pairs that have no slot are counted at once."""
    for seat in range(seats):
        for first in range(0, deals, BYTE_LANES):
            lanes = _fill_slots(block, seat, first, counter)
            if rarely(lanes != 0):
                _count_other_pairs(block, seat, first, deals, lanes, counter)


@inlined
def are_far(counter: Counter) -> bool:
    """Whether its counts are too many for the cache, so that each is best asked for well before it is needed."""
    return np.iinfo(counter.recent.dtype).bits == 8 and counter.recent.size > _CACHED_BYTES


@inlined
def prefetch_slots(counter: Counter, seat: int, first: int, deals: int) -> None:
    slots = counter.slots[seat][first:]
    for deal in range(deals):
        prefetch(counter.recent, slots[deal])


@inlined
def count_slots(counter: Counter, seat: int, first: int, deals: int) -> None:
    """Four are read ahead, as some processors let no load pass a store to an address that is not yet known."""
    slots = counter.slots[seat][first:]
    for four in range(deals // 4):
        for slot in (slots[4 * four], slots[4 * four + 1], slots[4 * four + 2], slots[4 * four + 3]):
            _add_one(counter, slot)
    for deal in range(deals - deals % 4, deals):
        _add_one(counter, slots[deal])


@inlined
def _add_one(counter: Counter, slot: int) -> None:
    recent = counter.recent.flat
    recent[slot] += np.uint8(1)
    if np.iinfo(counter.recent.dtype).bits == 8 and rarely(recent[slot] == 0):
        counter.carried.flat[slot] += np.uint32(256)


@inlined
def _fill_slots(block: Block, seat: int, first: int, counter: Counter) -> int:
    """For BYTE_LANES deals. Returns a bit for each in which the slot leaves out an earlier classmate."""
    layers, outcomes, classes = counter.recent.shape
    hand_class, layer = load(block.classes, (seat, first), BYTE_LANES), zeros(BYTE_LANES, np.uint8) + (layers - 1)
    mates = zeros(BYTE_LANES, np.uint8)
    for other in range(seat):
        is_mate = hand_class == load(block.classes, (other, first), BYTE_LANES)
        mates = plus_one_if(is_mate, mates)
        if layers > 1:
            layer = where(is_mate, load(block.outcomes, (other, first), BYTE_LANES), layer)
    wide = counter.slots.dtype
    row = convert(layer, wide) * outcomes + convert(load(block.outcomes, (seat, first), BYTE_LANES), wide)
    store(counter.slots, (seat, first), row * classes + convert(hand_class, wide))
    return lane_bits(mates > np.int64(layers > 1))


@inlined
def _count_other_pairs(block: Block, seat: int, first: int, deals: int, lanes: int, counter: Counter) -> None:
    """The pairs that the seat makes with earlier ones, in the deals that `_fill_slots` gave."""
    while lanes:
        deal, lanes = first + lowest_bit(lanes), without_lowest_bit(lanes)
        if deal >= deals:
            break
        hand_class, is_counted = block.classes[seat, deal], len(counter.recent) > 1
        for other in range(seat - 1, -1, -1):
            if block.classes[other, deal] == hand_class:
                if not is_counted:
                    row = _classmate_row(counter, block.outcomes[seat, deal], block.outcomes[other, deal])
                    counter.classmates[row, hand_class] += np.uint32(1)
                is_counted = False


@inlined
def _classmate_row(counter: Counter, outcome: int, other: int) -> int:
    pair = max(outcome, other), min(outcome, other)
    if not counter.classmate_rows[pair]:
        counter.rows_used[0] += 1
        counter.classmate_rows[pair] = counter.rows_used[0]
    return counter.classmate_rows[pair]
