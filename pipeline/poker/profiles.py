"""A hand's profile: its strength on every class of board."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.board_classes import CROSSED_STARTS, SET_COLUMNS, ClassTables
from pipeline.poker.games import BOARD
from pipeline.poker.jit import inlined
from pipeline.poker.lanes import LANES, aligned_zeros, load, maximum, store
from pipeline.poker.pairs import pair_multiset, suited_rank

NO_FLUSH = BOARD + 1


class Profiles(NamedTuple):
    blind: NDArray[np.int16]  # [seat, column of ClassTables.blind]
    flush: NDArray[np.int16]  # [4 x seat + suit, set]
    least_suited: NDArray[np.int64]  # [seat, suit]: board cards of the suit that give it a flush, or NO_FLUSH
    rows: NDArray[np.int64]  # scratch: the table rows of one hand's pairs of hole cards


def empty_profiles(players: int) -> Profiles:
    return Profiles(
        aligned_zeros((players, CROSSED_STARTS[-1]), np.int16),
        aligned_zeros((4 * players, SET_COLUMNS), np.int16),
        np.zeros((players, 4), np.int64),
        np.zeros(6, np.int64),
    )


@inlined
def fill_profile(tables: ClassTables, hand: NDArray[np.uint8], seat: int, columns: int, profiles: Profiles) -> None:
    """`columns` is how much of the blind row is needed."""
    pairs = 0
    for one in range(len(hand)):
        for other in range(one):
            low, high = np.int64(min(hand[one], hand[other]) >> 2), np.int64(max(hand[one], hand[other]) >> 2)
            profiles.rows[pairs] = pair_multiset(low, high)
            pairs += 1
    _best_of_rows(tables.blind, profiles.rows[:pairs], columns, profiles.blind[seat])

    for suit in range(4):
        pairs = held = 0
        for one in range(len(hand)):
            held += hand[one] & 3 == suit
            for other in range(one):
                ranks = suited_rank(hand[one], suit), suited_rank(hand[other], suit)
                profiles.rows[pairs] = pair_multiset(min(ranks), max(ranks))
                pairs += 1
        has_flushes = held >= tables.least_hole_cards_played
        profiles.least_suited[seat, suit] = BOARD - min(held, 2) if has_flushes else NO_FLUSH
        rows = profiles.rows[: pairs if has_flushes else 1]  # with no flush, any row is all zeros
        _best_of_rows(tables.flush, rows, SET_COLUMNS, profiles.flush[4 * seat + suit])


@inlined
def _best_of_rows(table: NDArray[np.int16], rows: NDArray[np.int64], columns: int, best: NDArray[np.int16]) -> None:
    for column in range(0, columns, LANES):
        strength = load(table, (rows[0], column), LANES)
        for pair in range(1, len(rows)):
            strength = maximum(strength, load(table, (rows[pair], column), LANES))
        store(best, column, strength)
