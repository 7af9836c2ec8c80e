"""Each hand's pots and winnings, rebuilt from its bets and held against what its record states."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from pipeline.inputs.rooms.cash_outs import CashOuts, read_cash_outs
from pipeline.inputs.rooms.events import Ints, Marks, Says
from pipeline.inputs.rooms.hand import Batch, Uncalled, of_hands
from pipeline.inputs.rooms.replay import GAME_NUMBERS, Play
from pipeline.inputs.rooms.room_terms import TERMS
from pipeline.inputs.rooms.showdown import Pots, limits, show_down
from pipeline.poker.rules.catalog import SHORT_DECK, SHORT_DECK_TRIPS

_NOBODYS = 2**62  # a level that no stake reaches
_SLACK = 1 + 1e-9  # for the noise of floats
_LOSER_IS_PAID = "a pot is paid to the losing hand: the cards "


class Settlement(NamedTuple):
    """By hand, unless it says otherwise."""

    games: Ints  # with the rules that its pots were paid by
    stated_pot: Ints  # before rake: as its record has it, or else as the bets make it
    pots: Pots
    uncalled: Ints  # [hand, seat]: what no line returned, and the winnings as written include
    rake: Ints
    has_result: Marks
    collected: Ints  # [hand, seat], from the pots
    is_unexplained: Marks  # its payments are not those of the cards, but silent cash outs may explain them
    cash_outs: CashOuts


class _Stated(NamedTuple):
    """By hand."""

    has_pot: Marks
    pot: Ints
    has_rake: Marks
    rake: Ints
    has_net_pots: Marks
    net_pots: Ints  # their sum
    gifts: Ints


# Hands or seats that fail it, the cause, and the amounts in that.
_Check = tuple[Marks, str, tuple[Ints, ...]]


def settle(batch: Batch, play: Play) -> Settlement:
    stated = _stated(batch, play)
    pots, uncalled = _pots(batch, play, stated.gifts)
    pot = pots.amounts.sum(axis=1)
    is_other_pot = stated.has_pot & (stated.pot != pot) & (stated.pot != pot + uncalled.sum(axis=1))
    other_pot = "it does not add up: the bets make a pot of {}, and it states {}"
    batch.refuse((pot == 0) | is_other_pot, other_pot, pot, stated.pot)
    _check_unstated_pots(batch, play, ~stated.has_pot, uncalled)
    cash_outs = read_cash_outs(batch, play, uncalled, stated.pot - stated.rake)

    has_stacks = batch.has(Says.FINAL_STACK)
    has_result = has_stacks | stated.has_pot | batch.has(Says.COLLECTS) | (not batch.habits.may_lack_result)
    written = batch.seat_total(Says.COLLECTS, Says.SAID_COLLECTS) + uncalled * batch.seat_has(Says.SAID_CASHED_IN_ALL)
    written = np.where(has_stacks[:, None], batch.seat_total(Says.FINAL_STACK) - play.betting.behind, written)
    first, has_second = _readings(batch, stated, pot, written, uncalled, has_stacks)

    settled = Settlement(
        play.games.copy(),
        np.where(batch.has(Says.POT), stated.pot + batch.total(Says.SPLASH), pot),
        pots,
        np.zeros_like(uncalled),
        np.where(stated.has_rake, stated.rake, 0),
        has_result,
        written.copy("F"),
        np.zeros(batch.size, bool),
        cash_outs,
    )
    # No record says whether trips beat a straight. Only the winner of a pot can tell.
    is_short_deck = play.games == GAME_NUMBERS[SHORT_DECK.name]
    is_open, first_checks = has_result & batch.is_sound(), list[_Check]()
    for is_other_rule, is_second in product((False, True), repeat=2):
        is_tried = is_open & (is_short_deck | (not is_other_rule)) & (has_second | (not is_second))
        if not is_tried.any():
            continue
        games = np.where(is_other_rule, GAME_NUMBERS[SHORT_DECK_TRIPS.name], play.games)
        included = uncalled * (first != is_second)[:, None]
        collected = written - included
        rake = np.where(stated.has_rake, stated.rake, pot - collected.sum(axis=1))
        checks = [
            *_sum_checks(batch, play, stated, pots, rake, collected, cash_outs),
            *_card_checks(play, stated, pots, rake, collected, cash_outs, games, is_tried),
        ]
        fits = is_tried & ~np.any([marks.reshape(batch.size, -1).any(axis=1) for marks, _, _ in checks], axis=0)
        settled.games[fits], settled.rake[fits] = games[fits], rake[fits]
        settled.collected[fits], settled.uncalled[fits] = collected[fits], included[fits]
        is_open, first_checks = is_open & ~fits, first_checks or checks

    settled.is_unexplained[:] = _may_hide_cash_outs(batch, play, is_open & stated.has_rake & (stated.rake < pot))
    for marks, cause, amounts in first_checks:
        batch.refuse((marks.T & is_open & ~settled.is_unexplained).T, cause, *amounts)
    return settled


def _stated(batch: Batch, play: Play) -> _Stated:
    batch.refuse(batch.count(Says.POT, Says.NET_TOTAL) > 1, "its summary states its pot twice")
    has_net_pots, net_pots, rake = batch.has(Says.NET_POT), batch.total(Says.NET_POT), batch.total(Says.RAKE)
    has_pot = has_net_pots | batch.has(Says.POT, Says.NET_TOTAL)
    net = np.where(batch.has(Says.NET_TOTAL), batch.total(Says.NET_TOTAL), net_pots)
    pot = np.where(batch.has(Says.POT), batch.total(Says.POT) - batch.total(Says.SPLASH), net + rake)
    has_rake = batch.has(Says.RAKE) | (has_pot & (not batch.habits.hides_rake))
    has_rake |= play.is_tournament & (not batch.habits.may_lack_result)

    # GGPoker's total may leave out a gift, and its tax may not come out of the pot. The winnings tell.
    gifts, tax, paid = batch.total(Says.GIFT), batch.total(Says.TAX), batch.total(Says.COLLECTS)
    readings = list(product((pot, pot + gifts), (rake, rake - tax)))
    fits = [whole - kept == paid for whole, kept in readings]
    pot, rake = (np.select(fits, each, each[0]) for each in zip(*readings, strict=True))
    return _Stated(has_pot, pot, has_rake, rake, has_net_pots, net_pots, gifts)


def _pots(batch: Batch, play: Play, gifts: Ints) -> tuple[Pots, Ints]:
    """The pots, and by seat the uncalled excess. It is `build_pots` for many hands, with their dead money.

    That goes to the main pot. So do antes, unless all pay the same and someone could not.
    """
    antes, still_in = play.betting.antes, play.betting.still_in
    is_short = play.dealt_in & (antes < antes.max(axis=1, keepdims=True))
    is_trimmed = is_short.any(axis=1) & (~is_short | (antes == play.stacks)).all(axis=1)
    is_trimmed &= np.array([head.trims_antes for head in batch.heads])
    put_in = play.betting.live + antes * is_trimmed[:, None]
    dead = play.betting.dead_posts.sum(axis=1) + gifts + antes.sum(axis=1) * ~is_trimmed
    batch.refuse((put_in < 0).any(axis=1), "it does not add up: more is returned than was bet")

    staked = np.minimum(put_in, np.sort(put_in)[:, -2, None])
    levels = np.sort(np.where(still_in, staked, _NOBODYS))
    levels[:, 1:][levels[:, 1:] == levels[:, :-1]] = _NOBODYS
    levels = np.sort(levels)
    levels = np.asfortranarray(levels[:, : max(np.count_nonzero((levels < _NOBODYS).any(axis=0)), 1)])
    # What folded seats put in beyond every seat that is still in goes to the last pot.
    tops = np.where(levels < np.where(still_in, staked, 0).max(axis=1, keepdims=True), levels, _NOBODYS)
    amounts = np.diff(np.minimum(staked[:, None], tops[..., None], order="F").sum(axis=2), prepend=0)
    amounts[:, 0] += dead
    seats = still_in[:, None] & (staked[:, None] >= levels[..., None]) & (amounts > 0)[..., None]
    return Pots(np.asfortranarray(amounts), np.asfortranarray(seats)), put_in - staked


def _check_unstated_pots(batch: Batch, play: Play, lacks_pot: Marks, uncalled: Ints) -> None:
    """With no pot to hold the bets against, a line too many would pass for rake."""
    if not lacks_pot.any():
        return
    for kind in (Says.ANTE, Says.SMALL_BLIND, Says.BIG_BLIND, Says.BOTH_BLINDS, Says.LATE_BLINDS):
        batch.refuse(lacks_pot[:, None] & (batch.seat_count(kind) > 1), "{name} posts twice")
    live = play.betting.live
    is_wrong = batch.seat_has(Says.TAKE_BACK) & ((uncalled > 0) | (live < live.max(axis=1, keepdims=True)))
    batch.refuse(lacks_pot[:, None] & is_wrong, "it does not add up: {name} gets back more or less than was uncalled")


def _readings(
    batch: Batch, stated: _Stated, pot: Ints, written: Ints, uncalled: Ints, has_stacks: Marks
) -> tuple[Marks, Marks]:
    """Whether the likelier reading is that winnings include the uncalled bet, and whether the other may be tried."""
    habit = np.array([head.uncalled for head in batch.heads])
    exceeds = np.where(stated.has_pot, stated.pot, written.sum(axis=1)) > pot
    # A bet under the rake does not show in the sum, but it may in the cards, or in a split that it makes uneven.
    left = ((written - uncalled) * (uncalled > 0)).sum(axis=1, keepdims=True)
    evens_a_split = ~stated.has_pot & ((left > 0) & (written == left)).any(axis=1)
    by_sums = habit == Uncalled.AS_SUMS_TELL
    first = np.where(by_sums, has_stacks | exceeds | evens_a_split, habit != Uncalled.LEFT_OUT)
    is_in_doubt = np.where(by_sums, ~(has_stacks | exceeds | stated.has_pot), habit == Uncalled.LIKELY_INCLUDED)
    return first, is_in_doubt & uncalled.any(axis=1)


def _sum_checks(
    batch: Batch, play: Play, stated: _Stated, pots: Pots, rake: Ints, collected: Ints, cash_outs: CashOuts
) -> Iterator[_Check]:
    pot, paid = pots.amounts.sum(axis=1), collected.sum(axis=1)
    net = pot - rake
    is_withheld = (paid < net) & cash_outs.replaces_pot.any(axis=1)
    # Where the rake is only what is missing, no room takes half. Of a larger pot, these rooms take far less.
    is_usual = batch.habits.may_lack_result | (rake <= np.maximum(pot // 5, play.big_blind))
    is_plausible = stated.has_rake | ((rake < paid) & is_usual)
    adds_up = ((paid == net) | is_withheld) & (net > 0) & (net <= pot) & is_plausible
    yield ~adds_up, "it does not add up: {} is won from a pot of {}, with a rake of {}", (paid, pot, stated.rake)
    is_other_sum = stated.has_net_pots & (stated.net_pots != stated.pot - rake)
    yield is_other_sum, "it does not add up: its main and side pots are not {} in all", (net,)
    within_reach = (pots.amounts[..., None] * pots.seats).sum(axis=1)
    yield (collected < 0) | (collected > within_reach), "it does not add up: {name} cannot win {}", (collected,)


def _card_checks(
    play: Play, stated: _Stated, pots: Pots, rake: Ints, paid: Ints, cash_outs: CashOuts, games: Ints, is_tried: Marks
) -> Iterator[_Check]:
    """Each seat is paid what its cards win. A hidden hand may be any, and the rake may fall on any one winner."""
    hands = np.flatnonzero(is_tried & (play.betting.still_in.sum(axis=1) > 1))
    least, most, wins_alone = limits(play, pots, hands, show_down(play, pots, hands, games[hands]), stated.gifts)
    is_overpaid, is_underpaid = np.zeros_like(paid, bool), np.zeros_like(paid, bool)
    won = of_hands(paid, hands)
    is_overpaid[hands] = won > most * _SLACK
    is_underpaid[hands] = (least > (won + rake[hands, None]) * _SLACK) | (wins_alone & (won == 0))
    yield is_overpaid, _LOSER_IS_PAID + "do not give {name} {}", (paid,)
    yield is_underpaid & ~cash_outs.replaces_pot, _LOSER_IS_PAID + "give {name} more than {}", (paid,)


def _may_hide_cash_outs(batch: Batch, play: Play, among: Marks) -> Marks:
    has_one_board = np.count_nonzero(play.boards.sizes, axis=1) == 1
    marks = among & play.is_all_shown() & has_one_board & (play.betting.all_in_at >= 0) & ~play.is_tournament
    for hand in np.flatnonzero(marks).tolist():
        terms = TERMS.get(batch.heads[hand].room)
        marks[hand] = bool(terms and terms.may_be_silent and batch.habits.records_cash_outs)
    return marks & ~batch.has(Says.CASHES)
