"""The kernel behind `spots`: for any number of hands, the boards on which each has each outcome.

Outcomes are settled once for each class of board, and every deck then only weighs the classes. After the flop the
classes are the runouts. Before it they are the multisets of ranks, and `flush_marks` corrects for flushes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import kernel
from pipeline.native.lanes import BYTE_LANES, aligned_zeros, convert, lane_sum, load, where, zeros
from pipeline.poker.equity.deck_weights import HEAVIEST_BOARD, DeckWeights, empty_weights, weigh
from pipeline.poker.equity.flush_marks import Terms, add_terms, begin_terms, empty_terms, find_terms
from pipeline.poker.equity.profiles import Profiles, empty_profiles, fill_profile
from pipeline.poker.equity.runouts import MOST_RUNOUTS, Runouts, empty_runouts, mark_dealt, rate_seats
from pipeline.poker.equity.settled import Settled, empty_settled, list_outcomes, settle
from pipeline.poker.rules.game import Game
from pipeline.poker.rules.outcomes import outcome_count
from pipeline.poker.tables.board_classes import ALL_COLUMNS, MULTISET_COLUMNS, ClassTables, class_tables

_SAFE_COLUMNS = (2**16 - 1) // HEAVIEST_BOARD * BYTE_LANES  # whose weights a lane of 16 bits can add up


class _Spots(NamedTuple):
    hands: NDArray[np.uint8]  # [spot, seat, card]
    boards: NDArray[np.uint8]  # [spot, card]
    gone: NDArray[np.int64]  # [spot, deck]
    counts: NDArray[np.int64]  # to be filled: [spot, deck, seat, outcome]


def count_spots(
    game: Game, hands: NDArray[np.uint8], boards: NDArray[np.uint8], gone: NDArray[np.int64], seats: int
) -> NDArray[np.int64]:
    """As `plain.count_spot`, for each of many spots and its first `seats` seats. Outcome 0 is not counted."""
    players, tables = hands.shape[1], class_tables(game)
    outcomes, profiles = outcome_count(game, players), empty_profiles(game, players)
    settled = empty_settled(players, seats, outcomes)
    # Copies, so that the kernels meet one layout and are compiled once.
    spots = _Spots(hands.copy(), boards.copy(), gone.copy(), np.zeros((*gone.shape, seats, outcomes), np.int64))
    if boards.shape[1]:
        _count_postflop(
            tables, spots, profiles, settled, empty_runouts(game, players), aligned_zeros(MOST_RUNOUTS, np.int16)
        )
    else:
        flushes = empty_settled(players, seats, outcomes), empty_terms(seats, outcomes)
        _count_preflop(tables, spots, profiles, settled, empty_weights(), flushes)
    return spots.counts


@kernel
def _count_postflop(
    tables: ClassTables,
    spots: _Spots,
    profiles: Profiles,
    settled: Settled,
    runouts: Runouts,
    is_dealt: NDArray[np.int16],
) -> None:
    for spot in range(len(spots.hands)):
        rate_seats(tables, spots.hands[spot], spots.boards[spot], spots.gone[spot], profiles, runouts)
        length = runouts.length[0]
        span = 0, length
        settle(runouts.standings, settled.every_seat, span, settled)
        list_outcomes(span, settled)
        for deck, gone in enumerate(spots.gone[spot]):
            mark_dealt(runouts, gone, is_dealt)
            _add_weights(settled, is_dealt[:length], spots.counts[spot, deck])


@kernel
def _count_preflop(
    tables: ClassTables,
    spots: _Spots,
    profiles: Profiles,
    settled: Settled,
    weights: DeckWeights,
    flushes: tuple[Settled, Terms],
) -> None:
    of_flushes, terms = flushes
    for spot in range(len(spots.hands)):
        for seat in settled.every_seat:
            fill_profile(tables, spots.hands[spot, seat], seat, ALL_COLUMNS, profiles)
        for span in ((begin_terms(profiles, terms), ALL_COLUMNS), (0, MULTISET_COLUMNS)):
            settle(profiles.unsuited, profiles.rows, span, settled)
        list_outcomes(span, settled)  # a crossed class has the outcome of its multiset
        find_terms(profiles, settled, of_flushes, terms)
        for deck, gone in enumerate(spots.gone[spot]):
            weigh(weights, gone)
            _add_weights(settled, weights.boards[:MULTISET_COLUMNS], spots.counts[spot, deck])
            add_terms(tables, weights, terms, spots.counts[spot, deck])


@kernel
def _add_weights(settled: Settled, weights: NDArray[np.int16], counts: NDArray[np.int64]) -> None:
    """Each class's weight, to counts[seat, its outcome]."""
    for seat in range(len(settled.listed)):
        listed = settled.listed[seat]
        for outcome in listed:
            if not outcome:
                break
            for start in range(0, len(weights), _SAFE_COLUMNS):
                sums = zeros(BYTE_LANES, np.int16)
                for column in range(start, min(start + _SAFE_COLUMNS, len(weights)), BYTE_LANES):
                    is_outcome = convert(load(settled.outcomes, (seat, column), BYTE_LANES), np.int16) == outcome
                    sums += where(is_outcome, load(weights, column, BYTE_LANES), 0)
                counts[seat, outcome] += lane_sum(convert(sums, np.uint16))
