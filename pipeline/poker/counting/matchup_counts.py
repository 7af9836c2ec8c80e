"""Who has the best hand, over every board and every way to give the seats their suits.

The boards are first counted as if there were no flushes, which serves all suits of the hands. What one suit's flushes
change in that depends only on the pattern, and the four suits change alike. So a rank matchup takes at most 64 passes
over one suit's boards, whatever its hands' suits. `rank_matchups` and `board_classes` define the terms.

A *seat set* is some of the seats, with a bit for each. It is *on top* on a board if none of them is beaten there.
"""

from functools import cache
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import inlined, kernel
from pipeline.native.lanes import (
    BYTE_LANES,
    LANES,
    Vector,
    aligned_zeros,
    convert,
    lane_bits,
    lane_sum,
    load,
    maximum,
    store,
    where,
    zeros,
)
from pipeline.poker.counting.rank_matchups import MOST_SEATS, seat_classes, ways_to_deal
from pipeline.poker.rules.cards import RANKS, SUITS
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.tables.board_classes import (
    MULTISET_COLUMNS,
    NO_HIGH,
    RESTS,
    SECTIONS,
    SET_STARTS,
    ClassTables,
    class_tables,
    whole_vectors,
)
from pipeline.poker.tables.compiled import crossed_column, pair_row
from pipeline.poker.tables.multisets import multisets
from pipeline.poker.tables.strengths import OFF_SUIT, SUITED_COUNTS

_SEAT_SETS = 1 << MOST_SEATS
_REST_STARTS = tuple(np.cumsum([0, *RESTS]).tolist())  # of each section, among all rests
_REST_COLUMNS = whole_vectors(_REST_STARTS[-1])
_SAFE_RESTS = 14  # each is dealt in at most 9 ways, and their sum must fit a signed byte

Seats = tuple[Vector, Vector, Vector]
BySeatSet = tuple[Vector, Vector, Vector, Vector, Vector, Vector, Vector]  # from set 1 up


class _Draws(NamedTuple):
    """[rank, its cards left, column]: the ways to draw that multiset's cards of the rank."""

    boards: NDArray[np.int16]
    rests: NDArray[np.int16]


class _Workspace(NamedTuple):
    in_deck: NDArray[np.int64]  # [rank]: 1 or 0
    left: NDArray[np.int64]  # [rank]
    rest_weights: NDArray[np.int8]
    sums: NDArray[np.int32]  # [seat set, lane]


class Counts(NamedTuple):
    """For the matchups that can be dealt. Where two seats have the same ranks, some come more than once."""

    classes: NDArray[np.intp]  # [matchup, seat]: see `seat_classes`
    combos: NDArray[np.int64]  # [matchup]: the ways to give each seat a hand of its class
    # Each by [matchup, seat], over all those ways and every board.
    wins: NDArray[np.int64]
    ties: NDArray[np.int64]
    sixths: NDArray[np.int64]  # of pots


