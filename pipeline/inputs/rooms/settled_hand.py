"""Single hands of a settled batch, in Python's own types. Only all-ins need that. Amounts are still in millionths."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pipeline.inputs.rooms.cash_outs import UNSTATED, CashOuts
from pipeline.inputs.rooms.events import UNIT, Ints, Says
from pipeline.inputs.rooms.hand import Batch, Head
from pipeline.inputs.rooms.replay import Play, hole_cards_of
from pipeline.inputs.rooms.room_terms import TERMS
from pipeline.inputs.rooms.settlement import Settlement
from pipeline.inputs.rooms.showdown import seat_strengths, show_down
from pipeline.poker.rules.catalog import GAME_LIST
from pipeline.poker.rules.game import BOARD, STREETS, Game

Cards = tuple[int, ...]

_POSITION = re.compile(r"(?:Small Blind|Big Blind|Dealer|UTG(?:\+\d)?)")


class NetPot(NamedTuple):
    amount: float  # after rake
    seats: tuple[int, ...]  # those who can win it
    shares: list[float]  # by seat, as the cards decide


class CashOut(NamedTuple):
    board_sizes: list[int]  # at each offer that he took
    amount: int  # on top of what he collected from the pot. Below 0 if he paid some back
    replaces_pot: bool
    fee: int | None = None  # if the room prints it
    fee_rate: float | None = None  # likewise


class Hand(NamedTuple):
    head: Head
    game: Game
    big_blind: int
    accounts: list[str]  # by seat; "" where the record does not tell
    holes: list[Cards]  # as far as they are known
    has_all_cards: bool  # every seat's, as they were dealt: a room's record, not a player's
    still_in: list[int]
    boards: list[Cards]  # several if the rest was run more than once
    all_in_at: int  # board cards that were out when the all-in ended the betting
    leaders: dict[int, list[bool]]  # by board size, then seat. Only if the room's terms ask
    pot: int  # before rake
    net_pots: list[NetPot]
    collected: list[int] | None  # by seat, from the pots; None if the record does not say
    records_cash_outs: bool
    cash_outs: dict[int, CashOut]
    is_unexplained: bool  # as in Settlement


def single_hands(batch: Batch, play: Play, settled: Settlement, hands: Ints) -> Iterator[Hand]:
    pots, still_in = settled.pots, play.betting.still_in[hands]
    has_all_cards = (play.holes.were_dealt_face_up == play.dealt_in)[hands].all(axis=1)
    listed, prizes = _listed(batch, hands, Says.NET_POT), _listed(batch, hands, Says.COLLECTS, Says.SAID_COLLECTS)
    cash_outs, leaders = _cash_outs(settled.cash_outs, play, hands), _leaders(batch, play, settled, hands)
    of_play = play.big_blind, play.boards.cards, play.boards.sizes, play.betting.all_in_at
    of_result = settled.games, settled.stated_pot, settled.rake, settled.has_result, settled.collected
    rows = zip(
        hands.tolist(),
        hole_cards_of(play.holes, hands),
        zip(has_all_cards.tolist(), still_in.tolist(), strict=True),
        zip(*(column[hands].tolist() for column in of_play), strict=True),
        zip(*(column[hands].tolist() for column in of_result), strict=True),
        zip(*(column[hands].tolist() for column in (*pots, settled.uncalled)), strict=True),
        show_down(play, pots, hands, settled.games[hands]).shares.tolist(),
        strict=True,
    )
    for hand, holes, (all_cards, is_in), played, result, (amounts, seats, uncalled), shares in rows:
        (big_blind, cards, sizes, all_in_at), (game, pot, rake, has_result, collected) = played, result
        accounts, own = _accounts(batch.accounts(hand)), [place for place, amount in enumerate(amounts) if amount]
        paid = _without_uncalled(prizes[hand], uncalled)
        nets = _after_rake([amounts[place] for place in own], rake, [amount for _, amount in listed[hand]], paid)
        yield Hand(
            batch.heads[hand],
            GAME_LIST[game],
            big_blind,
            accounts,
            holes[: len(accounts)],
            all_cards,
            list(_marked(is_in)),
            [tuple(run[:size]) for run, size in zip(cards, sizes, strict=True) if size] or [()],
            all_in_at,
            leaders[hand],
            pot,
            [NetPot(net, _marked(seats[at]), shares[at][: len(accounts)]) for net, at in zip(nets, own, strict=True)],
            collected[: len(accounts)] if has_result else None,
            batch.habits.records_cash_outs,
            cash_outs[hand],
            bool(settled.is_unexplained[hand]),
        )


def _marked(marks: list[bool]) -> tuple[int, ...]:
    return tuple([seat for seat, mark in enumerate(marks) if mark])


def _accounts(names: list[str]) -> list[str]:
    """Positions are no accounts, also where a converter has written them down as the names of another format."""
    if "Big Blind" not in names and "Small Blind" not in names and "Dealer" not in names:
        return names
    accounts = ["" if _POSITION.fullmatch(name) else "Hero" if name.endswith(" [ME]") else name for name in names]
    return accounts if sum(map(bool, accounts)) <= 1 else names


def _listed(batch: Batch, hands: Ints, *kinds: Says) -> dict[int, list[tuple[int, int]]]:
    """By hand, the seat and amount of each such event."""
    places, listed = batch.places(*kinds), defaultdict(list)
    events = batch.events.at(places[np.isin(batch.events.hand[places], hands)])
    for hand, seat, amount in zip(events.hand.tolist(), events.seat.tolist(), events.amount.tolist(), strict=True):
        listed[hand].append((seat, amount))
    return listed


def _cash_outs(stated: CashOuts, play: Play, hands: Ints) -> dict[int, dict[int, CashOut]]:
    found = defaultdict[int, dict[int, CashOut]](dict)
    for row, seat in np.argwhere(stated.is_taken[hands]).tolist():
        hand = int(hands[row])
        _, replaces_pot, bits, amount, fee, percent = (column[hand, seat].item() for column in stated)
        sizes = [size for size in range(BOARD) if bits >> size & 1] or [int(play.betting.all_in_at[hand])]
        rate = None if percent == UNSTATED else percent / (100 * UNIT)
        found[hand][seat] = CashOut(sizes, amount, replaces_pot, None if fee == UNSTATED else fee, rate)
    return found


def _leaders(batch: Batch, play: Play, settled: Settlement, hands: Ints) -> dict[int, dict[int, list[bool]]]:
    rooms = {room for room, terms in TERMS.items() if terms.needs_lead}
    found = defaultdict[int, dict[int, list[bool]]](dict)
    if len(hands := hands[[batch.heads[hand].room in rooms for hand in hands.tolist()]]):
        for size in (STREETS["flop"], STREETS["turn"]):
            high = seat_strengths(play, hands, settled.games[hands], 0, size)[0]
            for hand, leads in zip(hands.tolist(), (high == high.max(axis=1, keepdims=True)).tolist(), strict=True):
                found[hand][size] = leads
    return found


def _without_uncalled(prizes: list[tuple[int, int]], uncalled: list[int]) -> list[int]:
    """An uncalled bet is a prize of its own, or else part of its owner's first."""
    amounts = [amount for _, amount in prizes]
    if back := max(uncalled):
        own = [place for place, (seat, _) in enumerate(prizes) if uncalled[seat]]
        for place in [place for place in own if amounts[place] == back][:1] or own[:1]:
            amounts[place] -= back
    return list(filter(None, amounts))


def _after_rake(pots: list[int], rake: int, listed: list[int], prizes: list[int]) -> list[float]:
    """As the record lists the pots or pays them out. Failing both, each bears its share of the rake."""
    pot = sum(pots)
    if len(listed) == len(pots) and all(listed) and sum(listed) == pot - rake:
        return list(listed)
    for amounts in (prizes, prizes[::-1]):
        if len(amounts) == len(pots) and sum(amounts) == pot - rake and all(map(int.__le__, amounts, pots)):
            return list(amounts)
    return [each * (pot - rake) / pot for each in pots]
