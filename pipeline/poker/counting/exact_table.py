"""Every two-card hand against up to nine random opponents, on every board with given ranks.

Boards of one rank multiset fall into classes by the ranks of their flush suit. Within a class a card's kind is
its rank, plus RANKS if it is of that suit, and all holdings of two given kinds pose one counting problem.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from math import comb, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import inlined, kernel
from pipeline.native.lanes import aligned_zeros, lane_bits, load, store
from pipeline.poker.counting.card_graph import MAX_KINDS, Graph, Merged, empty_graph, empty_merged, simplify
from pipeline.poker.counting.matchings import (
    INTEGRAL_WEIGHTS,
    MAX_OPPONENTS,
    WIDTH,
    Counter,
    count_matchings,
    empty_counter,
)
from pipeline.poker.rules.card_sets import card_sets
from pipeline.poker.rules.cards import CARDS, RANKS, SUITS
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.tables.compiled import card_bit, grid_class
from pipeline.poker.tables.hand_classes import class_count
from pipeline.poker.tables.multisets import multiset_index, multisets
from pipeline.poker.tables.strengths import OFF_SUIT, strength_tables

KINDS = 2 * RANKS
_MEMO_SLOTS = 1 << 16
_SUIT_CHOICES = np.array(list(product(range(SUITS), repeat=BOARD)))

_KIND_RANKS = np.arange(MAX_KINDS) % RANKS
_KIND_SUITED_RANKS = np.where(np.arange(MAX_KINDS) // RANKS == 1, _KIND_RANKS, OFF_SUIT)
# [kind, kind]: the rows of the two strength tables.
_UNSUITED_ROWS, _FLUSH_ROWS = (
    multiset_index(np.dstack(np.meshgrid(ranks, ranks))) for ranks in (_KIND_RANKS, _KIND_SUITED_RANKS)
)


class _Memo(NamedTuple):
    """The latest simplified graph for each slot of a hash table, and its matchings."""

    keys: NDArray[np.int32]  # [slot]: the number of kinds, then each kind's size, losses and ties
    matchings: NDArray[np.float64]  # [slot, k, point]


class _Workspace(NamedTuple):
    graph: Graph
    simple: Graph
    merged: Merged
    counter: Counter
    memo: _Memo


def totals_shape(game: Game) -> tuple[int, int, int]:
    return class_count(game), MAX_OPPONENTS + 1, WIDTH


def weighted_matchings(game: Game, board_multisets: Iterable[int]) -> NDArray[np.float64]:
    """[hand class, k, point]: the k-matchings, summed over each of the class's holdings on each such board.

    The multisets are numbered among those of the deck's own ranks.
    """
    memo = _Memo(
        np.full((_MEMO_SLOTS, 1 + 3 * KINDS), -1, np.int32),
        aligned_zeros((_MEMO_SLOTS, MAX_OPPONENTS + 1, WIDTH), np.float64),
    )
    workspace = _Workspace(empty_graph(), empty_graph(), empty_merged(), empty_counter(), memo)
    tables, totals = strength_tables(game), np.zeros(totals_shape(game))
    for number in board_multisets:
        multiset = int(multiset_index(multisets(BOARD, game.deck_ranks)[number] + game.lowest_rank))
        part = np.zeros_like(totals)  # summed apart, to keep rounding small
        for suited_ranks, boards, suits in _board_classes(multiset):
            strengths = np.maximum(tables.unsuited[_UNSUITED_ROWS, multiset], tables.flush[_FLUSH_ROWS, suited_ranks])
            holdings = np.zeros((KINDS, KINDS, 2), np.int64)
            _count_holdings(boards | game.stripped, suits, holdings, workspace.graph.sizes)
            _add_class(strengths, holdings, game.deck_ranks, workspace, part)
        totals += part
    return totals


def rates(game: Game, totals: NDArray[np.float64], combos: NDArray[np.int64], players: int) -> NDArray[np.float64]:
    """[win, tie or equity, hand class], from `weighted_matchings` of all boards."""
    opponents = players - 1
    ways_to_deal = comb(game.deck_size - 2 - BOARD, 2 * opponents) * prod(range(1, 2 * opponents, 2))
    chances = totals[:, opponents] / (combos[:, None] * float(comb(game.deck_size - 2, BOARD) * ways_to_deal))
    return np.array([chances[:, 0], chances[:, 1] - chances[:, 0], (chances * INTEGRAL_WEIGHTS).sum(axis=1)])


def _board_classes(multiset: int) -> Iterator[tuple[int, NDArray[np.int64], NDArray[np.int64]]]:
    """For each class: its suited ranks as a mask, its boards as card sets, and their flush suits or -1."""
    ranks = multisets(BOARD)[multiset]
    cards = SUITS * ranks + _SUIT_CHOICES
    cards = cards[(np.diff(cards) > 0).all(axis=1)]
    by_suit = (cards[:, :, None] % SUITS == np.arange(SUITS)).sum(axis=1)
    suits = np.where(by_suit.max(axis=1) >= 3, by_suit.argmax(axis=1), -1)
    masks = ((cards % SUITS == suits[:, None]) << ranks).sum(axis=1)
    for mask in np.unique(masks):
        yield mask, card_sets(cards[masks == mask]), suits[masks == mask]


@kernel
def _count_holdings(
    gone: NDArray[np.int64], suits: NDArray[np.int64], holdings: NDArray[np.int64], sizes: NDArray[np.int64]
) -> None:
    """Fill holdings[kind, other kind, 1 if suited] and sizes[kind]. gone[board] is what the deck then lacks.

    The boards are walked because a class does not fix how many holdings are suited.
    """
    for board in range(len(gone)):
        sizes[:] = 0
        for card in range(CARDS):
            if not gone[board] & card_bit(card):
                kind = _kind(card, suits[board])
                sizes[kind] += 1
                for other in range(card):
                    is_suited = np.uint64(card & 3 == other & 3)
                    holdings[kind, _kind(other, suits[board]), is_suited] += gone[board] & card_bit(other) == 0


@inlined
def _kind(card: int, flush_suit: int) -> np.uint64:
    return np.uint64((card >> 2) + RANKS * (card & 3 == flush_suit))


@kernel
def _add_class(
    strengths: NDArray[np.int16],
    holdings: NDArray[np.int64],
    side: int,
    workspace: _Workspace,
    totals: NDArray[np.float64],
) -> None:
    graph = workspace.graph
    for kind in range(KINDS):
        for other in range(KINDS):
            offsuit, suited = holdings[kind, other, 0], holdings[kind, other, 1]
            if offsuit + suited == 0:
                continue
            for row in range(KINDS):
                rivals = load(strengths, (row, 0), MAX_KINDS)
                graph.loses[row] = lane_bits(rivals < strengths[kind, other])
                graph.ties[row] = lane_bits(rivals == strengths[kind, other])
            graph.sizes[kind] -= 1
            graph.sizes[other] -= 1
            matchings = workspace.memo.matchings[_memo_slot(workspace)]
            graph.sizes[kind] += 1
            graph.sizes[other] += 1

            for is_suited, count in enumerate((offsuit, suited)):
                hand = grid_class(kind % RANKS, other % RANKS, is_suited, side)  # `kind` is of the higher card
                for k in range(MAX_OPPONENTS + 1):
                    store(
                        totals, (hand, k, 0), load(totals, (hand, k, 0), WIDTH) + load(matchings, (k, 0), WIDTH) * count
                    )


@inlined
def _memo_slot(workspace: _Workspace) -> int:
    """Where the graph's matchings now are. Whole keys are compared, so the memo never changes a result."""
    simple, memo = workspace.simple, workspace.memo
    kinds = simplify(workspace.graph, workspace.merged, simple)
    slot = _hash(simple, kinds) & _MEMO_SLOTS - 1
    key = memo.keys[slot]
    is_known, key[0] = key[0] == kinds, kinds
    for kind in range(kinds):
        for place, value in enumerate((simple.sizes[kind], simple.loses[kind], simple.ties[kind]), 1 + 3 * kind):
            is_known &= key[place] == value
            key[place] = value
    if not is_known:
        count_matchings(simple, kinds, workspace.counter, memo.matchings[slot])
    return slot


@inlined
def _hash(graph: Graph, kinds: int) -> int:
    """Each kind, packed in a word, is stirred in by an odd multiplier. That mixes the high bits best."""
    mixed = kinds
    for kind in range(kinds):
        packed = (graph.sizes[kind] << KINDS | graph.loses[kind]) << KINDS | graph.ties[kind]
        mixed = (mixed ^ mixed >> 29 ^ packed) * 0x2545F4914F6CDD1D
    return mixed >> 40
