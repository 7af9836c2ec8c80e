"""Strength tables. A strength is a five-card hand's place in its ranking, from 1 for the weakest; 0 is no hand.

A hand's high is the largest entry, over its pairs of hole cards, of two tables: the *unsuited* one, which ignores
suits, and the *flush* one, for the only suit that has three or more cards on the board. A low needs one table.
"""

from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.rules.cards import RANKS
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.rules.ranking import Category, High, Low
from pipeline.poker.tables.multisets import joined, multiset_count, multiset_index, multisets, rank_mask, rank_sets
from pipeline.support.kept_tables import kept

OFF_SUIT = RANKS  # in the flush table, the "rank" of a hole card of another suit
SUITED_COUNTS = (3, 4, 5)  # board cards of one suit that allow a flush

# By the sum, over five cards, of the cards that share its rank.
_CATEGORY_BY_SHAPE = {
    5: Category.HIGH_CARD,
    7: Category.PAIR,
    9: Category.TWO_PAIR,
    11: Category.TRIPS,
    13: Category.FULL_HOUSE,
    17: Category.QUADS,
}
_NO_HAND = -1


class StrengthTables(NamedTuple):
    unsuited: NDArray[np.int16]  # [multiset of two hole ranks, multiset of the board's ranks]
    flush: NDArray[np.int16]  # [multiset of two hole ranks or OFF_SUIT, mask of the board's suited ranks]
    low: NDArray[np.int16] | None  # laid out as `unsuited`
    best_plain_flush: int  # any greater strength beats every flush but a straight flush


class FiveCards(NamedTuple):
    unsuited: NDArray[np.int16]  # [multiset]: its strength in mixed suits
    suited: NDArray[np.int16]  # in one suit
    categories: NDArray[np.uint8]  # [strength]: its category's place in the ranking
    paired: NDArray[np.uint16]  # [strength]: a mask of the ranks that it holds more than once


@kept
def strength_tables(game: Game) -> StrengthTables:
    five, pairs, boards = high_strengths(game.high), multisets(2), multisets(BOARD)
    low = best_hands(game, low_strengths(game.low), pairs, boards) if game.low else None
    best_plain_flush = np.flatnonzero(five.categories == game.high.categories.index(Category.FLUSH))[-1]
    return StrengthTables(best_hands(game, five.unsuited, pairs, boards), flush_table(game), low, int(best_plain_flush))


@cache
def flush_table(game: Game) -> NDArray[np.int16]:
    suited, pairs = high_strengths(game.high).suited, multisets(2, RANKS + 1)
    flush = np.zeros((len(pairs), 1 << RANKS), np.int16)
    for count in SUITED_COUNTS:
        flush[:, rank_mask(rank_sets(count))] = best_hands(game, suited, pairs, rank_sets(count))
    return flush


def best_hands(
    game: Game, five_cards: NDArray[np.int16], holes: NDArray[np.intp], boards: NDArray[np.intp]
) -> NDArray[np.int16]:
    """[hole pair, board]: the best five cards that the game lets them play."""
    best = np.zeros((len(boards), len(holes)), np.int16)
    for from_hole in range(max(game.least_hole_cards_played, BOARD - boards.shape[1]), 3):
        from_board = BOARD - from_hole
        with_part = np.zeros((multiset_count(from_board), len(holes)), np.int16)  # [part of a board, hole pair]
        for places in combinations(range(2), from_hole):
            played = holes[:, places]
            hands = joined(np.arange(len(with_part)), from_board, played % OFF_SUIT)
            np.maximum(with_part, five_cards[hands] * (played != OFF_SUIT).all(axis=1), out=with_part)
        for places in combinations(range(boards.shape[1]), from_board):
            np.maximum(best, with_part[multiset_index(boards[:, places])], out=best)
    return np.ascontiguousarray(best.T)


@cache
def high_strengths(ranking: High) -> FiveCards:
    ranks, level = multisets(BOARD), ranking.categories.index
    copies = (ranks[:, :, None] == ranks[:, None, :]).sum(axis=2)
    shapes = copies.sum(axis=1)
    levels = np.select(
        [shapes == shape for shape in _CATEGORY_BY_SHAPE], list(map(level, _CATEGORY_BY_SHAPE.values())), _NO_HAND
    )
    # Within a category, ranks held more often decide first, then higher ones: one hex digit a card.
    deciders = (np.sort(copies * 16 + ranks, axis=1) % 16) @ 16 ** np.arange(BOARD)

    distinct, ace_low = shapes == BOARD, (ranks == ranking.ace_low_straight).all(axis=1)
    straight = distinct & (ranks[:, -1] - ranks[:, 0] == 4) | ace_low
    deciders[ace_low] = 0
    mixed_levels = np.where(straight, level(Category.STRAIGHT), levels)
    suited_levels = np.select([straight, distinct], [level(Category.STRAIGHT_FLUSH), level(Category.FLUSH)], _NO_HAND)
    both = np.stack([mixed_levels, suited_levels])
    strengths = _numbered(np.where(both == _NO_HAND, _NO_HAND, both * 16**BOARD + deciders))
    categories, paired = np.zeros(strengths.max() + 1, np.uint8), np.zeros(strengths.max() + 1, np.uint16)
    categories[strengths], paired[strengths[0]] = both.clip(0), np.bitwise_or.reduce((copies > 1) << ranks, axis=1)
    return FiveCards(strengths[0], strengths[1], categories, paired)


def low_strengths(ranking: Low) -> NDArray[np.int16]:
    """By rank multiset. With the ace in bit 0, the smaller of two masks is the better low."""
    ace_lowest = (multisets(BOARD) + 1) % RANKS
    masks = rank_mask(ace_lowest)
    qualifies = (np.bitwise_count(masks) == BOARD) & (ace_lowest.max(axis=1) <= ranking.qualifier + 1)
    return _numbered(np.where(qualifies, masks.max() - masks, _NO_HAND))


def _numbered(order: NDArray[np.intp]) -> NDArray[np.int16]:
    """Each value's place among the different ones. _NO_HAND, which five of a rank always is, becomes 0."""
    return np.unique(order, return_inverse=True)[1].reshape(order.shape).astype(np.int16)
