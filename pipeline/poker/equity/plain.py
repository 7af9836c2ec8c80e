"""The outcomes of any spot of known hands in plain NumPy: the general twin of the kernels.

It counts by the method of `preflop`, on any board. It also answers single spots, sooner than Numba could load.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.rules.card_sets import holds
from pipeline.poker.rules.cards import RANKS, SUITS
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.rules.outcomes import outcome_count, outcomes_of
from pipeline.poker.tables.multisets import joined, multiset_index, multisets, rank_mask, rank_sets
from pipeline.poker.tables.strengths import OFF_SUIT, SUITED_COUNTS, strength_tables


class _Classes(NamedTuple):
    """Boards as [suited set, rest], weighted by whether a deck holds the set times its ways to deal the rest."""

    outcomes: NDArray[np.uint8]  # [seat, set, rest]
    set_weights: NDArray[np.int64]  # [deck, set]
    rest_weights: NDArray[np.int64]  # [deck, rest]


def count_spot(
    game: Game, hands: NDArray[np.uint8], board: NDArray[np.uint8], gone: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Boards by [deck, seat, outcome]. gone[deck] is the card set that it lacks, the hands and the board among them."""
    live = ~holds(gone).reshape(-1, RANKS, SUITS)
    counts = np.zeros((len(gone), len(hands), outcome_count(game, len(hands))), np.int64)
    for classes in _board_classes(game, hands.astype(np.intp), board.astype(np.intp), live):
        for deck, of_deck in enumerate(counts):
            weights = np.outer(classes.set_weights[deck], classes.rest_weights[deck].astype(np.float64)).ravel()
            for of_seat, outcomes in zip(of_deck, classes.outcomes, strict=True):
                of_seat += np.bincount(outcomes.ravel(), weights, len(of_seat)).astype(np.int64)
    return counts


def _board_classes(
    game: Game, hands: NDArray[np.intp], board: NDArray[np.intp], live: NDArray[np.bool]
) -> Iterator[_Classes]:
    """All boards as if there were no flushes, and then the corrections. `live` is [deck, rank, suit]."""
    tables, to_come = strength_tables(game), BOARD - len(board)
    pairs = hands[:, list(combinations(range(game.hole_cards), 2))]  # [seat, pair, card]
    highs = tables.unsuited[multiset_index(pairs >> 2)].max(axis=1)
    lows = None if tables.low is None else tables.low[multiset_index(pairs >> 2)].max(axis=1)
    ranks_out = multiset_index(board >> 2)

    def outcomes(boards: NDArray[np.intp], flushes: NDArray[np.int16] | int = 0) -> NDArray[np.uint8]:
        high = np.maximum(highs.take(boards, axis=1), flushes)
        return outcomes_of(high, None if lows is None else lows.take(boards, axis=1))

    rests = multisets(to_come)
    boards = joined(ranks_out, len(board), rests)[None]
    yield _Classes(outcomes(boards), np.ones((len(live), 1), np.int64), _ways_to_draw(live.sum(axis=2), rests))

    for suit in range(SUITS):
        flush = tables.flush[multiset_index(np.where(pairs & 3 == suit, pairs >> 2, OFF_SUIT))].max(axis=1)
        suited_out = board[board & 3 == suit] >> 2
        for drawn in range(max(SUITED_COUNTS[0] - len(suited_out), 0), to_come + 1):
            sets, rests = rank_sets(drawn), multisets(to_come - drawn)
            in_deck = live[:, sets, suit].prod(axis=2, dtype=np.int64)
            flushes = flush[:, rank_mask(sets) | rank_mask(suited_out)]
            matter = in_deck.any(axis=0) & flushes.any(axis=0)
            if matter.any():
                boards = joined(joined(ranks_out, len(board), sets[matter]), len(board) + drawn, rests)
                rest_weights = _ways_to_draw(live.sum(axis=2) - live[:, :, suit], rests)
                yield _Classes(outcomes(boards), -in_deck[:, matter], rest_weights)
                yield _Classes(outcomes(boards, flushes[:, matter, None]), in_deck[:, matter], rest_weights)


def _ways_to_draw(live_by_rank: NDArray[np.int64], ranks: NDArray[np.intp]) -> NDArray[np.int64]:
    """[deck, multiset]: the product over ranks of C(live, needed), built up a card at a time."""
    ways = np.ones((len(live_by_rank), len(ranks)), np.int64)
    for place in range(ranks.shape[1]):
        drawn_before = (ranks[:, :place] == ranks[:, place, None]).sum(axis=1)
        ways = ways * (live_by_rank[:, ranks[:, place]] - drawn_before) // (drawn_before + 1)
    return ways
