"""Who wins each pot by the cards, and what a record may therefore pay each seat."""

from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.inputs.rooms.events import Ints, Marks
from pipeline.inputs.rooms.hand import of_hands
from pipeline.inputs.rooms.replay import Play
from pipeline.poker.rules.card_sets import holds
from pipeline.poker.rules.cards import CARDS, RANKS, SUITS
from pipeline.poker.rules.catalog import GAME_LIST
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.rules.ranking import High, Low
from pipeline.poker.tables.multisets import multisets
from pipeline.poker.tables.strengths import high_strengths

Floats = NDArray[np.float64]
Cards = NDArray[np.integer]

# The sum of five cards' keys tells their ranks: each rank's is the least that keeps all such sums apart.
# Above those bits, it tells how many there are of each suit.
_RANK_KEYS, _SUIT_SHIFT = np.array([0, 1, 5, 22, 94, 312, 992, 2422, 5624, 12522, 19998, 43258, 79415]), 19
_KEYS = _RANK_KEYS[np.arange(CARDS) // SUITS] + (8 ** (np.arange(CARDS) % SUITS) << _SUIT_SHIFT)
_IS_FLUSH = np.isin(np.arange(8**SUITS), BOARD * 8 ** np.arange(SUITS))


class Pots(NamedTuple):
    """The main pot comes first. Those that a hand does not have are empty."""

    amounts: Ints  # [hand, pot], before rake
    seats: Marks  # [hand, pot, seat]: who can win it


class Showdown(NamedTuple):
    """[hand, pot, seat]"""

    shares: Floats  # by the known hands that did not give it up, over all boards
    is_hidden: Marks  # he did not give it up, and may hold anything


def strengths(game: Game, holes: Cards, boards: Cards) -> list[NDArray[np.int16]]:
    """Of each hand's best five cards so far, from the flop on: for the high, and for any low, where 0 is none."""
    keys = _KEYS[np.concatenate([holes.T, boards.T])]
    fives = keys[_choices(holes.shape[1], boards.shape[1], game.least_hole_cards_played)].sum(axis=0)
    ranks = fives & (1 << _SUIT_SHIFT) - 1
    high = _high_table(game.high).take(2 * ranks + _IS_FLUSH.take(fives >> _SUIT_SHIFT)).max(axis=0)
    return [high, _low_table(game.low).take(ranks).max(axis=0)] if game.low else [high]


@cache
def _choices(hole_cards: int, board_cards: int, least_played: int) -> Ints:
    """[place, choice]: five of the cards, of which the hole cards come first."""
    cards = range(hole_cards + board_cards)
    pairs = product(combinations(cards[:hole_cards], 2), combinations(cards[hole_cards:], BOARD - 2))
    fives = [own + shared for own, shared in pairs] if least_played else list(combinations(cards, BOARD))
    return np.array(fives).T.copy()


@cache
def _high_table(ranking: High) -> NDArray[np.int16]:
    """[key, whether in one suit]"""
    table, ranks = np.zeros((1 << _SUIT_SHIFT, 2), np.int16), multisets(BOARD)
    can_be_dealt = (ranks != ranks[:, :1]).any(axis=1)
    table[_RANK_KEYS[ranks[can_be_dealt]].sum(axis=1)] = np.column_stack(high_strengths(ranking)[:2])[can_be_dealt]
    return table


@cache
def _low_table(ranking: Low) -> NDArray[np.int16]:
    falling = [*range(ranking.qualifier, -1, -1), RANKS - 1]  # so the worst low comes first
    table, lows = np.zeros(1 << _SUIT_SHIFT, np.int16), _RANK_KEYS[list(combinations(falling, BOARD))].sum(axis=1)
    table[lows] = np.arange(1, len(lows) + 1)
    return table


def seat_strengths(play: Play, hands: Ints, games: Ints, run: int, board_size: int) -> Ints:
    """[half, hand, seat]: of the known hands that are still in, on so many cards of a run that was dealt to its end."""
    is_dealt = play.boards.sizes[hands, run] == BOARD
    is_rated = play.betting.still_in[hands] & play.holes.are_known[hands] & is_dealt[:, None]
    rated = np.zeros((2, *is_rated.T.shape), np.int64).swapaxes(1, 2)
    for number in np.unique(games).tolist():
        game, (rows, seats) = GAME_LIST[number], np.nonzero(is_rated & (games == number)[:, None])
        holes = np.nonzero(holds(play.holes.sets[hands[rows], seats]))[1].reshape(-1, game.hole_cards)
        for half, found in enumerate(strengths(game, holes, play.boards.cards[hands[rows], run, :board_size])):
            rated[half, rows, seats] = found
    return rated


def show_down(play: Play, pots: Pots, hands: Ints, games: Ints) -> Showdown:
    """Who wins the pots of some hands. If all in a pot muck, it stays with the last."""
    seats, mucked_at = of_hands(pots.seats, hands), of_hands(play.mucked_at, hands)[:, None]
    rivals = seats & (mucked_at == 0)
    rivals |= ~rivals.any(axis=2, keepdims=True) & seats & (mucked_at == (mucked_at * seats).max(axis=2, keepdims=True))
    known = rivals & of_hands(play.holes.are_known, hands)[:, None]
    runs = np.count_nonzero(play.boards.sizes[hands], axis=1).clip(1)[:, None, None]
    shares = np.zeros(seats.shape, order="F")
    for run in range(runs.max(initial=0)):
        high, low = (np.where(known, half[:, None], -1) for half in seat_strengths(play, hands, games, run, BOARD))
        has_low = low.max(axis=2, keepdims=True) > 0
        for strength, is_paid in ((high, run < runs), (low, has_low))[: 1 + has_low.any()]:
            wins = known & is_paid & (strength == strength.max(axis=2, keepdims=True))
            shares += wins / (runs * (1 + has_low) * wins.sum(axis=2, keepdims=True).clip(1))
    return Showdown(np.where(shares > 1 - 1e-9, 1.0, shares), rivals & ~known)


def limits(play: Play, pots: Pots, hands: Ints, showdown: Showdown, gifts: Ints) -> tuple[Floats, Floats, Marks]:
    """[hand, seat]: the least and the most that he wins before rake, and whether some pot is his alone.

    A split may be uneven by odd chips, and a gift may go to any pot.
    """
    amounts = of_hands(pots.amounts, hands)[..., None]
    parts = np.where(showdown.is_hidden, 1.0, showdown.shares)
    wins = parts > 0
    runs = np.count_nonzero(play.boards.sizes[hands], axis=1)[:, None, None]
    odd_chips = np.where(wins & (parts < 1), np.maximum(1 / np.where(wins, parts, 1) - 1, runs), 0)
    gift = gifts[hands] * (np.count_nonzero(pots.amounts[hands], axis=1) > 1)
    leeway = odd_chips * play.betting.chip[hands, None, None] + wins * gift[:, None, None]
    least = ((parts * amounts - leeway) * ~showdown.is_hidden.any(axis=2, keepdims=True)).sum(axis=1)
    return least, (parts * amounts + leeway).sum(axis=1), (wins & (wins.sum(axis=2, keepdims=True) == 1)).any(axis=1)
