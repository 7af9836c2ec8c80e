"""The exact public and real equity of every pair of hands in a deal, and the pair with the largest gap."""

from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.board_classes import CROSSED_STARTS, MULTISET_COLUMNS, ClassTables, class_tables
from pipeline.poker.games import BOARD, DECK, Game
from pipeline.poker.jit import kernel
from pipeline.poker.postflop import Runouts, card_set, empty_runouts, list_runouts, net_wins_postflop, rate_runouts
from pipeline.poker.preflop import Deck, empty_deck, net_wins_preflop, weigh
from pipeline.poker.profiles import Profiles, empty_profiles, fill_profile
from pipeline.poker.public_memo import UNKNOWN, matchup_key, public_memo

_CHUNK_PAIRS = 50_000  # priced at a time, which bounds memory


class Edges(NamedTuple):
    """Arrays of one shape. The insured seat is the one whose public equity is too high."""

    insured_seat: NDArray[np.int64]
    other_seat: NDArray[np.int64]
    public_equity: NDArray[np.float64]
    real_equity: NDArray[np.float64]
    edge: NDArray[np.float64]

    def largest(self) -> "Edges":
        """From [deal, pair] to [deal]. Of equal edges, the pair with the lowest seats."""
        chosen = np.arange(len(self.edge)), self.edge.argmax(axis=1)
        return Edges(*(column[chosen] for column in self))


class _Workspace(NamedTuple):
    profiles: Profiles
    decks: tuple[Deck, Deck]
    runouts: Runouts


def largest_edges(game: Game, hands: NDArray[np.uint8], boards: NDArray[np.uint8]) -> Edges:
    """[deal]: each deal's most mispriced pair."""
    largest = [pair_edges(game, hands[some], boards[some]).largest() for some in chunks(hands)]
    return Edges(*map(np.concatenate, zip(*largest, strict=True)))


def chunks(hands: NDArray[np.uint8]) -> list[slice]:
    """As many deals as `pair_edges` should take at a time."""
    step = _CHUNK_PAIRS // comb(hands.shape[1], 2)
    return [slice(first, first + step) for first in range(0, len(hands), step)]


def pair_edges(game: Game, hands: NDArray[np.uint8], boards: NDArray[np.uint8]) -> Edges:
    """[deal, pair], from hands[deal, seat, card] and boards[deal, card] of 0, 3 or 4 cards."""
    deals, players, _ = hands.shape
    seats, other_seats = np.triu_indices(players, 1)
    net_wins = np.zeros((2, deals, len(seats)), np.int64)
    hands, boards = np.ascontiguousarray(hands, np.uint8), np.ascontiguousarray(boards, np.uint8)
    _compare_all_pairs(class_tables(game), hands, boards, _workspace(game, players), public_memo(), net_wins)

    out = boards.shape[1]
    public_boards, real_boards = (comb(DECK - out - seen * game.hole_cards, BOARD - out) for seen in (2, players))
    gap = net_wins[0] * real_boards - net_wins[1] * public_boards  # in whole numbers, so equal edges are equal
    turned = gap < 0
    net_wins *= 1 - 2 * turned
    return Edges(
        insured_seat=np.where(turned, other_seats, seats),
        other_seat=np.where(turned, seats, other_seats),
        public_equity=_equity(net_wins[0], public_boards),
        real_equity=_equity(net_wins[1], real_boards),
        edge=np.abs(gap) / (2 * public_boards * real_boards),
    )


def heads_up_equities(
    game: Game, hands: NDArray[np.uint8], boards: NDArray[np.uint8], gone: NDArray[np.int64]
) -> NDArray[np.float64]:
    """[spot, deck]: the equity of the first of hands[spot, 2, card], for each of an even number of decks.

    gone[spot, deck] is the set of all cards that are out of that deck, the hands and the board among them.
    """
    net_wins = np.zeros(gone.shape, np.int64)
    hands, boards = np.ascontiguousarray(hands, np.uint8), np.ascontiguousarray(boards, np.uint8)
    _compare_on_decks(class_tables(game), hands, boards, gone, _workspace(game, 2), net_wins)
    boards_by_gone = np.array([comb(DECK - count, BOARD - boards.shape[1]) for count in range(DECK + 1)])
    return _equity(net_wins, boards_by_gone[np.bitwise_count(gone)])


