"""Starting-hand classes: the hands that differ only in the names of their suits.

Two-card classes are numbered along their grid, and larger ones from the highest ranks down.
"""

from functools import cache, reduce
from itertools import combinations_with_replacement
from math import comb, perm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.rules.card_sets import ranks_in_suit
from pipeline.poker.rules.cards import RANK_NAMES, RANKS, SUITS
from pipeline.poker.rules.game import Game
from pipeline.poker.tables.multisets import multiset_index, multisets

STEP_BITS = 3


class HandClasses(NamedTuple):
    """Each by [class]."""

    names: NDArray[np.str_]  # AKs; (AK)QJ
    combos: NDArray[np.int64]  # its hands
    ranks: NDArray[np.str_]  # AKQJ
    suits: NDArray[np.str_]  # its cards of each suit, most first: 2-1-1


class ClassFinder(NamedTuple):
    """For a hand of more than two cards, whose class is the sum of an entry of each table.

    With the cards in rising order, a *step* leads from each to the next: the exclusive or of their suits, plus 4 if
    their ranks differ. Steps are packed STEP_BITS apart, with the first in the lowest bits.
    """

    first_classes: NDArray[np.uint32]  # [multiset of its ranks]
    offsets: NDArray[np.uint8]  # [its steps]


def has_grid(game: Game) -> bool:
    return game.hole_cards == 2


def grid_class(high: Any, low: Any, is_suited: Any, side: int) -> Any:
    """From two ranks and a 0 or 1. Rows and columns run down from the ace, with suited hands above the diagonal."""
    swap = (high - low) * is_suited
    row, column = RANKS - 1 - low - swap, RANKS - 1 - high + swap
    return row * side + column


def class_count(game: Game) -> int:
    """Without listing them: a class is a multiset of four sets of ranks, one for each suit."""
    count = 0
    for sizes in combinations_with_replacement(range(game.hole_cards + 1), SUITS):
        if sum(sizes) == game.hole_cards:
            choices = [
                comb(comb(game.deck_ranks, size) + sizes.count(size) - 1, sizes.count(size)) for size in {*sizes}
            ]
            count += int(np.prod(choices))
    return count


def classes_of(game: Game, hands: NDArray[np.uint8]) -> NDArray[np.intp]:
    """For hands along the last axis."""
    rising = np.sort(hands)
    ranks, suits = rising >> 2, rising & 3
    if has_grid(game):
        return grid_class(ranks[..., 1].astype(np.intp), ranks[..., 0], suits[..., 0] == suits[..., 1], game.deck_ranks)
    first_classes, offsets = class_finder(game.hole_cards)
    steps = (suits[..., 1:] ^ suits[..., :-1]) + SUITS * (ranks[..., 1:] != ranks[..., :-1])
    packed = steps @ (1 << STEP_BITS * np.arange(game.hole_cards - 1))
    return first_classes[multiset_index(ranks)].astype(np.intp) + offsets[packed]


def hand_classes(game: Game) -> HandClasses:
    return _grid_classes(game.deck_ranks) if has_grid(game) else _bracketed_classes(game.hole_cards)


def example_hands(game: Game) -> NDArray[np.uint8]:
    """[class, card]: one hand of each class, in a game of more than two hole cards."""
    left = _listed_classes(game.hole_cards)[0].copy()
    hands = np.zeros((len(left), game.hole_cards), np.uint8)
    for card in range(game.hole_cards):
        lowest = left & -left
        suits, ranks = np.divmod(np.bitwise_count(lowest - 1), RANKS)
        hands[:, card], left = SUITS * ranks + suits, left - lowest
    return hands


@cache
def class_finder(hole_cards: int) -> ClassFinder:
    offsets, suits_by_rises = _suit_choices(hole_cards)
    counts = np.array([len(suits) for suits in suits_by_rises])[_rises(multisets(hole_cards))]
    return ClassFinder((counts.sum() - counts.cumsum()).astype(np.uint32), offsets)


@cache
def _grid_classes(side: int) -> HandClasses:
    rows = {}
    for low, high in combinations_with_replacement(range(RANKS - side, RANKS), 2):
        ranks = RANK_NAMES[high] + RANK_NAMES[low]
        rows[grid_class(high, low, 1, side)] = f"{ranks}s", 4, ranks, "2"
        rows[grid_class(high, low, 0, side)] = (
            (ranks, 6, ranks, "1-1") if high == low else (f"{ranks}o", 12, ranks, "1-1")
        )
    return HandClasses(*map(np.array, zip(*(rows[place] for place in sorted(rows)), strict=True)))


