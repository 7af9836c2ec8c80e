"""The hand class of every seat in a block."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import inlined
from pipeline.native.lanes import BYTE_LANES, LANES, aligned_zeros, convert, load, maximum, minimum, store, zeros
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
    rising: NDArray[np.uint8]  # scratch, [place x LANES + lane]: a hand, sorted
    multisets: NDArray[np.uint16]  # scratch, [deal]
    steps: NDArray[np.uint16]  # likewise


def classifier(hole_cards: int) -> Classifier:
    values = np.array([place_value(np.arange(TABLE_SIZE), place) for place in range(hole_cards)])
    return Classifier(
        class_finder(hole_cards),
        np.stack([values, values >> 8], axis=1).astype(np.uint8),
        aligned_zeros(hole_cards * LANES, np.uint8),
        aligned_zeros(BLOCK, np.uint16),
        aligned_zeros(BLOCK, np.uint16),
    )


@inlined
def find_grid_classes(side: int, block: Block) -> None:
    for seat in range(len(block.classes)):
        for first in range(0, BLOCK, BYTE_LANES):
            one = load(block.cards, (BOARD + 2 * seat, first), BYTE_LANES)
            other = load(block.cards, (BOARD + 2 * seat + 1, first), BYTE_LANES)
            high, low, is_suited = maximum(one, other) >> 2, minimum(one, other) >> 2, one & 3 == other & 3
            store(block.classes, (seat, first), grid_class(high, low, convert(is_suited, np.uint8), side))


@inlined
def find_classes(classifier: Classifier, hole_cards: int, block: Block) -> None:
    """The vector twin of `hand_classes.classes_of`."""
    first_classes, offsets = classifier.finder
    for seat in range(len(block.classes)):
        for first in range(0, BLOCK, LANES):
            _sort(block.cards[BOARD + hole_cards * seat :], hole_cards, first, classifier.rising)
            _index(classifier, hole_cards, first)
        classes = block.classes[seat]
        for deal in range(BLOCK):
            classes[deal] = first_classes[classifier.multisets[deal]] + offsets[classifier.steps[deal]]


@inlined
def _sort(cards: NDArray[np.uint8], count: int, first: int, rising: NDArray[np.uint8]) -> None:
    """The first `count` positions of LANES deals, by insertion."""
    for place in range(count):
        card = load(cards, (place, first), LANES)
        for lower in range(place):
            other = load(rising, lower * LANES, LANES)
            store(rising, lower * LANES, minimum(card, other))
            card = maximum(card, other)
        store(rising, place * LANES, card)


@inlined
def _index(classifier: Classifier, count: int, first: int) -> None:
    values = classifier.place_values
    multiset = steps = zeros(LANES, np.uint16)
    for place in range(count):
        card = load(classifier.rising, place * LANES, LANES)
        low, high = load(values, (place, 0, 0), TABLE_SIZE), load(values, (place, 1, 0), TABLE_SIZE)
        multiset += joined_halves(look_up(high, card >> 2), look_up(low, card >> 2))
        if place:
            change = card ^ load(classifier.rising, (place - 1) * LANES, LANES)
            steps |= convert(minimum(change, change & 3 | 4), np.uint16) << STEP_BITS * (place - 1)
    store(classifier.multisets, first, multiset)
    store(classifier.steps, first, steps)
