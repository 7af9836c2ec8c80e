"""Omaha hands as one suit sees them, and how their counts add up to those of real hands.

A card's *kind* is its rank, plus RANKS if it is of that suit. A *kind hand* is a multiset of kinds: it stands for all
the hands that play alike on a board where only that suit can make a flush. Those with no card of the suit come first,
numbered as multisets of ranks are, and also serve where suits are ignored.
"""

from functools import cache
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.rules.cards import RANKS, SUITS
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.tables.multisets import multiset_index, multisets

KINDS = 2 * RANKS
WINS, WINS_OR_TIES = range(2)


class KindHands(NamedTuple):
    kinds: NDArray[np.uint8]  # [kind hand, card], rising
    copies: NDArray[np.uint8]  # [kind hand, card]: the earlier cards of its kind
    repeats: NDArray[np.uint8]  # [kind hand]: a bit for each card that has an earlier copy
    ranks: NDArray[np.uint16]  # [kind hand]: the multiset of its ranks


class HeadsUpCounts(NamedTuple):
    """For some hands, over every board and opposing hand."""

    deals: int
    wins: NDArray[np.int64]
    ties: NDArray[np.int64]


def cards_of_kind(kinds: NDArray[np.uint8]) -> NDArray[np.int64]:
    """In a whole deck."""
    return np.where(kinds < RANKS, SUITS - 1, 1)


@cache
def kind_hands(hole_cards: int) -> KindHands:
    kinds = multisets(hole_cards, KINDS).astype(np.uint8)
    copies = np.zeros_like(kinds)
    for card in range(1, hole_cards):
        copies[:, card] = (copies[:, card - 1] + 1) * (kinds[:, card] == kinds[:, card - 1])
    is_kept = (copies < cards_of_kind(kinds)).all(axis=1) | (kinds < RANKS).all(axis=1)
    kinds, copies = kinds[is_kept], copies[is_kept]
    repeats = np.packbits(copies > 0, axis=1, bitorder="little").ravel()
    return KindHands(kinds, copies, repeats, multiset_index(kinds % RANKS).astype(np.uint16))


def hand_counts(
    game: Game, cards: NDArray[np.uint8], unsuited: NDArray[np.int64], changes: NDArray[np.int64]
) -> HeadsUpCounts:
    """For cards[hand, card], from the two tables of `count_showdowns`.

    A board allows a flush in one suit at most, so the four suits' changes add up.
    """
    numbers = multiset_index(kind_hands(game.hole_cards).kinds)
    ranks, suits = np.divmod(cards, SUITS)
    counts = unsuited[multiset_index(ranks)]
    for suit in range(SUITS):
        counts += changes[numbers.searchsorted(multiset_index(ranks + RANKS * (suits == suit)))]
    left = game.deck_size - game.hole_cards
    deals = comb(left, BOARD) * comb(left - BOARD, game.hole_cards)
    return HeadsUpCounts(deals, counts[:, WINS], counts[:, WINS_OR_TIES] - counts[:, WINS])