def _equity(net_wins: NDArray[np.int64], boards: NDArray[np.int64] | int) -> NDArray[np.float64]:
    return (boards + net_wins) / (2 * boards)


def _workspace(game: Game, players: int) -> _Workspace:
    return _Workspace(empty_profiles(game, players), (empty_deck(), empty_deck()), empty_runouts(players))


@kernel
def _compare_all_pairs(
    tables: ClassTables,
    hands: NDArray[np.uint8],
    boards: NDArray[np.uint8],
    workspace: _Workspace,
    memo: NDArray[np.int32],
    net_wins: NDArray[np.int64],
) -> None:
    """Fill net_wins[public or real, deal, pair]."""
    has_board = boards.shape[1] > 0
    is_memoized = hands.shape[2] == 2 and not has_board
    for deal in range(len(hands)):
        _prepare(tables, hands[deal], boards[deal], workspace)
        players, all_hands = hands.shape[1], 0
        for seat in range(players):
            all_hands |= card_set(hands[deal, seat])
        pair = 0
        for seat in range(players):
            for other in range(seat + 1, players):
                key = matchup_key(hands[deal, seat], hands[deal, other]) if is_memoized else 0
                is_known = is_memoized and memo[key] != UNKNOWN
                # With the real deck in both places, the pass skips every board that only the public deck could deal.
                face_up = all_hands if is_known else card_set(hands[deal, seat]) | card_set(hands[deal, other])
                public, real = _net_wins(tables, has_board, workspace, (seat, other), (face_up, all_hands))
                if is_known:
                    public = memo[key]
                elif is_memoized:
                    memo[key] = public
                net_wins[0, deal, pair], net_wins[1, deal, pair] = public, real
                pair += 1


@kernel
def _compare_on_decks(
    tables: ClassTables,
    hands: NDArray[np.uint8],
    boards: NDArray[np.uint8],
    gone: NDArray[np.int64],
    workspace: _Workspace,
    net_wins: NDArray[np.int64],
) -> None:
    for spot in range(len(hands)):
        _prepare(tables, hands[spot], boards[spot], workspace)
        for deck in range(0, gone.shape[1], 2):
            net_wins[spot, deck], net_wins[spot, deck + 1] = _net_wins(
                tables, boards.shape[1] > 0, workspace, (0, 1), (gone[spot, deck], gone[spot, deck + 1])
            )


@kernel
def _prepare(tables: ClassTables, hands: NDArray[np.uint8], board: NDArray[np.uint8], workspace: _Workspace) -> None:
    if len(board):
        list_runouts(tables, board, workspace.runouts)
    for seat in range(len(hands)):
        columns = MULTISET_COLUMNS if len(board) else CROSSED_STARTS[-1]
        fill_profile(tables, hands[seat], seat, columns, workspace.profiles)
        if len(board):
            rate_runouts(workspace.profiles, seat, workspace.runouts)


@kernel
def _net_wins(
    tables: ClassTables, has_board: bool, workspace: _Workspace, seats: tuple[int, int], gone: tuple[int, int]
) -> tuple[int, int]:
    if has_board:
        return net_wins_postflop(workspace.profiles, workspace.runouts, seats, gone)
    weigh(workspace.decks[1], gone[1])
    if gone[0] == gone[1]:  # the compiler drops the half whose result goes unused
        net_wins = net_wins_preflop(tables, workspace.profiles, seats, (workspace.decks[1], workspace.decks[1]))[1]
        return net_wins, net_wins
    weigh(workspace.decks[0], gone[0])
    return net_wins_preflop(tables, workspace.profiles, seats, workspace.decks)
