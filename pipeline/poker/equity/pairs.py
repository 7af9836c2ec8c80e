"""The lead in every pair of a deal's hands, on two decks. Each hand is prepared just once.

The edge of a deal needs no more than this, and needs it far more often than `spots` could answer.
"""

from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import kernel
from pipeline.poker.equity.deck_weights import empty_weights, weigh
from pipeline.poker.equity.head_to_head import wins_and_ties
from pipeline.poker.equity.leads import Pair
from pipeline.poker.equity.postflop import lead_postflop
from pipeline.poker.equity.preflop import Decks, lead_preflop
from pipeline.poker.equity.profiles import Profiles, empty_profiles, fill_profile
from pipeline.poker.equity.runouts import Runouts, empty_runouts, rate_seats
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.tables.board_classes import ALL_COLUMNS, ClassTables, class_tables


class _Comparisons(NamedTuple):
    hands: NDArray[np.uint8]  # [deal, seat, card]
    seats: NDArray[np.int64]  # [pair, 2], the same in every deal
    gone: NDArray[np.int64]  # [deal, pair, deck]: the card set that the deck lacks
    leads: NDArray[np.int64]  # to be filled, in the same shape
    one: int = 1


def public_pair_leads(
    game: Game, hands: NDArray[np.uint8], boards: NDArray[np.uint8], seats: NDArray[np.int64], gone: NDArray[np.int64]
) -> NDArray[np.int64]:
    """`pair_leads`, where each first deck lacks just the pair's cards. Those leads can often be looked up."""
    if game.hole_pairs > 1 or boards.shape[1]:
        return pair_leads(game, hands, boards, seats, gone)
    # With the second deck in both places, a pass skips every board that only the public deck could deal.
    leads = pair_leads(game, hands, boards, seats, gone[..., 1:].repeat(2, axis=-1))
    wins, ties = wins_and_ties(game, hands[:, seats[:, 0]], hands[:, seats[:, 1]])
    leads[0] = 2 * wins + ties - comb(game.deck_size - 4, BOARD)
    return leads


def pair_leads(
    game: Game, hands: NDArray[np.uint8], boards: NDArray[np.uint8], seats: NDArray[np.int64], gone: NDArray[np.int64]
) -> NDArray[np.int64]:
    """[deck, deal, pair]: the lead of seats[pair, 0] over seats[pair, 1], summed over the deck's boards.

    gone[deal, pair, deck] are the card sets that two decks lack. The second lacks all that the first does.
    """
    tables, profiles = class_tables(game), empty_profiles(game, hands.shape[1])
    # Copies, so that the kernels meet one layout and are compiled once.
    hands, boards = np.array(hands, np.uint8, order="C"), np.array(boards, np.uint8, order="C")
    comparisons = _Comparisons(hands, np.array(seats, order="C"), gone, np.zeros(gone.shape, np.int64))
    if boards.shape[1]:
        _compare_postflop(tables, comparisons, profiles, boards, empty_runouts(game, hands.shape[1]))
    else:
        _compare_preflop(tables, comparisons, profiles, (empty_weights(), empty_weights()))
    return np.moveaxis(comparisons.leads, -1, 0)


@kernel
def _compare_preflop(tables: ClassTables, comparisons: _Comparisons, profiles: Profiles, decks: Decks) -> None:
    hands, seats, gone, leads, one = comparisons
    for deal in range(len(hands)):
        for seat in range(hands.shape[1]):
            fill_profile(tables, hands[deal, seat], seat, ALL_COLUMNS, profiles)
        for number in range(len(seats)):
            seat, other = seats[number, 0], seats[number, 1]
            pair = Pair((seat, other), (profiles.rows[seat], profiles.rows[other]), one)
            weigh(decks[1], gone[deal, number, 1])
            if gone[deal, number, 0] == gone[deal, number, 1]:  # the compiler drops the half that goes unused
                public = real = lead_preflop(tables, profiles, pair, (decks[1], decks[1]))[1]
            else:
                weigh(decks[0], gone[deal, number, 0])
                public, real = lead_preflop(tables, profiles, pair, decks)
            leads[deal, number, 0], leads[deal, number, 1] = public, real


@kernel
def _compare_postflop(
    tables: ClassTables, comparisons: _Comparisons, profiles: Profiles, boards: NDArray[np.uint8], runouts: Runouts
) -> None:
    hands, seats, gone, leads, one = comparisons
    for deal in range(len(hands)):
        rate_seats(tables, hands[deal], boards[deal], gone[deal, :, 0], profiles, runouts)
        for number in range(len(seats)):
            these = seats[number, 0], seats[number, 1]
            decks = gone[deal, number, 0], gone[deal, number, 1]
            leads[deal, number, 0], leads[deal, number, 1] = lead_postflop(runouts, Pair(these, these, one), decks)
