"""Two ranges of two-card hands after the flop, counted by classes of hands and of runouts.

It is the method of `preflop`: a pass with suits ignored, and a correction for each suit that can make a flush. In a
pass, a card is just its kind. Hands of the same two kinds, a *holding*, play alike, and so do runouts. So each two
holdings are played once on each class of runouts, and then count by the weight of their deals.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.bits import bit_count, lowest_bit, without_lowest_bit
from pipeline.native.jit import inlined, kernel
from pipeline.native.lanes import BYTE_LANES, Vector, load, store, where, zeros
from pipeline.poker.facts.rating import StreetTables, street_tables
from pipeline.poker.ranges.range import Range
from pipeline.poker.rules.card_sets import card_set
from pipeline.poker.rules.cards import CARDS, RANKS, SUITS
from pipeline.poker.rules.game import BOARD
from pipeline.poker.tables.compiled import pair_row, ranks_in_suit, whole_rank
from pipeline.poker.tables.multisets import place_value, with_one_more
from pipeline.poker.tables.strengths import OFF_SUIT

_UNSUITED = SUITS  # in place of a pass's suit
_KINDS = 2 * RANKS  # a rank, plus 13 if it is of the suit
_NO_TURN, _NO_RIVER = _KINDS, _KINDS + 1  # for a card that is not to come. There is one of each, and no hand holds it
_MOST = 384  # holdings or classes of runouts: the multisets of two kinds, in whole vectors
_ABSENT = _MOST - 1
_UNBEATEN = np.iinfo(np.int16).max


class _Side(NamedTuple):
    combos: NDArray[np.int64]
    weights: NDArray[np.float64]
    # Scratch, for one pass. Holdings are numbered as they occur.
    holdings: NDArray[np.uint16]  # [multiset of two kinds]: its number, or _ABSENT
    pairs: NDArray[np.uint8]  # [unsuited or flush, holding]: its pair in that strength table
    held: NDArray[np.int16]  # [kind, holding]: its cards of that kind


class _Board(NamedTuple):
    cards: int  # a card set, as is the next
    live: int
    multiset: int
    with_turn: NDArray[np.intp]  # [multiset, rank]: the multiset after one more card
    with_river: NDArray[np.intp]


class _Pass(NamedTuple):
    """Scratch."""

    left: NDArray[np.int16]  # [kind]: its live cards
    runouts: NDArray[np.uint16]  # [runout]: the kinds of turn and river, and the board's multiset and suited ranks
    strengths: NDArray[np.int16]  # [runout, before or after the pass, their holding]
    counts: NDArray[np.int16]  # [our holding, won or tied, their holding]: twice the runouts that the pass adds
    by_card: NDArray[np.float64]  # [a card's bit or CARDS for any, their holding]: their weight that holds the card
    by_combo: NDArray[np.float64]  # [a card's bit, a higher one]: their weight
    met: NDArray[np.float64]  # [their holding]: its weight that fits with one of our combos


def weights_on_board(first: Range, second: Range, board: Sequence[int], gone: int) -> list[float]:
    """The weight of all deals of the hands, and of the runouts that the first wins and ties. No combo is `gone`."""
    multiset = sum(place_value(card >> 2, place) for place, card in enumerate(sorted(board)))
    known = _Board(card_set(board), first.game.deck ^ gone, multiset, with_one_more(3), with_one_more(4))
    scratch = _Pass(
        np.empty(_NO_RIVER + 1, np.int16),
        np.empty((_MOST, 4), np.uint16),
        np.empty((_MOST, 2, _MOST), np.int16),
        np.empty((_MOST, 2, _MOST), np.int16),
        np.empty((CARDS + 1, _MOST)),
        np.zeros((CARDS, CARDS)),
        np.zeros(_MOST),
    )
    sums = np.zeros((3, _MOST))
    _count(street_tables(first.game, BOARD), _side(first), _side(second), known, scratch, sums)
    fitting, wins, ties = sums.sum(axis=1).tolist()
    return [fitting, wins / 2, ties / 2]


def _side(hands: Range) -> _Side:
    scratch = np.empty(_MOST, np.uint16), np.empty((2, _MOST), np.uint8), np.empty((_NO_RIVER + 1, _MOST), np.int16)
    return _Side(hands.combos, hands.weights, *scratch)


@kernel
def _count(
    tables: StreetTables, ours: _Side, theirs: _Side, board: _Board, scratch: _Pass, sums: NDArray[np.float64]
) -> None:
    """Add to sums[deals, wins or ties, their holding]."""
    for suit in range(SUITS + 1):
        runouts = _list_runouts(board, suit, scratch)
        if runouts:
            our_holdings, their_holdings = _find_holdings(ours, suit), _find_holdings(theirs, suit)
            for runout in range(runouts):
                for holding in range(their_holdings):
                    before, after = _strengths(tables, scratch.runouts[runout], theirs, holding)
                    scratch.strengths[runout, 0, holding] = _UNBEATEN if suit == _UNSUITED else before
                    scratch.strengths[runout, 1, holding] = after
            for holding in range(our_holdings):
                for first in range(0, their_holdings, BYTE_LANES):
                    wins, ties = _play(tables, runouts, ours, holding, theirs, first, scratch)
                    store(scratch.counts, (holding, 0, first), wins)
                    store(scratch.counts, (holding, 1, first), ties)
            _weigh(ours, theirs, their_holdings, suit, scratch, sums)


@inlined
def _list_runouts(board: _Board, suit: int, scratch: _Pass) -> int:
    """For a suit, only those that allow a flush. Returns their count."""
    left, to_come, count = scratch.left, BOARD - bit_count(board.cards), 0
    left[_NO_TURN] = left[_NO_RIVER] = 1
    for rank in range(RANKS):
        left[RANKS + rank] = ranks_in_suit(board.live, suit) >> rank & 1
        left[rank] = bit_count(board.live & whole_rank(rank)) - left[RANKS + rank]
    for river in range(_KINDS) if to_come else range(_NO_RIVER, _NO_RIVER + 1):
        for turn in range(river + 1) if to_come > 1 else range(_NO_TURN, _NO_TURN + 1):
            multiset, suited = board.multiset, ranks_in_suit(board.cards, suit)
            if to_come > 1:
                multiset, suited = board.with_turn[multiset, turn % RANKS], suited | 1 << turn >> RANKS
            if to_come:
                multiset, suited = board.with_river[multiset, river % RANKS], suited | 1 << river >> RANKS
            if left[turn] and left[river] > (turn == river) and (suit == _UNSUITED or bit_count(suited) >= 3):
                runout = scratch.runouts[count]
                runout[0], runout[1], runout[2], runout[3], count = turn, river, multiset, suited, count + 1
    return count


@inlined
def _find_holdings(side: _Side, suit: int) -> int:
    """Returns their count."""
    side.holdings[:], side.held[:], count = _ABSENT, 0, 0
    for combo in side.combos:
        low, high = _kinds(combo, suit)
        if side.holdings[pair_row(low, high)] == _ABSENT:
            side.holdings[pair_row(low, high)] = count
            side.pairs[0, count] = _pair(low % RANKS, high % RANKS)
            side.pairs[1, count] = _pair(_suited_rank(low), _suited_rank(high))
            side.held[low, count] += 1
            side.held[high, count] += 1
            count += 1
    return count


@inlined
def _strengths(tables: StreetTables, runout: NDArray[np.uint16], side: _Side, holding: int) -> tuple[int, int]:
    """With suits ignored, and with the pass's suit."""
    unsuited = tables.unsuited[runout[2], side.pairs[0, holding]]
    return unsuited, max(unsuited, tables.flush[runout[3], side.pairs[1, holding]])


