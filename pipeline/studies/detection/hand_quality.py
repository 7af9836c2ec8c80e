"""How good a hand looks to a simulated player. At an honest table, the two best go all-in and the others fold."""

from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.rules.cards import CARDS, SUITS
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.tables.multisets import multiset_index
from pipeline.poker.tables.strengths import high_strengths


@cache
def _pair_scores() -> NDArray[np.int16]:
    """[card, card]: Bill Chen's points for a Hold'em hand, times 40, plus its ranks to break ties."""
    ranks, suits = np.divmod(np.arange(CARDS), SUITS)
    high, low = np.maximum.outer(ranks, ranks), np.minimum.outer(ranks, ranks)
    points = np.array([1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 10])[high]
    gap = high - low - 1
    unpaired = points - np.array([0, 1, 2, 4, 5])[gap.clip(0, 4)] + ((gap <= 1) & (high < 10))
    points = np.where(high == low, np.maximum(2 * points, 5), unpaired + 2 * np.equal.outer(suits, suits))
    return (40 * points + high + low).astype(np.int16)


def hand_scores(hands: NDArray[np.uint8]) -> NDArray[np.int64]:
    """For hands along the last axis. A larger hand scores the sum over its pairs of cards."""
    pairs = combinations(range(hands.shape[-1]), 2)
    return np.sum([_pair_scores()[hands[..., one], hands[..., other]] for one, other in pairs], axis=0)


def made_hands(game: Game, hands: NDArray[np.uint8], boards: NDArray[np.uint8]) -> NDArray[np.int16]:
    """[deal, seat]: the strength of its best five cards so far, on a flop or a turn."""
    unsuited, suited = high_strengths(game.high)[:2]
    boards = boards[:, None].repeat(hands.shape[1], axis=1)
    best = np.zeros(hands.shape[:2], np.int16)
    for from_hole in range(game.least_hole_cards_played, 3):
        for held in combinations(range(game.hole_cards), from_hole):
            for shared in combinations(range(boards.shape[2]), BOARD - from_hole):
                ranks, suits = np.divmod(np.concatenate([hands[..., held], boards[..., shared]], axis=2), SUITS)
                five, is_flush = multiset_index(ranks), (suits == suits[..., :1]).all(axis=2)
                np.maximum(best, np.where(is_flush, suited[five], unsuited[five]), out=best)
    return best
