"""Spots and their pots, priced as the table sees them and as they really are.

A side pot is a spot of its own: that of the hands which contest it, with the others face up.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pipeline.poker.equity.spots import Prices, price_spots
from pipeline.poker.rules.card_sets import card_sets
from pipeline.poker.rules.cards import CARDS
from pipeline.poker.rules.catalog import GAME_LIST
from pipeline.poker.rules.game import Game

if TYPE_CHECKING:
    import pyarrow as pa

Places = NDArray[np.intp]


class SpotPrices(NamedTuple):
    """Each by [spot] or [spot, seat]."""

    public: Prices  # with the dead cards still in the deck
    real: Prices


class Spots(NamedTuple):
    """Of one game, number of players and size of board."""

    game: Game
    hands: NDArray[np.uint8]  # [spot, seat, card]
    boards: NDArray[np.uint8]  # [spot, card]
    exposed: NDArray[np.int64]  # card sets: face up, but in none of these hands
    dead: NDArray[np.int64]  # card sets: folded unseen

    def at(self, places: Places) -> "Spots":
        return Spots(self.game, self.hands[places], self.boards[places], self.exposed[places], self.dead[places])

    def pot_of(self, seats: ArrayLike) -> "Spots":
        """The pot that some seats contest: the same ones in all spots, or seats[spot, place]."""
        hands = self.hands[np.arange(len(self.hands))[:, None], np.asarray(seats)]
        return self._replace(hands=hands, exposed=self.exposed | card_sets(self.hands) ^ card_sets(hands))

    def unseen(self) -> NDArray[np.int64]:
        """Card sets: all that is not face up, and so the dead cards too."""
        return self.game.deck ^ card_sets(self.hands) ^ card_sets(self.boards) ^ self.exposed

    def prices(self) -> SpotPrices:
        decks = [self.exposed, self.exposed | self.dead] if self.dead.any() else [self.exposed]
        by_deck = price_spots(self.game, self.hands, self.boards, np.column_stack(decks))
        return SpotPrices._make(Prices._make(values[:, deck] for values in by_deck) for deck in (0, -1))

    def first_equities(self, folded: NDArray[np.int64]) -> NDArray[np.float64]:
        """[spot, deck]: the first hand's equity, were the card set folded[spot, deck] dead in place of `dead`."""
        return price_spots(self.game, self.hands, self.boards, self.exposed[:, None] | folded, seats=1).equity[..., 0]


def spots_alike(
    games: NDArray[np.integer],
    hands: "pa.ListArray",
    boards: "pa.ListArray",
    exposed: NDArray[np.int64],
    dead: NDArray[np.int64],
) -> Iterator[tuple[Places, Spots]]:
    """Any mix of spots in batches, with their rows. `games` are places in the catalog; `hands` joins all seats'."""
    held, out = (np.diff(lists.offsets.to_numpy()) for lists in (hands, boards))
    for (number, cards, board_cards), rows in rows_alike(games, held, out):
        game = GAME_LIST[number]
        by_seat = _cards(hands, rows, cards).reshape(len(rows), -1, game.hole_cards)
        yield rows, Spots(game, by_seat, _cards(boards, rows, board_cards), exposed[rows], dead[rows])


def rows_alike(*keys: NDArray[np.integer]) -> Iterator[tuple[tuple[int, ...], Places]]:
    """Each combination of some games' numbers or counts of cards, with the rows that have it."""
    sizes = (CARDS + 1,) * len(keys)
    shapes = np.ravel_multi_index(keys, sizes)
    for shape in np.flatnonzero(np.bincount(shapes)):
        yield tuple(map(int, np.unravel_index(shape, sizes))), np.flatnonzero(shapes == shape)


def mean_of_pots(
    by_pot: NDArray[np.float64], owners: NDArray[np.integer], sizes: NDArray[np.float64]
) -> NDArray[np.float64]:
    """By owner, with each of its pots weighing by its size. owners[pot] count from 0, and leave none out."""
    totals = np.bincount(owners, sizes)
    weights = sizes / totals[owners]
    if np.array_equal(owners, np.arange(len(owners))) and (weights == 1).all():
        return by_pot
    means = np.zeros((len(totals), *by_pot.shape[1:]))
    np.add.at(means, owners, (by_pot.T * weights).T)
    return means


def _cards(lists: "pa.ListArray", rows: Places, count: int) -> NDArray[np.uint8]:
    return lists.take(rows).flatten().to_numpy().reshape(len(rows), count)
