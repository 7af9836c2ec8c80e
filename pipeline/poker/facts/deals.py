"""Many deals, and the view that a fact has of them. Whatever is worked out about them is kept for the next fact.

Arrays are [row, column], and broadcast. Listed deals have their boards in rows and their hands in columns, so that
neither is worked on more than once. Sampled deals have one row.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.rules.cards import SUITS
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.rules.outcomes import outcomes_of

if TYPE_CHECKING:
    from pipeline.poker.facts.rating import Boards

BEST = -1  # in place of a seat: the first of those with the best high hand

Values = NDArray[Any]  # for each deal, the number of a fact's value
Masks = NDArray[np.uint16]  # of ranks
Found = TypeVar("Found")


class Held:
    """A hand or a board of each deal."""

    def __init__(self, cards: NDArray[np.uint8]) -> None:
        self.cards = cards  # [card, row, column]

    @cached_property
    def _bits(self) -> Masks:
        return np.uint16(1) << (self.cards // SUITS).astype(np.uint16)

    @cached_property
    def by_suit(self) -> Masks:
        """[suit, row, column]"""
        suits = self.cards & SUITS - 1
        return np.array([np.bitwise_or.reduce(self._bits * (suits == suit)) for suit in range(SUITS)])

    @cached_property
    def suit_counts(self) -> NDArray[np.uint8]:
        suits = self.cards & SUITS - 1
        return np.array([(suits == suit).view(np.uint8).sum(axis=0, dtype=np.uint8) for suit in range(SUITS)])

    @cached_property
    def ranks(self) -> Masks:
        return np.bitwise_or.reduce(self._bits)

    @cached_property
    def repeated(self) -> list[Masks]:
        """The ranks that are held at least twice, three times and four times."""
        at_least = [self._bits[0] & 0] * SUITS
        for bit in self._bits:
            at_least = [held | fewer & bit for fewer, held in zip([bit, *at_least], at_least, strict=False)]
        return at_least[1:]

    @cached_property
    def in_tables(self) -> "Boards":
        from pipeline.poker.facts.rating import read_boards

        return read_boards(self.cards)


@dataclass(frozen=True)
class Deals:
    game: Game
    players: int
    boards: Sequence[NDArray[np.uint8]]  # each [card, row, column], as are the hands. Facts read the first
    hands: Sequence[NDArray[np.uint8]]
    settled: Sequence[NDArray[np.uint8]] = ()  # if they are known already: each board's outcomes[seat, ...]
    categories: Sequence[NDArray[np.uint8]] = ()  # likewise, each seat's on the river
    order: Sequence[int] = range(BOARD)  # in which the first board's cards came
    _kept: dict[Hashable, Any] = field(default_factory=dict)

    @property
    def width(self) -> int:
        """How many columns its arrays have."""
        return self.hands[0].shape[-1]

    def only(self, columns: NDArray[np.intp]) -> "Deals":
        """Some of these deals, which must be sampled ones."""
        parts = self.boards, self.hands, self.settled, self.categories
        boards, hands, settled, categories = ([each.take(columns, axis=-1) for each in part] for part in parts)
        return Deals(self.game, self.players, boards, hands, settled, categories)

    def in_order(self, order: Sequence[int]) -> "Deals":
        """With the first board's cards in another order. Streets that get the same cards are not worked out again."""
        return replace(self, order=order)

    def kept(self, key: Hashable, cards: int, find: Callable[[], Found]) -> Found:
        """Something that depends on so many board cards, in any order."""
        key = key, frozenset(self.order[:cards])
        if key not in self._kept:
            self._kept[key] = find()
        return self._kept[key]

    def outcomes(self, cards: int = BOARD, board: int = 0) -> NDArray[np.uint8]:
        """[seat, ...]: were the showdown now."""
        if self.settled and cards == BOARD:
            return self.settled[board]

        def strengths(is_low: bool) -> NDArray[np.int16]:
            by_seat = (View(self, seat, cards, board).strength(is_low) for seat in range(self.players))
            return np.array(np.broadcast_arrays(*by_seat))

        return self.kept(
            ("outcomes", board), cards, lambda: outcomes_of(strengths(False), self.game.low and strengths(True))
        )


class View(NamedTuple):
    """The deals from one seat, with some cards of a board out."""

    deals: Deals
    seat: int
    cards: int
    board_number: int = 0

    @property
    def game(self) -> Game:
        return self.deals.game

    @property
    def board(self) -> Held:
        deals, number = self.deals, self.board_number
        return deals.kept(
            ("board", number), self.cards, lambda: Held(deals.boards[number][[*deals.order[: self.cards]]])
        )

    @property
    def last_card(self) -> NDArray[np.uint8]:
        return self.deals.boards[0][self.deals.order[self.cards - 1]]

    @property
    def hand(self) -> Held:
        cards = self.cards if self.seat == BEST else 0
        return self.deals.kept(("hand", self.seat), cards, lambda: Held(self.of_seat(self.deals.hands)))

    @property
    def outcome(self) -> NDArray[np.uint8]:
        return self.of_seat(self.deals.outcomes(self.cards))

    def strength(self, is_low: bool = False) -> NDArray[np.int16]:
        key = "strength", self.seat, self.board_number, is_low
        return self.deals.kept(key, self.cards, lambda: self.strength_of(self.hand.cards, is_low))

    def strength_of(self, hands: NDArray[np.uint8], is_low: bool = False) -> NDArray[np.int16]:
        from pipeline.poker.facts.rating import street_tables, strengths

        return strengths(street_tables(self.game, self.cards, is_low), self.board.in_tables, hands)

    def of_seat(self, by_seat: Any) -> NDArray[np.uint8]:
        if self.seat != BEST:
            return by_seat[self.seat]
        chosen = self.deals.kept("best", self.cards, self._is_first_best)
        return reduce(np.bitwise_or, (values * is_chosen for values, is_chosen in zip(by_seat, chosen, strict=True)))

    def _is_first_best(self) -> list[NDArray[np.uint8]]:
        """[seat]: 0 or 1."""
        outcomes, step = self.deals.outcomes(self.cards), np.uint8(self.deals.players + 1)
        chosen, is_open = [], np.ones(outcomes.shape[1:], bool)  # NumPy is slow to combine an array with one bool
        for is_best in outcomes != (outcomes // step * step if self.game.low else 0):
            chosen.append((is_best & is_open).view(np.uint8))
            is_open = is_open & ~is_best
        return chosen
