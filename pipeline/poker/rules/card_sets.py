"""A card set: some cards as one integer, with bit 13 x suit + rank for each.

The functions that take `Any` are plain arithmetic. They serve Python's integers, 64-bit arrays and kernels alike.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.rules.cards import ALL_RANKS, CARDS, RANKS, SUITS

ALL_CARDS = (1 << CARDS) - 1
_DEUCES = sum(1 << RANKS * suit for suit in range(SUITS))


def card_bit(card: Any) -> Any:
    return 1 << RANKS * (card & 3) + (card >> 2)


def whole_rank(rank: Any) -> Any:
    return _DEUCES << rank


def whole_suit(suit: Any) -> Any:
    return ALL_RANKS << RANKS * suit


def ranks_in_suit(cards: Any, suit: Any) -> Any:
    """As a mask of ranks."""
    return cards >> RANKS * suit & ALL_RANKS


def ranks_held(cards: int) -> int:
    """As a mask of ranks."""
    return (cards | cards >> RANKS | cards >> 2 * RANKS | cards >> 3 * RANKS) & ALL_RANKS


CARD_BITS = card_bit(np.arange(CARDS, dtype=np.int64))
_BITS = CARD_BITS.tolist()


def card_set(cards: Iterable[int]) -> int:
    return sum({_BITS[card] for card in cards})


def card_sets(cards: NDArray[np.uint8]) -> NDArray[np.int64]:
    """One for each entry of the first axis."""
    sets = np.zeros(len(cards), np.int64)
    for place in np.ndindex(cards.shape[1:]):
        sets |= CARD_BITS[cards[:, *place]]
    return sets


def cards_of(cards: int) -> list[int]:
    return [card for card, bit in enumerate(_BITS) if cards & bit]


def holds(sets: NDArray[np.int64]) -> NDArray[np.bool]:
    """[set, card]"""
    return sets[:, None] & CARD_BITS != 0