@cache
def _listed_classes(hole_cards: int) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """For each class: its `_class_keys`, and its multiset."""
    ranks, hands, class_multisets = multisets(hole_cards), [], []
    rises = _rises(ranks)
    for each, suits in enumerate(_suit_choices(hole_cards)[1]):
        alike = np.flatnonzero(rises == each)
        hands.append(_class_keys(ranks[alike, None], suits).ravel())
        class_multisets.append(alike.repeat(len(suits)))
    order = np.argsort(-np.concatenate(class_multisets), kind="stable")
    return np.concatenate(hands)[order], np.concatenate(class_multisets)[order]


@cache
def _suit_choices(hole_cards: int) -> tuple[NDArray[np.uint8], list[NDArray[np.intp]]]:
    """How ranks can be given suits depends only on their `_rises`.

    Returns `ClassFinder.offsets`, and [rises][offset, card]: the suits of a hand of each class.
    """
    packed = np.arange(1 << STEP_BITS * (hole_cards - 1))
    steps = np.pad(packed[:, None] >> STEP_BITS * np.arange(hole_cards - 1) & (1 << STEP_BITS) - 1, ((0, 0), (1, 0)))
    ranks, suits = (steps // SUITS).cumsum(axis=1), np.bitwise_xor.accumulate(steps % SUITS, axis=1)
    keys, rises = _class_keys(ranks, suits), _rises(ranks)

    # Stored tables' rows are in this order. For each card: 1 + the first card of its suit, or 0 if it is that card.
    joins = ((suits[:, :, None] == suits[:, None, :]).argmax(axis=2) + 1) % np.arange(1, hole_cards + 1)
    in_order = np.lexsort(-joins.T)
    in_order = in_order[np.bitwise_count(keys[in_order]) == hole_cards]  # no card comes twice

    offsets, suits_by_rises = np.zeros(len(packed), np.uint8), []
    for each in range(1 << hole_cards - 1):
        alike = in_order[rises[in_order] == each]
        _, first_seen, which = np.unique(keys[alike], return_index=True, return_inverse=True)
        offsets[alike] = first_seen.argsort().argsort()[which]
        suits_by_rises.append(suits[alike[np.sort(first_seen)]])
    return offsets, suits_by_rises


def _rises(ranks: NDArray[np.intp]) -> NDArray[np.intp]:
    """For rising ranks along the last axis: a bit for each but the first, set if it is above the one before."""
    return (np.diff(ranks) > 0) @ (1 << np.arange(ranks.shape[-1] - 1))


def _class_keys(ranks: NDArray[np.intp], suits: NDArray[np.intp]) -> NDArray[np.int64]:
    """For cards along the last axis: their card set, with the suits renamed in order of their masks."""
    cards = np.bitwise_or.reduce(1 << RANKS * suits + ranks, axis=-1)
    masks = np.sort([ranks_in_suit(cards, suit) for suit in range(SUITS)], axis=0)
    return np.tensordot(1 << RANKS * np.arange(SUITS), masks, axes=1)


@cache
def _bracketed_classes(hole_cards: int) -> HandClasses:
    hands, class_multisets = _listed_classes(hole_cards)
    masks = np.array([ranks_in_suit(hands, suit) for suit in range(SUITS)], np.int16)  # [suit, class], rising
    sizes = np.bitwise_count(masks)

    # The four suits can be named in 4! ways, less those that only swap equal masks.
    combos = np.full(len(hands), perm(SUITS))
    for suit in range(1, SUITS):
        combos //= (masks[: suit + 1] == masks[suit]).sum(axis=0)

    suit_names = np.array([_suit_name(mask) if mask.bit_count() <= hole_cards else "" for mask in range(1 << RANKS)])
    brackets_first = np.sort(masks + (sizes > 1) * (1 << RANKS), axis=0)[::-1] % (1 << RANKS)
    longest = f"U{2 * hole_cards}"
    names = reduce(
        lambda name, mask: np.strings.add(name, suit_names[mask]).astype(longest), brackets_first, np.array("")
    )

    rank_names = np.array(["".join(RANK_NAMES[rank] for rank in ranks[::-1]) for ranks in multisets(hole_cards)])
    shapes, which = np.unique(10 ** np.arange(SUITS) @ np.sort(sizes, axis=0), return_inverse=True)  # a digit a suit
    shape_names = np.array(["-".join(str(shape).rstrip("0")) for shape in shapes])
    return HandClasses(names, combos, rank_names[class_multisets], shape_names[which])


def _suit_name(mask: int) -> str:
    name = "".join(RANK_NAMES[rank] for rank in reversed(range(RANKS)) if mask >> rank & 1)
    return f"({name})" if len(name) > 1 else name
