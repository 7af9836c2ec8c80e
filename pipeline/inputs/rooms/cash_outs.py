"""The cash outs that a batch's records state, held against the play and the summary."""

from typing import NamedTuple

import numpy as np

from pipeline.inputs.rooms.events import Ints, Marks, Says
from pipeline.inputs.rooms.hand import Batch
from pipeline.inputs.rooms.replay import Play
from pipeline.poker.rules.game import BOARD

UNSTATED = -1


class CashOuts(NamedTuple):
    """[hand, seat]"""

    is_taken: Marks
    replaces_pot: Marks  # the room keeps whatever his hand wins
    board_sizes: Ints  # bits: at each offer that he took. 0 if it was made where the betting ended
    amount: Ints  # on top of what he collected from the pot. Below 0 if he paid some back
    fee: Ints  # or UNSTATED
    percent: Ints  # of the fee, or UNSTATED


def read_cash_outs(batch: Batch, play: Play, uncalled: Ints, net_pot: Ints) -> CashOuts:
    def said_once(kind: Says) -> Ints:
        """A line may come again, once for each pot."""
        places = batch.places(kind)
        amount, count = batch.by_seat(np.maximum, places, batch.events.amount[places]), batch.seat_count(kind)
        batch.refuse(amount * count != batch.seat_total(kind), "{name} is paid twice for one cash out")
        return np.where(count > 0, amount, UNSTATED)

    cash, fee, percent = map(said_once, (Says.CASHES, Says.CASH_FEE, Says.CASH_PERCENT))
    replaces_pot, choices = cash != UNSTATED, batch.places(Says.CHOOSES)
    sizes = batch.by_seat(np.bitwise_or, choices, 1 << play.boards.out[choices])
    batch.refuse(
        batch.seat_has(Says.RECEIVES, Says.PAYS_BACK) & (sizes == 0), "{name} settles a cash out that he never chose"
    )
    batch.refuse((percent != UNSTATED) & (sizes > 0) & ~replaces_pot, "{name} cashes out, and no line says for what")
    cash_outs = CashOuts(
        replaces_pot | (sizes > 0),
        replaces_pot,
        np.where(replaces_pot, sizes & ~(1 << BOARD), sizes),  # a line after the river does not tell when
        cash.clip(0) + batch.seat_total(Says.RECEIVES) - batch.seat_total(Says.PAYS_BACK),
        fee,
        percent,
    )
    _check_summary(batch, cash_outs, uncalled, net_pot)
    _check_play(batch, play, cash_outs)
    return cash_outs


def _check_summary(batch: Batch, cash_outs: CashOuts, uncalled: Ints, net_pot: Ints) -> None:
    """A pot that a cash out replaces may not be paid, so the usual sum proves less. The summary makes up for it."""
    is_taken, replaces_pot, amount = cash_outs.is_taken, cash_outs.replaces_pot, cash_outs.amount
    is_settled = batch.seat_has(Says.SAID_RECEIVED, Says.SAID_PAID_BACK)
    settled = batch.seat_total(Says.SAID_RECEIVED) - batch.seat_total(Says.SAID_PAID_BACK)
    has_total, beyond = batch.seat_has(Says.SAID_CASHED_IN_ALL), batch.seat_total(Says.SAID_CASHED_IN_ALL) - amount
    differs = (is_settled & (settled != amount)) | (has_total & (beyond != 0) & (beyond != uncalled))
    differs |= replaces_pot & batch.seat_has(Says.SAID_COLLECTS)
    differs |= ~is_taken & (is_settled | has_total | batch.seat_has(Says.SAID_CASHED))
    won, has_results = batch.seat_total(Says.SAID_WON), batch.has(Says.RESULT)
    repeats = replaces_pot.any(axis=1) & has_results & batch.habits.repeats_winnings
    differs |= repeats[:, None] & ~is_taken & batch.seat_has(Says.RESULT) & (won != batch.seat_total(Says.COLLECTS))
    batch.refuse(differs, "its summary gives {name} another result than its play")
    # PokerStars pays no pot to a winner who cashed out, but says what he would have won.
    is_told = repeats & (~is_taken | replaces_pot & batch.seat_has(Says.SAID_UNPAID)).all(axis=1)
    other_sum = "it does not add up: the winnings in its summary and the rake are not the pot"
    batch.refuse(is_told & (won.sum(axis=1) != net_pot), other_sum)


def _check_play(batch: Batch, play: Play, cash_outs: CashOuts) -> None:
    earliest, still_in = play.betting.all_in_at[:, None], play.betting.still_in
    allowed_sizes = (1 << BOARD) - (1 << earliest.clip(0))
    could = (earliest >= 0) & still_in & (cash_outs.board_sizes & ~allowed_sizes == 0)
    batch.refuse(cash_outs.is_taken & ~could, "{name} cashes out, but is in no all-in with cards to come")
    has_hidden = ~play.is_all_shown()[:, None]
    batch.refuse(cash_outs.is_taken & has_hidden, "{name} cashes out, but not all hands are shown")
