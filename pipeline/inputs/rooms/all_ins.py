"""A called all-in's rows: what each player could expect and what he got, and the offers that he had."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pipeline.inputs.rooms.events import UNIT
from pipeline.inputs.rooms.hand import BadHand, written
from pipeline.inputs.rooms.room import Terms
from pipeline.inputs.rooms.room_terms import TERMS
from pipeline.inputs.rooms.settled_hand import Cards, CashOut, Hand
from pipeline.poker.rules.cards import card_text
from pipeline.poker.rules.game import STREETS

FORMULA_TOLERANCE = 0.02  # of the currency. Rooms round each pot's price down to a cent

_CENT = 0.01
_STREET_NAMES = {size: name for name, size in STREETS.items()}

Row = dict[str, Any]


class Question(NamedTuple):
    """The equities of one pot's hands."""

    game: str
    hands: tuple[Cards, ...]
    board: Cards
    exposed: Cards  # the face-up cards of players outside the pot
    folded: Cards


# For each hand of a question: its public equity, and its real one.
Answers = Mapping[Question, Sequence[tuple[float, float]]]


class AllIn:
    """A called all-in with cards to come, of which all hands are known. Its rows lack what the hand's own row has."""

    def __init__(self, hand: Hand) -> None:
        self.hand, self._ended_at, self._terms = hand, hand.all_in_at, TERMS.get(hand.head.room) or Terms()
        self._offered_at = self._offer_streets()
        self._holes = [card_text(hole) for hole in hand.holes]
        folders = [seat for seat, hole in enumerate(hand.holes) if hole and seat not in hand.still_in]
        self._of_hand = {
            "dead": self._hands(folders),
            "dead_accounts": [hand.accounts[seat] for seat in folders],
            "all_cards": hand.has_all_cards,
        }
        chosen = [size for cash_out in hand.cash_outs.values() for size in cash_out.board_sizes]
        self._boards = {size: card_text(hand.boards[0][:size]) for size in {self._ended_at, *self._offered_at, *chosen}}
        self._worths: dict[int, dict[int, list[float]]] = {}
        self.questions = {
            (size, seats): Question(
                hand.game.name,
                tuple([hand.holes[seat] for seat in seats]),
                hand.boards[0][:size],
                self._cards([seat for seat in hand.still_in if seat not in seats]),
                self._cards(folders),
            )
            for size in self._boards
            for _, seats, _ in hand.net_pots
            if len(seats) > 1
        }

    def price(self, answers: Answers) -> None:
        """Works out each seat's expected winnings over all pots, by public and by real equity. It may raise BadHand."""
        for size in self._boards:
            self._worths[size] = worths = {seat: [0.0, 0.0] for seat in self.hand.still_in}
            for amount, seats, _ in self.hand.net_pots:
                equities = answers[self.questions[size, seats]] if len(seats) > 1 else [(1.0, 1.0)]
                for seat, (public, real) in zip(seats, equities, strict=True):
                    worths[seat][0] += amount / UNIT * public
                    worths[seat][1] += amount / UNIT * real
        if self.hand.is_unexplained:
            self._find_silent_cash_outs()

    def _find_silent_cash_outs(self) -> None:
        """Each seat must be paid what its cards win, or else the price of a cash out, to the cent."""
        hand, collected = self.hand, list(self.hand.collected or [])
        for seat, amount in enumerate(collected):
            due = self._by_cards(seat)
            if abs(amount / UNIT - due) < (_CENT * len(hand.net_pots) if due else 1 / UNIT):
                continue
            price = self._worths[self._ended_at].get(seat, [0.0])[0] * (1 - self._terms.fee(hand.game))
            if not amount or abs(amount / UNIT - price) >= _CENT:
                raise BadHand(
                    f"a payment fits no line and no formula: {hand.accounts[seat]!r} is paid {written(amount)}, where "
                    f"the cards give {due:.2f} and a cash out {price:.2f}"
                )
            hand.cash_outs[seat], collected[seat] = CashOut([self._ended_at], amount, replaces_pot=True), 0
        if not hand.cash_outs:
            raise BadHand("it does not add up: its winnings and its rake are not the pot")
        self.hand = hand._replace(collected=collected)

    def rows(self) -> Iterator[Row]:
        hand = self.hand
        for seat in hand.still_in:
            cash_out, won = hand.cash_outs.get(seat), self._won(seat)
            size = cash_out.board_sizes[-1] if cash_out else self._ended_at
            pot, (expected, real) = self._pot(seat), self._worths[size][seat]
            predicted = expected - self._rooms_fee(cash_out, expected) if cash_out else math.nan
            before_fee = expected if cash_out and not math.isnan(won) else won
            yield {
                **self._shared(seat, size),
                "street": _STREET_NAMES[size],
                "opponents": self._hands(hand.still_in, but=seat),
                "pot": pot,
                "public_equity": expected / pot,
                "real_equity": real / pot,
                "expected": expected,
                "won": won,
                "cashed_out": bool(cash_out),
                "paid": won if cash_out else 0.0,
                "implied_fee": 1 - won / expected if cash_out and expected else math.nan,
                "predicted": predicted,
                "off_formula": bool(cash_out) and round(abs(won - predicted), 6) > FORMULA_TOLERANCE,
                "fee": expected - won if cash_out else 0.0,
                "luck": before_fee - self._worths[self._ended_at][seat][0],
            }

    def offers(self) -> Iterator[Row]:
        """As in an offer log: a row for each contested pot. A seat with no account has none."""
        hand = self.hand
        for seat in hand.still_in:
            taken = hand.cash_outs[seat].board_sizes if seat in hand.cash_outs else []
            first_taken = min(taken, default=math.inf)
            declined = [size for size in self._offered_at if size < first_taken and self._is_offered(seat, size)]
            for size in declined + taken if hand.accounts[seat] else []:
                for amount, seats, _ in hand.net_pots:
                    if seat in seats and len(seats) > 1:
                        yield {
                            **self._shared(seat, size),
                            "opponents": self._hands(seats, but=seat),
                            "opponent_accounts": [hand.accounts[other] for other in seats if other != seat],
                            "exposed": self._hands([other for other in hand.still_in if other not in seats]),
                            "pot": amount / UNIT,
                            "cashed_out": size in taken,
                            "paid": self._won(seat) if size in taken[-1:] else 0.0,
                        }

    def _offer_streets(self) -> list[int]:
        """The board sizes at which the room made offers. Only in cash games, and with one board."""
        hand, terms, table = self.hand, self._terms, self.hand.head.table
        if not hand.records_cash_outs or table.is_tournament or len(hand.boards) > 1:
            return []
        if table.structure is terms.never_in or hand.pot < terms.min_big_blinds * hand.big_blind:
            return []
        sizes = [self._ended_at] if terms.offer_streets is None else terms.offer_streets
        return [size for size in sizes if size >= self._ended_at]

    def _is_offered(self, seat: int, size: int) -> bool:
        terms = self._terms
        equity = round(self._worths[size][seat][0] / self._pot(seat), 12)  # a sum over pots has the noise of floats
        if equity < terms.min_equity or (terms.needs_doubt and equity in (0, 1)):
            return False
        return not terms.needs_lead or self.hand.leaders[size][seat]

    def _rooms_fee(self, cash_out: CashOut, expected: float) -> float:
        if cash_out.fee is not None:
            return cash_out.fee / UNIT
        return expected * (self._terms.fee(self.hand.game) if cash_out.fee_rate is None else cash_out.fee_rate)

    def _pot(self, seat: int) -> float:
        return sum([amount for amount, seats, _ in self.hand.net_pots if seat in seats]) / UNIT

    def _by_cards(self, seat: int) -> float:
        return sum([amount / UNIT * shares[seat] for amount, _, shares in self.hand.net_pots])

    def _won(self, seat: int) -> float:
        """As the record states it, or else as the cards decide. NaN if the payment of his cash out is not recorded."""
        if (collected := self.hand.collected) is None:
            return self._by_cards(seat)
        if not (cash_out := self.hand.cash_outs.get(seat)):
            return collected[seat] / UNIT
        # Some exports settle nothing, or take back the whole win.
        is_unrecorded = not cash_out.replaces_pot and cash_out.amount in (0, -collected[seat])
        return math.nan if is_unrecorded else (collected[seat] + cash_out.amount) / UNIT

    def _cards(self, seats: Iterable[int]) -> Cards:
        return tuple([card for seat in seats for card in self.hand.holes[seat]])

    def _hands(self, seats: Iterable[int], but: int | None = None) -> str:
        return " ".join([self._holes[seat] for seat in seats if seat != but])

    def _shared(self, seat: int, size: int) -> Row:
        account = self.hand.accounts[seat]
        return {**self._of_hand, "account": account, "hole": self._holes[seat], "board": self._boards[size]}
