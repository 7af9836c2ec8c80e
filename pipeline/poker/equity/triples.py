"""The shares in every triple of a deal's hands, on its public deck and on one real deck.

Before the flop the real deck's boards are listed once for all triples, and a public share is summed term by term.
"""

from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import inlined, kernel
from pipeline.native.lanes import aligned_zeros
from pipeline.poker.equity.deck_weights import HEAVIEST_REST, DeckWeights, empty_weights, weigh
from pipeline.poker.equity.listed_boards import ListedBoards, empty_listed_boards, list_boards
from pipeline.poker.equity.profiles import Profiles, empty_profiles, fill_profile
from pipeline.poker.equity.runouts import MOST_RUNOUTS, Runouts, empty_runouts, mark_dealt, rate_seats
from pipeline.poker.equity.sixths import (
    WHOLE,
    Scratch,
    Three,
    counted_sixths,
    empty_scratch,
    flush_correction,
    rows_of,
    weighed_sixths,
)
from pipeline.poker.equity.term_memo import KNOWN, UNSUITED, term_key, term_memo
from pipeline.poker.rules.cards import SUITS
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.tables.board_classes import ALL_COLUMNS, MULTISET_COLUMNS, ClassTables, class_tables


class _Triples(NamedTuple):
    hands: NDArray[np.uint8]  # [deal, seat, card]
    seats: NDArray[np.int64]  # [triple, 3], the same in every deal
    gone: NDArray[np.int64]  # [deal, triple, deck]: the card set that the deck lacks
    sixths: NDArray[np.int64]  # to be filled: [deal, triple, deck, place]


class _Preflop(NamedTuple):
    deck: DeckWeights
    listed: ListedBoards
    corrections: Scratch
    memo: NDArray[np.int32]
    public_whole: int  # the sixths of all boards of a public deck


def triple_sixths(
    game: Game, hands: NDArray[np.uint8], boards: NDArray[np.uint8], seats: NDArray[np.int64], gone: NDArray[np.int64]
) -> NDArray[np.int64]:
    """[deck, first or second hand, deal, triple]: the sixths that it takes, summed over the deck's boards.

    gone[deal, triple, deck] are the card sets that two decks lack: just the triple's cards, and one set for the deal.
    """
    players, tables = hands.shape[1], class_tables(game)
    # Copies, so that the kernels meet one layout and are compiled once.
    hands, boards = np.array(hands, np.uint8, order="C"), np.array(boards, np.uint8, order="C")
    triples = _Triples(hands, np.array(seats, order="C"), gone, np.zeros((*gone.shape, 3), np.int64))
    profiles = empty_profiles(game, players)
    if boards.shape[1]:
        is_dealt = aligned_zeros((2, MOST_RUNOUTS), np.int16)
        _share_postflop(tables, triples, profiles, boards, empty_runouts(game, players), is_dealt)
    else:
        whole = WHOLE * game.pot_parts * comb(game.deck_size - 3 * game.hole_cards, BOARD)
        listed = empty_listed_boards(game, players)
        scratch = _Preflop(empty_weights(), listed, empty_scratch(), term_memo(game), whole)
        _share_preflop(tables, triples, profiles, scratch)
    return triples.sixths[..., :2].transpose(2, 3, 0, 1)


@kernel
def _share_postflop(
    tables: ClassTables,
    triples: _Triples,
    profiles: Profiles,
    boards: NDArray[np.uint8],
    runouts: Runouts,
    is_dealt: NDArray[np.int16],
) -> None:
    hands, seats, gone, sixths = triples
    for deal in range(len(hands)):
        rate_seats(tables, hands[deal], boards[deal], gone[deal, :, 0], profiles, runouts)
        mark_dealt(runouts, gone[deal, 0, 1], is_dealt[1])
        for number in range(len(seats)):
            three = seats[number, 0], seats[number, 1], seats[number, 2]
            mark_dealt(runouts, gone[deal, number, 0], is_dealt[0])
            for deck in range(2):
                of_two = weighed_sixths(runouts.standings, three, is_dealt[deck][: runouts.length[0]])
                sixths[deal, number, deck, 0], sixths[deal, number, deck, 1] = of_two


@kernel
def _share_preflop(tables: ClassTables, triples: _Triples, profiles: Profiles, scratch: _Preflop) -> None:
    hands, seats, gone, sixths = triples
    for deal in range(len(hands)):
        for seat in range(hands.shape[1]):
            fill_profile(tables, hands[deal, seat], seat, ALL_COLUMNS, profiles)
        weigh(scratch.deck, gone[deal, 0, 1])
        list_boards(tables, profiles, scratch.deck, scratch.listed)
        for number in range(len(seats)):
            three = seats[number, 0], seats[number, 1], seats[number, 2]
            sixths[deal, number, 1, 0], sixths[deal, number, 1, 1] = _listed_sixths(scratch.listed, three)
        for number in range(len(seats)):
            public = sixths[deal, number, 0]
            for suit in range(SUITS + 1):
                key, places = term_key(hands[deal], seats[number], suit)
                three = seats[number, places[0]], seats[number, places[1]], seats[number, places[2]]
                first, second = _term(tables, profiles, three, (gone[deal, number, 0], suit, key), scratch)
                public[places[0]] += first
                public[places[1]] += second
                public[places[2]] += (suit == UNSUITED) * scratch.public_whole - first - second


@inlined
def _listed_sixths(listed: ListedBoards, seats: Three) -> tuple[int, int]:
    first, second = weighed_sixths(listed.standings, seats, listed.weights)
    for weight in range(1, HEAVIEST_REST + 1):
        of_first, of_second = counted_sixths(listed.standings, seats, listed.ends[weight - 1], listed.ends[weight])
        first, second = first + weight * of_first, second + weight * of_second
    return first, second


@inlined
def _term(
    tables: ClassTables, profiles: Profiles, seats: Three, which: tuple[int, int, int], scratch: _Preflop
) -> tuple[int, int]:
    (gone, suit, key), memo, deck = which, scratch.memo, scratch.deck
    if len(memo) and memo[key, 0]:
        return memo[key, 0] - KNOWN, memo[key, 1]
    if suit == UNSUITED:
        weigh(deck, gone)
        first, second = weighed_sixths(profiles.unsuited, rows_of(profiles, seats), deck.boards[:MULTISET_COLUMNS])
    else:
        first, second = flush_correction(tables, profiles, seats, gone, suit, scratch.corrections)
    if len(memo):
        memo[key, 1], memo[key, 0] = second, first + KNOWN
    return first, second
