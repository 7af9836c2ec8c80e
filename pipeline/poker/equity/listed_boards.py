"""All boards of one deck before the flop, as a list of classes with every seat's true standing on each.

A deck that lacks many cards holds few of the suited sets. Listing them takes time, which is won back when many groups
of seats are compared on that deck. The list starts with the multisets, less their boards on which some seat has a
flush. Those boards' crossed classes follow, the lightest first.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.bits import lowest_bit, without_lowest_bit
from pipeline.native.jit import inlined, kernel
from pipeline.native.lanes import BYTE_LANES, LANES, aligned_zeros, lane_bits, load, maximum, store
from pipeline.poker.equity.deck_weights import HEAVIEST_REST, DeckWeights, rest_weight
from pipeline.poker.equity.preflop import deck_holds
from pipeline.poker.equity.profiles import Profiles
from pipeline.poker.rules.cards import ALL_RANKS, SUITS
from pipeline.poker.rules.game import Game
from pipeline.poker.tables.board_classes import (
    ALL_COLUMNS,
    MULTISET_COLUMNS,
    RESTS,
    SECTIONS,
    SET_COLUMNS,
    SET_STARTS,
    ClassTables,
)
from pipeline.poker.tables.compiled import crossed_column

_MOST_CLASSES = MULTISET_COLUMNS + SUITS * (ALL_COLUMNS - MULTISET_COLUMNS)


class _HeldSets(NamedTuple):
    """The suited sets that a deck holds. Each section's stand from its usual start on, with no gaps."""

    counts: NDArray[np.int64]  # [suit, section]; 0 where no seat has a flush
    columns: NDArray[np.uint16]  # [suit, set]: where it is crossed with the first rest
    flushes: NDArray[np.int8]  # [suit, seat, set]


class ListedBoards(NamedTuple):
    standings: tuple[NDArray[np.int8], ...]  # for each part of the pot: [seat, class]
    weights: NDArray[np.int16]  # [multiset]
    ends: NDArray[np.int64]  # [weight]: where the crossed classes of that weight end; at 0, where the multisets do
    multisets: NDArray[np.uint16]  # scratch, [class]
    unsuited: NDArray[np.int8]  # scratch, [class]
    held: _HeldSets  # scratch


def empty_listed_boards(game: Game, players: int) -> ListedBoards:
    return ListedBoards(
        tuple(aligned_zeros((players, _MOST_CLASSES), np.int8) for _ in range(game.pot_parts)),
        aligned_zeros(MULTISET_COLUMNS, np.int16),
        np.full(HEAVIEST_REST + 1, MULTISET_COLUMNS),
        np.zeros(_MOST_CLASSES, np.uint16),
        aligned_zeros(_MOST_CLASSES, np.int8),
        _HeldSets(
            np.zeros((SUITS, SECTIONS), np.int64),
            np.zeros((SUITS, SET_COLUMNS), np.uint16),
            aligned_zeros((SUITS, players, SET_COLUMNS), np.int8),
        ),
    )


@kernel
def list_boards(tables: ClassTables, profiles: Profiles, deck: DeckWeights, listed: ListedBoards) -> None:
    for column in range(0, MULTISET_COLUMNS, LANES):
        store(listed.weights, column, load(deck.boards, column, LANES))
    for suit in range(SUITS):
        for section in range(SECTIONS):
            has_flushes = section >= min(profiles.first_section[suit])
            held = _hold(tables, profiles, deck, suit, section, listed.held) if has_flushes else 0
            listed.held.counts[suit, section] = held

    end = listed.ends[0]
    for weight in range(1, HEAVIEST_REST + 1):
        for suit in range(SUITS):
            for section in range(SECTIONS):
                for rest in range(RESTS[section] if listed.held.counts[suit, section] else 0):
                    if rest_weight(deck, suit, section, rest) == weight:
                        end = _cross(tables, (suit, section, rest), weight, end, listed)
        listed.ends[weight] = end
    for seat, row in enumerate(profiles.rows):
        for part in range(len(listed.standings)):
            _add_unsuited(profiles.unsuited[part][row], part == 0, listed.standings[part][seat], listed)


@inlined
def _hold(tables: ClassTables, profiles: Profiles, deck: DeckWeights, suit: int, section: int, held: _HeldSets) -> int:
    at = SET_STARTS[section]
    for sets in range(SET_STARTS[section], SET_STARTS[section + 1], BYTE_LANES):
        is_set = load(tables.set_masks, sets, BYTE_LANES) != ALL_RANKS  # and not padding
        lanes = lane_bits(deck_holds(tables, deck, suit, sets) & is_set)
        while lanes:
            lane, lanes = lowest_bit(lanes), without_lowest_bit(lanes)
            held.columns[suit, at] = crossed_column(section, sets, 0) + lane
            for seat in range(len(profiles.rows)):
                held.flushes[suit, seat, at] = profiles.flush[suit, seat, sets + lane]
            at += 1
    return at - SET_STARTS[section]


@inlined
def _cross(tables: ClassTables, which: tuple[int, int, int], weight: int, start: int, listed: ListedBoards) -> int:
    """List the held sets with one rest, and return where they end. The next run overwrites a vector's excess."""
    (suit, section, rest), held = which, listed.held
    first, count = SET_STARTS[section], held.counts[suit, section]
    columns, multisets, by_column = (
        held.columns[suit, first:],
        listed.multisets[start:],
        tables.multisets[rest * BYTE_LANES :],
    )
    for at in range(np.uint64(count)):
        multisets[at] = by_column[columns[at]]
        listed.weights[multisets[at]] -= weight
    for seat in range(held.flushes.shape[1]):
        for at in range(0, count, LANES):
            store(listed.standings[0], (seat, start + at), load(held.flushes, (suit, seat, first + at), LANES))
    return start + count


@inlined
def _add_unsuited(
    by_multiset: NDArray[np.int8], has_flushes: bool, standings: NDArray[np.int8], listed: ListedBoards
) -> None:
    for column in range(0, MULTISET_COLUMNS, LANES):
        store(standings, column, load(by_multiset, column, LANES))
    for column in range(np.uint64(MULTISET_COLUMNS), np.uint64(listed.ends[-1])):
        listed.unsuited[column] = by_multiset[listed.multisets[column]]
    for column in range(MULTISET_COLUMNS, listed.ends[-1], LANES):
        unsuited = load(listed.unsuited, column, LANES)
        store(standings, column, maximum(unsuited, load(standings, column, LANES)) if has_flushes else unsuited)