def count_matchups(game: Game, ranks: NDArray[np.intp]) -> Counts:
    """For ranks[rank matchup, card]."""
    ways, tables = ways_to_deal(ranks)
    combos, seats = ways.sum(axis=2), ranks.shape[1] // 2
    in_deck = (np.arange(RANKS) >= game.lowest_rank).astype(np.int64)
    workspace = _Workspace(
        in_deck, in_deck.copy(), aligned_zeros(_REST_COLUMNS, np.int8), aligned_zeros((_SEAT_SETS, LANES), np.int32)
    )
    on_top = np.zeros((len(ranks), ways.shape[1], _SEAT_SETS), np.int64)
    _count_matchups(class_tables(game), _draws(), ranks, tables, combos, ways, workspace, on_top)

    # By inclusion and exclusion over the sets that a seat is in, with a minus for those of two. It wins if no larger
    # set is on top, and a set of n adds 1 / n of a pot.
    rows, shapes = combos[tables].nonzero()
    seat_sets = np.arange(1, 1 << seats)
    sizes = np.bitwise_count(seat_sets).astype(np.int64)[:, None]
    signs = (seat_sets[:, None] >> np.arange(seats) & 1) * (-1) ** (sizes + 1)  # [seat set, seat]
    by_seat_set = on_top[rows, shapes][:, seat_sets]
    wins, ties, sixths = by_seat_set @ signs, by_seat_set @ (-signs * (sizes > 1)), by_seat_set @ (signs * (6 // sizes))
    return Counts(seat_classes(ranks[rows], shapes), combos[tables[rows], shapes], wins, ties, sixths)


@cache
def _draws() -> _Draws:
    binomials = np.array([[comb(left, drawn) for drawn in range(BOARD + 1)] for left in range(SUITS + 1)])

    def table(sizes: list[int], columns: int) -> NDArray[np.int16]:
        drawn = np.concatenate([(multisets(size)[..., None] == np.arange(RANKS)).sum(axis=1) for size in sizes])
        draws = aligned_zeros((RANKS, SUITS + 1, columns), np.int16)
        draws[..., : len(drawn)] = binomials[:, drawn].transpose(2, 0, 1)
        return draws

    return _Draws(table([BOARD], MULTISET_COLUMNS), table([BOARD - count for count in SUITED_COUNTS], _REST_COLUMNS))


@kernel
def _count_matchups(
    tables: ClassTables,
    draws: _Draws,
    all_ranks: NDArray[np.intp],
    ways_tables: NDArray[np.intp],
    combos: NDArray[np.int64],
    ways: NDArray[np.int64],
    workspace: _Workspace,
    on_top: NDArray[np.int64],
) -> None:
    for matchup in range(len(all_ranks)):
        ranks, table = all_ranks[matchup], ways_tables[matchup]
        _count_unsuited(tables, draws, ranks, workspace)
        _add_sums(workspace, combos[table], 1, on_top[matchup])
        for pattern in range(ways.shape[2]):
            if ways[table, :, pattern].any():
                _count_changes(tables, draws, ranks, pattern, workspace)
                _add_sums(workspace, ways[table, :, pattern], SUITS, on_top[matchup])


@inlined
def _add_sums(workspace: _Workspace, ways: NDArray[np.int64], times: int, on_top: NDArray[np.int64]) -> None:
    """To each shape, by its ways. Clears the sums."""
    for seat_set in range(1, _SEAT_SETS):
        boards = times * lane_sum(load(workspace.sums, (seat_set, 0), LANES))
        store(workspace.sums, (seat_set, 0), zeros(LANES, np.int32))
        for shape in range(len(ways)):
            on_top[shape, seat_set] += ways[shape] * boards


@inlined
def _count_unsuited(tables: ClassTables, draws: _Draws, ranks: NDArray[np.intp], workspace: _Workspace) -> None:
    _leave_cards(ranks, SUITS, 0, workspace)
    rows = _unsuited_rows(ranks)
    for column in range(0, MULTISET_COLUMNS, LANES):
        is_best, _ = _best(_standings(tables.unsuited[0], rows, column))
        for seat_set, boards in enumerate(_by_seat_set(is_best, _weights(draws.boards, workspace.left, column)), 1):
            store(workspace.sums, (seat_set, 0), load(workspace.sums, (seat_set, 0), LANES) + convert(boards, np.int32))


@inlined
def _count_changes(
    tables: ClassTables, draws: _Draws, ranks: NDArray[np.intp], pattern: int, workspace: _Workspace
) -> None:
    """Where the best flush beats every unsuited hand, the seats on top are the flushes' and not those counted."""
    _leave_cards(ranks, SUITS - 1, pattern, workspace)
    for column in range(0, _REST_COLUMNS, LANES):
        store(workspace.rest_weights, column, _weights(draws.rests, workspace.left, column))
    held = 0  # the ranks of the suit that no board can have
    for card in range(len(ranks)):
        held |= (pattern >> card & 1) << ranks[card]

    rows, flush_rows = _unsuited_rows(ranks), _rows(ranks, pattern)
    for section in range(SECTIONS):
        for sets in range(SET_STARTS[section], SET_STARTS[section + 1], LANES):
            has_best_flush, best_flush = _best(_standings(tables.flush, flush_rows, sets))
            best_flush = where(load(tables.set_masks, sets, LANES) & held == 0, best_flush, NO_HIGH)
            if not lane_bits(best_flush > NO_HIGH):
                continue
            # The tables are laid out for wider vectors, whose sums would not fit the registers.
            lane = sets % BYTE_LANES
            first_column = crossed_column(section, sets - lane, 0) + lane
            for start in range(0, RESTS[section], _SAFE_RESTS):
                changed = zeros(LANES, np.int8)
                counted = changed, changed, changed, changed, changed, changed, changed
                for rest in range(start, min(start + _SAFE_RESTS, RESTS[section])):
                    is_best, best = _best(_standings(tables.unsuited[0], rows, first_column + rest * BYTE_LANES))
                    weight = zeros(LANES, np.int8) + workspace.rest_weights[np.uint64(_REST_STARTS[section] + rest)]
                    weights = where(best_flush > best, weight, 0)
                    changed, counted = changed + weights, _added(counted, _by_seat_set(is_best, weights))
                for seat_set, boards in enumerate(_by_seat_set(has_best_flush, changed)):
                    change = convert(boards - counted[seat_set], np.int32)
                    store(workspace.sums, (seat_set + 1, 0), load(workspace.sums, (seat_set + 1, 0), LANES) + change)


@inlined
def _leave_cards(ranks: NDArray[np.intp], suits: int, pattern: int, workspace: _Workspace) -> None:
    """Of so many suits, less the hole cards outside the pattern."""
    for rank in range(RANKS):
        workspace.left[rank] = suits * workspace.in_deck[rank]
    for card in range(len(ranks)):
        workspace.left[ranks[card]] = max(workspace.left[ranks[card]] - (~pattern >> card & 1), 0)


@inlined
def _weights(draws: NDArray[np.int16], left: NDArray[np.int64], column: int) -> Vector:
    weights = load(draws, (0, left[0], column), LANES)
    for rank in range(1, RANKS):
        weights *= load(draws, (rank, left[rank], column), LANES)
    return weights


@inlined
def _unsuited_rows(ranks: NDArray[np.intp]) -> tuple[int, int, int]:
    """The unsuited table is numbered as the flush table is for cards that are all of the suit."""
    return _rows(ranks, (1 << len(ranks)) - 1)


@inlined
def _rows(ranks: NDArray[np.intp], pattern: int) -> tuple[int, int, int]:
    """Each seat's row of the flush table. Heads-up, the second seat stands in for the third."""

    def row(card: int) -> int:
        first = ranks[card] if pattern >> card & 1 else OFF_SUIT
        second = ranks[card + 1] if pattern >> card + 1 & 1 else OFF_SUIT
        return pair_row(min(first, second), max(first, second))

    return row(0), row(2), row(len(ranks) - 2)


@inlined
def _standings(table: NDArray[np.int8], rows: tuple[int, int, int], column: int) -> Seats:
    return (
        load(table, (rows[0], column), LANES),
        load(table, (rows[1], column), LANES),
        load(table, (rows[2], column), LANES),
    )


@inlined
def _best(standings: Seats) -> tuple[Seats, Vector]:
    """Whether each seat has the best standing, and that standing."""
    first, second, third = standings
    best = maximum(maximum(first, second), third)
    return (first == best, second == best, third == best), best


@inlined
def _by_seat_set(is_best: Seats, weights: Vector) -> BySeatSet:
    """The weights where each seat set is on top."""
    first, second, third = where(is_best[0], weights, 0), where(is_best[1], weights, 0), where(is_best[2], weights, 0)
    return first, second, first & second, third, first & third, second & third, first & second & third


@inlined
def _added(a: BySeatSet, b: BySeatSet) -> BySeatSet:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4], a[5] + b[5], a[6] + b[6]
