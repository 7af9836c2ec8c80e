"""Boards in classes that play alike, laid out so that a kernel can compare hands on all of them.

With suits ignored, a board is one of 6,188 multisets of ranks. A board that allows a flush is also a *crossed* class:
a *suited set* of 3, 4 or 5 ranks in one suit, with a *rest*, the multiset of its 2, 1 or 0 other cards. Those three
cases are the *sections* 0, 1 and 2. For example, Kh 9h 4h 9c 2d has the suited set K94 and the rest 92, in section 0.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.lanes import BYTE_LANES, aligned_zeros
from pipeline.poker.rules.cards import ALL_RANKS, RANKS
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.tables.multisets import (
    joined,
    multiset_count,
    multiset_index,
    multisets,
    rank_mask,
    rank_sets,
    with_one_more,
)
from pipeline.poker.tables.standings import standings
from pipeline.poker.tables.strengths import SUITED_COUNTS


def whole_vectors(count: int) -> int:
    return -(-count // BYTE_LANES) * BYTE_LANES


# Columns of the padding are the same for every hand, so they never tell two hands apart.
MULTISET_COLUMNS = whole_vectors(multiset_count(BOARD))
# Where each section's suited sets start, and last, where they end.
SET_STARTS = tuple(np.cumsum([0, *(whole_vectors(len(rank_sets(count))) for count in SUITED_COUNTS)]).tolist())
SET_COLUMNS = SET_STARTS[-1]
RESTS = tuple(multiset_count(BOARD - count) for count in SUITED_COUNTS)  # by section
SECTIONS = len(RESTS)
# Likewise for the crossed classes, which follow the multisets in the order [vector of suited sets, rest, lane].
CROSSED_STARTS = tuple(np.cumsum([MULTISET_COLUMNS, *(np.diff(SET_STARTS) * RESTS)]).tolist())
ALL_COLUMNS = CROSSED_STARTS[-1]
NO_HIGH = -128


def crossed_column(section: int, sets: int, rest: int) -> int:
    """Where the vector of suited sets that starts at `sets` is crossed with a rest."""
    return CROSSED_STARTS[section] + (sets - SET_STARTS[section]) * RESTS[section] + rest * BYTE_LANES


class ClassTables(NamedTuple):
    """High standings are stored less 128, as signed bytes are quicker to compare. Lows are small as they are."""

    # For the high, and for the low if there is one: [pair of hole ranks, multisets and then crossed classes].
    # A tuple's length is known when a kernel is compiled, so games without a low pay nothing for it.
    unsuited: tuple[NDArray[np.int8], ...]
    flush: NDArray[np.int8]  # [pair of hole ranks or OFF_SUIT, suited set]
    set_masks: NDArray[np.uint16]  # [suited set]: its ranks. Padding has them all, so that most decks lack it
    set_by_mask: NDArray[np.uint16]  # fewer than three ranks give a column of the padding
    grown: NDArray[np.uint16]  # [size, multiset, rank]: the multiset with that rank added
    multisets: NDArray[np.uint16]  # [column]: of its whole board
    least_hole_cards_played: int


@cache
def class_tables(game: Game) -> ClassTables:
    by_multiset, by_mask, low = standings(game)
    set_masks = aligned_zeros(SET_COLUMNS, np.uint16)
    set_by_mask = np.full(1 << RANKS, SET_COLUMNS - 1, np.uint16)
    column_multisets = np.full(ALL_COLUMNS, multiset_count(BOARD))  # one past the last, for the padding
    column_multisets[: multiset_count(BOARD)] = range(multiset_count(BOARD))

    for section, count in enumerate(SUITED_COUNTS):
        sets = rank_sets(count)[rank_sets(count)[:, 0] >= game.lowest_rank]
        columns = SET_STARTS[section] + np.arange(len(sets))
        set_masks[columns], set_by_mask[rank_mask(sets)] = rank_mask(sets), columns
        crossed = column_multisets[CROSSED_STARTS[section] : CROSSED_STARTS[section + 1]]
        by_set = crossed.reshape(-1, RESTS[section], BYTE_LANES).transpose(0, 2, 1)
        by_set[np.divmod(range(len(sets)), BYTE_LANES)] = joined(multiset_index(sets), count, multisets(BOARD - count))

    unsuited = [_laid_out(by_multiset, column_multisets, NO_HIGH)]
    if low is not None:
        unsuited.append(_laid_out(low, column_multisets, 0))
    flush = _laid_out(by_mask, set_masks, NO_HIGH)
    set_masks[set_masks == 0] = ALL_RANKS
    grown = np.zeros((BOARD, multiset_count(BOARD - 1), RANKS), np.uint16)
    for size in range(BOARD):
        grown[size, : multiset_count(size)] = with_one_more(size)
    by_column = column_multisets.astype(np.uint16)
    return ClassTables(tuple(unsuited), flush, set_masks, set_by_mask, grown, by_column, game.least_hole_cards_played)


def _laid_out(table: NDArray[np.uint8], columns: NDArray[np.integer], no_hand: int) -> NDArray[np.int8]:
    """Those columns of a table of standings, counted from `no_hand`. One past its last column holds no hand."""
    laid_out = aligned_zeros((len(table), len(columns)), np.int8)
    laid_out[:] = (np.pad(table, ((0, 0), (0, 1))).astype(np.int16) + no_hand).astype(np.int8)[:, columns]
    return laid_out