@inlined
def _play(
    tables: StreetTables, runouts: int, ours: _Side, holding: int, theirs: _Side, first: int, scratch: _Pass
) -> tuple[Vector, Vector]:
    """Against BYTE_LANES of their holdings. Two cards can come in either order, so every runout counts twice."""
    wins = ties = zeros(BYTE_LANES, np.int16)
    for runout in range(runouts):
        turn, river = scratch.runouts[runout, 0], scratch.runouts[runout, 1]
        turns = scratch.left[turn] - ours.held[turn, holding] - load(theirs.held, (turn, first), BYTE_LANES)
        rivers = scratch.left[river] - ours.held[river, holding] - load(theirs.held, (river, first), BYTE_LANES)
        ways = turns * (rivers - 1 if turn == river else rivers + rivers)
        before, after = _strengths(tables, scratch.runouts[runout], ours, holding)
        their_before = load(scratch.strengths, (runout, 0, first), BYTE_LANES)
        their_after = load(scratch.strengths, (runout, 1, first), BYTE_LANES)
        wins += where(after > their_after, ways, 0) - where(before > their_before, ways, 0)
        ties += where(after == their_after, ways, 0) - where(before == their_before, ways, 0)
    return wins, ties


@inlined
def _weigh(ours: _Side, theirs: _Side, holdings: int, suit: int, scratch: _Pass, sums: NDArray[np.float64]) -> None:
    """A combo meets all their weight, less that which holds one of its cards. That takes the same combo away twice."""
    by_card, met = scratch.by_card, scratch.met
    by_card[:, :holdings] = 0
    for combo in range(len(theirs.combos)):
        (card, other), weight = _bits(theirs.combos[combo]), theirs.weights[combo]
        holding, scratch.by_combo[card, other] = _holding(theirs, theirs.combos[combo], suit), weight
        for row in (card, other, np.int64(CARDS)):
            by_card[row, holding] += weight
    for combo in range(len(ours.combos)):
        (card, other), weight = _bits(ours.combos[combo]), ours.weights[combo]
        for holding in range(holdings):
            met[holding] = weight * (by_card[CARDS, holding] - by_card[card, holding] - by_card[other, holding])
        met[_holding(theirs, ours.combos[combo], suit)] += weight * scratch.by_combo[card, other]
        counts = scratch.counts[_holding(ours, ours.combos[combo], suit)]
        for holding in range(holdings):
            sums[0, holding] += met[holding] * (suit == _UNSUITED)
            sums[1, holding] += met[holding] * counts[0, holding]
            sums[2, holding] += met[holding] * counts[1, holding]


@inlined
def _holding(side: _Side, combo: int, suit: int) -> int:
    low, high = _kinds(combo, suit)
    return int(side.holdings[pair_row(low, high)])


@inlined
def _bits(combo: int) -> tuple[int, int]:
    return lowest_bit(combo), lowest_bit(without_lowest_bit(combo))


@inlined
def _kinds(combo: int, suit: int) -> tuple[int, int]:
    """Rising."""
    card, other = _bits(combo)
    kind, other_kind = card % RANKS + RANKS * (card // RANKS == suit), other % RANKS + RANKS * (other // RANKS == suit)
    return min(kind, other_kind), max(kind, other_kind)


@inlined
def _suited_rank(kind: int) -> int:
    return kind - RANKS if kind >= RANKS else OFF_SUIT


@inlined
def _pair(rank: int, other: int) -> int:
    return pair_row(min(rank, other), max(rank, other))
