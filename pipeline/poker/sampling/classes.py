"""The hand class of the first seats in a block."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import inlined
from pipeline.native.lanes import (
    BYTE_LANES,
    Vector,
    aligned_zeros,
    convert,
    load,
    maximum,
    minimum,
    store,
    zeros,
)
from pipeline.native.processor import TABLE_SIZE, joined_halves, look_up
from pipeline.poker.rules.game import BOARD
from pipeline.poker.sampling.block import Block
from pipeline.poker.sampling.dealing import BLOCK
from pipeline.poker.tables.compiled import grid_class
from pipeline.poker.tables.hand_classes import STEP_BITS, ClassFinder, class_finder
from pipeline.poker.tables.multisets import place_value


class Classifier(NamedTuple):
    """For hands of more than two cards."""

    finder: ClassFinder
    place_values: NDArray[np.uint8]  # [place, low or high byte, rank]
    keys: NDArray[np.uint32]  # scratch, [deal]: its multiset, and in the lower half its steps


def classifier(hole_cards: int) -> Classifier:
    values = np.array([place_value(np.arange(TABLE_SIZE), place) for place in range(hole_cards)])
    return Classifier(
        class_finder(hole_cards),
        np.stack([values, values >> 8], axis=1).astype(np.uint8),
        aligned_zeros(BLOCK, np.uint32),
    )


@inlined
def find_grid_classes(side: int, block: Block, seats: int) -> None:
    for seat in range(seats):
        for first in range(0, BLOCK, BYTE_LANES):
            one = load(block.cards, (BOARD + 2 * seat, first), BYTE_LANES)
            other = load(block.cards, (BOARD + 2 * seat + 1, first), BYTE_LANES)
            high, low, is_suited = maximum(one, other) >> 2, minimum(one, other) >> 2, one & 3 == other & 3
            store(block.classes, (seat, first), grid_class(high, low, convert(is_suited, np.uint8), side))


@inlined
def find_classes(classifier: Classifier, hole_cards: int, block: Block, seats: int) -> None:
    """The vector twin of `hand_classes.classes_of`."""
    first_classes, offsets = classifier.finder
    for seat in range(seats):
        for first in range(0, BLOCK, BYTE_LANES):
            rising = _sorted(block.cards[BOARD + hole_cards * seat :], hole_cards, first)
            multiset = _multiset(rising, hole_cards, classifier.place_values)
            store(classifier.keys, first, joined_halves(multiset, _steps(rising, hole_cards)))
        for deal in range(BLOCK):
            key = classifier.keys[deal]
            block.classes[seat, deal] = first_classes[key >> np.uint32(16)] + offsets[np.uint16(key)]


@inlined
def _sorted(cards: NDArray[np.uint8], count: int, first: int) -> tuple[Vector, ...]:
    """The first four to six positions of BYTE_LANES deals, by a sorting network. Missing cards count as highest."""
    missing = ~zeros(BYTE_LANES, np.uint8)
    a, f = _in_order(load(cards, (0, first), BYTE_LANES), load(cards, (5, first), BYTE_LANES) if count > 5 else missing)
    b, d = _in_order(load(cards, (1, first), BYTE_LANES), load(cards, (3, first), BYTE_LANES))
    c, e = _in_order(load(cards, (2, first), BYTE_LANES), load(cards, (4, first), BYTE_LANES) if count > 4 else missing)
    (b, c), (d, e) = _in_order(b, c), _in_order(d, e)
    (a, d), (c, f) = _in_order(a, d), _in_order(c, f)
    (a, b), (c, d), (e, f) = _in_order(a, b), _in_order(c, d), _in_order(e, f)
    (b, c), (d, e) = _in_order(b, c), _in_order(d, e)
    return a, b, c, d, e, f


@inlined
def _in_order(one: Vector, other: Vector) -> tuple[Vector, Vector]:
    return minimum(one, other), maximum(one, other)


@inlined
def _multiset(rising: tuple[Vector, ...], count: int, place_values: NDArray[np.uint8]) -> Vector:
    """Added up a byte at a time, as only bytes can be looked up."""
    low = high = zeros(BYTE_LANES, np.uint8)
    for place in range(count):
        rank = rising[place] >> 2
        added = look_up(load(place_values, (place, 0, 0), TABLE_SIZE), rank)
        low += added
        high += look_up(load(place_values, (place, 1, 0), TABLE_SIZE), rank) + convert(low < added, np.uint8)
    return joined_halves(high, low)


@inlined
def _steps(rising: tuple[Vector, ...], count: int) -> Vector:
    steps = zeros(BYTE_LANES, np.uint16)
    for place in range(count - 1):
        change = rising[place] ^ rising[place + 1]
        steps |= convert(minimum(change, change & 3 | 4), np.uint16) << STEP_BITS * place
    return steps
