"""The *runouts* of a flop, a turn or a river: every way to complete the board. There are at most 1,176."""

from math import comb
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.bits import bit_count
from pipeline.native.jit import inlined
from pipeline.native.lanes import BYTE_LANES, LANES, aligned_zeros, convert, load, store
from pipeline.poker.equity.profiles import Profiles, fill_profile
from pipeline.poker.rules.card_sets import ALL_CARDS
from pipeline.poker.rules.cards import CARDS, SUITS
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.tables.board_classes import MULTISET_COLUMNS, ClassTables, whole_vectors
from pipeline.poker.tables.compiled import card_bit, ranks_in_suit

MOST_RUNOUTS = whole_vectors(comb(CARDS - 3, 2))


class Runouts(NamedTuple):
    length: NDArray[np.int64]  # [1], rounded up to whole vectors
    cards: NDArray[np.int64]  # [runout]: the card set that it adds. Padding has every card, so no deck deals it
    multisets: NDArray[np.uint16]  # [runout]: of the whole board
    suits: NDArray[np.uint8]  # [runout]: the suit that could make a flush
    sets: NDArray[np.uint16]  # [runout]: the suited set of that suit
    standings: tuple[NDArray[np.int8], ...]  # for each part of the pot: [seat, runout]


class _Board(NamedTuple):
    cards: int  # a card set
    multiset: Any


def empty_runouts(game: Game, players: int) -> Runouts:
    return Runouts(
        np.zeros(1, np.int64),
        aligned_zeros(MOST_RUNOUTS, np.int64),
        np.zeros(MOST_RUNOUTS, np.uint16),
        np.zeros(MOST_RUNOUTS, np.uint8),
        np.zeros(MOST_RUNOUTS, np.uint16),
        tuple(aligned_zeros((players, MOST_RUNOUTS), np.int8) for _ in range(game.pot_parts)),
    )


@inlined
def rate_seats(
    tables: ClassTables,
    hands: NDArray[np.uint8],
    board: NDArray[np.uint8],
    decks: NDArray[np.int64],
    profiles: Profiles,
    runouts: Runouts,
) -> None:
    """Every hand, on the runouts that any of the decks can deal. A deck is given as the card set that it lacks."""
    never_dealt = -1
    for gone in decks:
        never_dealt &= gone
    list_runouts(tables, board, never_dealt, runouts)
    for seat in range(len(hands)):
        fill_profile(tables, hands[seat], seat, MULTISET_COLUMNS, profiles)
        rate_runouts(profiles, seat, runouts)


@inlined
def mark_dealt(runouts: Runouts, gone: int, is_dealt: NDArray[np.int16]) -> None:
    """Fill is_dealt[runout] with 1 if the deck that lacks a card set can deal it, and 0 if not."""
    for first in range(0, runouts.length[0], LANES):
        store(is_dealt, first, convert(load(runouts.cards, first, LANES) & gone == 0, np.int16))


@inlined
def list_runouts(tables: ClassTables, cards: NDArray[np.uint8], gone: int, runouts: Runouts) -> None:
    """Of a board of 3, 4 or 5 cards, leaving out those that hold a card of the set `gone`."""
    board = _Board(0, 0)
    for size in range(len(cards)):
        board = _with_card(tables, board, size, np.int64(cards[size]))
    gone |= board.cards

    count = _add_runout(tables, runouts, 0, board, board) if len(cards) == BOARD else 0
    for card in range(CARDS if len(cards) < BOARD else 0):
        if gone & card_bit(card):
            continue
        longer = _with_card(tables, board, len(cards), card)
        if len(cards) == BOARD - 1:
            count = _add_runout(tables, runouts, count, board, longer)
            continue
        for lower in range(card):
            if not gone & card_bit(lower):
                count = _add_runout(tables, runouts, count, board, _with_card(tables, longer, BOARD - 1, lower))
    while count % BYTE_LANES:
        runouts.cards[count] = ALL_CARDS
        count += 1
    runouts.length[0] = count


@inlined
def _with_card(tables: ClassTables, board: _Board, size: int, card: Any) -> _Board:
    return _Board(board.cards | card_bit(card), np.int64(tables.grown[size, np.uint64(board.multiset), card >> 2]))


@inlined
def _add_runout(tables: ClassTables, runouts: Runouts, count: int, before: _Board, whole: _Board) -> int:
    flush_suit = 0  # also where no suit has three cards: its suited set is then one of the padding
    for suit in range(1, SUITS):
        flush_suit += suit * (bit_count(ranks_in_suit(whole.cards, suit)) >= 3)
    runout = np.uint64(count)
    runouts.cards[runout] = whole.cards ^ before.cards
    runouts.multisets[runout] = whole.multiset
    runouts.suits[runout] = flush_suit
    runouts.sets[runout] = tables.set_by_mask[ranks_in_suit(whole.cards, flush_suit)]
    return count + 1


@inlined
def rate_runouts(profiles: Profiles, seat: int, runouts: Runouts) -> None:
    """Read a seat's standings off its profile."""
    high, low = profiles.unsuited[0][profiles.rows[seat]], profiles.unsuited[-1][profiles.rows[seat]]
    for runout in range(runouts.length[0]):
        multiset = runouts.multisets[runout]
        flush = profiles.flush[runouts.suits[runout], seat, runouts.sets[runout]]
        runouts.standings[0][seat, runout] = max(high[multiset], flush)
        if len(runouts.standings) > 1:
            runouts.standings[-1][seat, runout] = low[multiset]
