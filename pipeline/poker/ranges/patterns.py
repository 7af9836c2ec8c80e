"""The combos that fit a *pattern*: some *slots*, each of which takes a card of its own.

A combo, with its cards in rising order, is a row of ranks and a column of suits. Once each slot has a position, the
ranks and the suits can be judged apart. So the fits of all rows and columns are a product of two small matrices.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import combinations, combinations_with_replacement, permutations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.ranges.combos import CHOOSE, Places, packed
from pipeline.poker.rules.cards import ALL_RANKS, RANK_NAMES, RANKS, SUITS
from pipeline.poker.rules.game import Game

ALL_SUITS = (1 << SUITS) - 1

Spend = Callable[[int], None]  # told of work before it is done, in steps of about ten nanoseconds

_CELLS_AT_A_TIME = 1 << 22
_SUIT_ORDERS = np.array(list(permutations(range(SUITS))))


class Slot(NamedTuple):
    """Masks of what it takes. Slots with one letter take the same rank or suit, and those with two take two."""

    ranks: int = ALL_RANKS
    suits: int = ALL_SUITS
    rank_letter: str = ""
    suit_letter: str = ""


Pattern = tuple[Slot, ...]
_Demands = tuple[tuple[int, str], ...]  # each slot's mask and letter, of ranks or of suits


class Condition(NamedTuple):
    patterns: Sequence[Pattern]
    is_wanted: bool = True  # that one of them fits; or else that none does


def fitting_places(game: Game, patterns: Sequence[Pattern], also: Sequence[Condition], spend: Spend) -> Places:
    """Of the combos that fit one of the patterns, and meet the conditions."""
    rows, size = _rank_rows(game), game.hole_cards
    spend(len(patterns) * (2000 + len(rows.held)))
    ranks = rows.ranks[np.logical_or.reduce([_may_fit(rows.held, pattern) for pattern in patterns])]
    places, step = [np.zeros(0, np.int32)], _CELLS_AT_A_TIME // SUITS**size
    for some in (ranks[start : start + step] for start in range(0, len(ranks), step)):
        spend(20_000 + len(some) * SUITS**size // 2)
        fits = _is_combo(some)
        for wanted, is_wanted in (Condition(patterns), *also):
            fits &= _fits(some, wanted, spend) == is_wanted
        places.append(_places(game, some)[fits])
    return np.sort(np.concatenate(places)).tobytes()


def class_places(game: Game, text: str) -> Places:
    """Of a hand class with a rank and a suit letter for every card, such as axkxqyjz."""
    ranks = [RANK_NAMES.index(rank) - game.lowest_rank for rank in text[::2].upper()]
    if min(ranks) < 0 or len(set(zip(ranks, text[1::2], strict=True))) < len(ranks):
        return b""
    hands = _suits_of_letters(text[1::2]) + np.array([SUITS * rank for rank in ranks])
    hands.sort()
    return packed(CHOOSE[np.arange(len(ranks)), hands].sum(axis=1).tolist())


@cache
def _suits_of_letters(letters: str) -> NDArray[np.int64]:
    """[way to name the suits, letter]"""
    return np.ascontiguousarray(_SUIT_ORDERS[:, ["wxyz".index(letter) for letter in letters]])


class _RankRows(NamedTuple):
    ranks: NDArray[np.uint8]  # [row, position]
    held: NDArray[np.uint16]  # [row], as a mask


@cache
def _rank_rows(game: Game) -> _RankRows:
    deck = range(RANKS - game.deck_ranks, RANKS)
    ranks = np.array(list(combinations_with_replacement(deck, game.hole_cards)), np.uint8)
    return _RankRows(ranks, np.bitwise_or.reduce(1 << ranks.astype(np.uint16), axis=1))


@cache
def _suit_columns(size: int) -> NDArray[np.uint8]:
    return np.array(list(product(range(SUITS), repeat=size)), np.uint8)


def _may_fit(held: NDArray[np.uint16], pattern: Pattern) -> NDArray[np.bool]:
    may_fit = np.ones(len(held), bool)
    for ranks in {slot.ranks for slot in pattern}:
        may_fit &= held & ranks != 0
    return may_fit


def _is_combo(ranks: NDArray[np.uint8]) -> NDArray[np.bool]:
    """[row, column]: cards of one rank must rise in suit."""
    ties = (ranks[:, 1:] == ranks[:, :-1]) @ (1 << np.arange(ranks.shape[1] - 1))
    return np.take(_rises_at_ties(ranks.shape[1]), ties, axis=0)


@cache
def _rises_at_ties(size: int) -> NDArray[np.bool]:
    suits = _suit_columns(size)
    stalls = (suits[:, 1:] <= suits[:, :-1]) @ (1 << np.arange(size - 1))
    return np.equal(np.arange(1 << size - 1)[:, None] & stalls, 0)


def _places(game: Game, ranks: NDArray[np.uint8]) -> NDArray[np.int32]:
    """[row, column]"""
    cards = SUITS * (ranks[:, :, None] - (RANKS - game.deck_ranks)) + np.arange(SUITS)
    places = np.zeros((len(ranks), 1), np.int32)
    for position in reversed(range(game.hole_cards)):
        places = (CHOOSE[position, cards[:, position, :, None]] + places[:, None]).reshape(len(ranks), -1)
    return places


def _fits(ranks: NDArray[np.uint8], patterns: Sequence[Pattern], spend: Spend) -> NDArray[np.bool]:
    """[row, column]"""
    size = ranks.shape[1]
    fits = np.zeros((len(ranks), SUITS**size), bool)
    for pattern in (sorted(slot for slot in pattern if slot != Slot()) for pattern in patterns):
        repeats = tuple(map(pattern.index, pattern))
        placings = _placings(size, repeats)
        spend(10_000 + fits.size // 8 + len(placings) * (4 * len(ranks) + SUITS**size + fits.size // 200))
        by_rank = _meets(ranks, placings, tuple((slot.ranks, slot.rank_letter) for slot in pattern))
        by_suit = _meets_suits(size, repeats, tuple((slot.suits, slot.suit_letter) for slot in pattern))
        if by_suit.all():
            fits[by_rank.any(axis=1)] = True
        else:
            fits |= by_rank.astype(np.float32) @ by_suit.T.astype(np.float32) > 0
    return fits


@cache
def _placings(size: int, repeats: tuple[int, ...]) -> NDArray[np.intp]:
    """[placing, slot]: positions. Slots with one number in `repeats` are alike, so one order of them will do."""
    alike = [at for at in range(1, len(repeats)) if repeats[at] == repeats[at - 1]]
    orders = [
        order for order in permutations(range(size), len(repeats)) if all(order[at - 1] < order[at] for at in alike)
    ]
    return np.array(orders, np.intp).reshape(len(orders), len(repeats))


@lru_cache(maxsize=32)
def _meets_suits(size: int, repeats: tuple[int, ...], demands: _Demands) -> NDArray[np.bool]:
    return _meets(_suit_columns(size), _placings(size, repeats), demands)


def _meets(values: NDArray[np.uint8], placings: NDArray[np.intp], demands: _Demands) -> NDArray[np.bool]:
    """[row or column, placing]"""
    taken, meets = (1 << values.astype(np.uint16))[:, placings.T], np.ones((len(values), len(placings)), bool)
    for slot, (mask, _) in enumerate(demands):
        meets &= taken[:, slot] & mask != 0
    for one, other in combinations([slot for slot, (_, letter) in enumerate(demands) if letter], 2):
        meets &= (taken[:, one] == taken[:, other]) == (demands[one][1] == demands[other][1])
    return meets
