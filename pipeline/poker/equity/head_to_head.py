"""Every two hands of two cards before the flop, with no other card gone.

A showdown depends only on the hands' ranks and on which of the four cards share a suit. There are few enough such
cases to price them all once, in under a second, and keep them.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.equity.spots import price_spots
from pipeline.poker.rules.card_sets import card_sets
from pipeline.poker.rules.cards import SUITS
from pipeline.poker.rules.game import Game
from pipeline.poker.tables.multisets import multiset_count, multisets, place_value
from pipeline.support.kept_tables import kept

_SUITINGS = np.array(list(product(range(SUITS), repeat=4)))  # [the cards' suits as one number, card]
# A *pattern* names each card's suit by the first card that has it. There are 15.
_PATTERNS, _PATTERN_BY_SUITING = np.unique(
    (_SUITINGS[:, :, None] == _SUITINGS[:, None, :]).argmax(axis=2), axis=0, return_inverse=True
)
_SHAPE = multiset_count(2), multiset_count(2), len(_PATTERNS)


def wins_and_ties(game: Game, hands: NDArray[np.uint8], others: NDArray[np.uint8]) -> NDArray[np.int32]:
    """[boards won or tied, ...], for cards along the last axis. Hands that share a card have none."""
    (ranks, suits), (other_ranks, other_suits) = _ranks_and_suits(hands), _ranks_and_suits(others)
    patterns = _PATTERN_BY_SUITING.take(suits * SUITS**2 + other_suits)
    return _all_cases(game).take(ranks * (_SHAPE[1] * _SHAPE[2]) + other_ranks * _SHAPE[2] + patterns, axis=1)


def _ranks_and_suits(hands: NDArray[np.uint8]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    one, other = hands[..., 0].astype(np.intp), hands[..., 1]
    low, high = np.minimum(one, other), np.maximum(one, other)
    return (low >> 2) + place_value(high >> 2, 1), (low & 3) * SUITS + (high & 3)


@kept
def _all_cases(game: Game) -> NDArray[np.int32]:
    """[boards won or tied, place in _SHAPE]"""
    ours, theirs, pattern = np.indices(_SHAPE).reshape(3, -1)
    cards = (SUITS * np.hstack([multisets(2)[ours], multisets(2)[theirs]]) + _PATTERNS[pattern]).astype(np.uint8)
    can_be_dealt = np.bitwise_count(card_sets(cards) & game.deck) == 4
    spots = cards[can_be_dealt].reshape(-1, 2, 2)
    prices = price_spots(game, spots, spots[:, 0, :0], np.zeros((len(spots), 1), np.int64), seats=1)
    cases = np.zeros((2, len(cards)), np.int32)
    cases[:, can_be_dealt] = prices.wins.ravel(), prices.ties.ravel()
    return cases
