"""A *combo* is one hand of exact cards. Here combos are card sets."""

from array import array
from collections.abc import Iterable
from functools import cache, lru_cache, reduce
from math import comb

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.rules.card_sets import ALL_CARDS, CARD_BITS
from pipeline.poker.rules.cards import CARDS
from pipeline.poker.rules.game import Game
from pipeline.poker.tables.multisets import place_value

Places = bytes  # of 32-bit places in `all_combos`, rising. As bytes, many short ones are quick to join

CHOOSE = np.array([[comb(card, size + 1) for card in range(CARDS)] for size in range(6)], np.int32)  # [position, card]
PAIR_SLOTS = 11_257  # the least divisor that leaves each set of two cards a remainder of its own

_CHOOSE_LISTS = CHOOSE.tolist()
_CARD_BY_BIT = CARD_BITS.argsort().astype(np.uint8)
_FEW_COMBOS = 300_000  # take a millisecond to list


def packed(places: Iterable[int]) -> Places:
    """Each once and in order."""
    return array("i", sorted(set(places))).tobytes()


def unpacked(places: Places) -> NDArray[np.int32]:
    return np.frombuffer(places, np.int32)


def combo_count(game: Game) -> int:
    return comb(game.deck_size, game.hole_cards)


def all_combos(game: Game) -> NDArray[np.int64]:
    return choices(game.deck, game.hole_cards)


@lru_cache(maxsize=8)  # six cards of the whole deck take 160 MB
def choices(deck: int, count: int) -> NDArray[np.int64]:
    """Of so many cards of a card set. The lowest come first, so those below a top card are a run at the start."""
    bits = CARD_BITS[CARD_BITS & deck != 0]
    chosen = bits if count else np.zeros(1, np.int64)
    for size in range(1, count):
        chosen = np.concatenate([chosen[: comb(top, size)] | bit for top, bit in enumerate(bits)])
    return chosen


def combos_at(game: Game, places: NDArray[np.integer]) -> NDArray[np.int64]:
    """`all_combos(game)[places]`, without listing millions for the sake of a few."""
    if combo_count(game) < _FEW_COMBOS + 8 * len(places):
        return all_combos(game).take(places)
    combos = np.zeros(len(places), np.int64)
    for values in CHOOSE[game.hole_cards - 1 :: -1]:
        cards = values.searchsorted(places, "right") - 1
        combos, places = combos | CARD_BITS[cards + CARDS - game.deck_size], places - values[cards]
    return combos


def places_of(cards: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Among the `choices` of a deck whose cards count from 0, for cards along the last axis."""
    rising = list(np.moveaxis(cards, -1, 0))
    for top in range(len(rising) - 1, 0, -1):  # far quicker than sorting each hand by itself
        for low in range(top):
            rising[low : low + 2] = np.minimum(*rising[low : low + 2]), np.maximum(*rising[low : low + 2])
    return reduce(np.add, (place_value(card.astype(np.int32) - below, below) for below, card in enumerate(rising)))


def place_of(game: Game, cards: list[int]) -> Places:
    """Empty if the cards are no combo of the game's deck."""
    stripped = CARDS - game.deck_size
    if len(rising := sorted(set(cards))) != game.hole_cards or rising[0] < stripped:
        return b""
    return packed([sum([values[card - stripped] for values, card in zip(_CHOOSE_LISTS, rising, strict=False)])])


def combo_cards(combos: NDArray[np.int64], size: int) -> NDArray[np.uint8]:
    """[..., card], for card sets of one size."""
    return _cards_of_pairs().take(combos % PAIR_SLOTS, axis=0) if size == 2 else _cards_by_bit(combos, size)


@cache
def _cards_of_pairs() -> NDArray[np.uint8]:
    """[slot, card]"""
    pairs, cards = choices(ALL_CARDS, 2), np.zeros((PAIR_SLOTS, 2), np.uint8)
    cards[pairs % PAIR_SLOTS] = _cards_by_bit(pairs, 2)
    return cards


def _cards_by_bit(combos: NDArray[np.int64], size: int) -> NDArray[np.uint8]:
    cards = np.empty((*combos.shape, size), np.uint8)
    for place in range(size):
        lowest = combos & -combos
        cards[..., place], combos = _CARD_BY_BIT.take(np.bitwise_count(lowest - 1)), combos ^ lowest
    return cards
