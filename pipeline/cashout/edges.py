"""A deal's edge: of all the all-ins that its hands could make for equal stacks, the one that is most overpriced."""

from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.equity.groups import held_cards, main_pot_shares, seat_groups
from pipeline.poker.rules.game import Game

NO_SEAT = -1  # where the terms allow no all-in with an edge
_CHUNK_GROUPS = 50_000  # priced at a time, which bounds memory


class Edges(NamedTuple):
    """By deal. The insured seat is the most overpriced that cashes out, and the equities are its own."""

    insured_seat: NDArray[np.int64]
    other_seat: NDArray[np.int64]  # the most underpriced
    public_equity: NDArray[np.float64]
    real_equity: NDArray[np.float64]
    edge: NDArray[np.float64]  # public less real equity, summed over the seats that cash out
    all_in_seats: NDArray[np.int64]  # a bit for each
    cash_out_seats: NDArray[np.int64]


def chunk_deals(players: int, all_in_players: int) -> int:
    """As many deals as should be priced at a time."""
    return _CHUNK_GROUPS // comb(players, all_in_players)


def largest_edges(
    game: Game, hands: NDArray[np.uint8], boards: NDArray[np.uint8], all_in_players: int = 2, min_equity: float = 0.0
) -> Edges:
    """From hands[deal, seat, card] and boards[deal, card] of 0, 3 or 4 cards. Of equal edges, the lowest seats'."""
    step = chunk_deals(hands.shape[1], all_in_players)
    largest = [
        _largest_edges(game, hands[first : first + step], boards[first : first + step], all_in_players, min_equity)
        for first in range(0, len(hands), step)
    ]
    return Edges(*map(np.concatenate, zip(*largest, strict=True)))


def _largest_edges(
    game: Game, hands: NDArray[np.uint8], boards: NDArray[np.uint8], size: int, min_equity: float
) -> Edges:
    shares = main_pot_shares(game, hands, boards, size, held_cards(hands).sum(axis=1))
    gaps, whole = shares.gaps()
    is_offered = shares.public / shares.public_whole >= min_equity
    cashes_out = is_offered & (gaps > 0)
    # Where the folded cards change nothing, the edge is 0 and the first seat that has an offer takes it.
    is_fair = ~gaps.any(axis=0)
    for place in range(size):
        cashes_out[place] |= is_fair & is_offered[place]
        is_fair &= ~is_offered[place]
    edges = np.where(cashes_out.any(axis=0), (gaps * cashes_out).sum(axis=0), -1)

    deals, group = np.arange(len(hands)), edges.argmax(axis=1)
    seats = seat_groups(hands.shape[1], size)[group].T
    gaps, cashes_out, is_played = gaps[:, deals, group], cashes_out[:, deals, group], edges[deals, group] >= 0
    insured = np.where(cashes_out, gaps, -1).argmax(axis=0)
    other = np.where(cashes_out, 1, gaps).argmin(axis=0)
    return Edges(
        insured_seat=np.where(is_played, seats[insured, deals], NO_SEAT),
        other_seat=np.where(is_played, seats[other, deals], NO_SEAT),
        public_equity=is_played * shares.public[insured, deals, group] / shares.public_whole[:, 0],
        real_equity=is_played * shares.real[insured, deals, group] / shares.real_whole[:, 0],
        edge=is_played * edges[deals, group] / whole[:, 0],
        all_in_seats=(is_played << seats).sum(axis=0),
        cash_out_seats=(cashes_out << seats).sum(axis=0),
    )
