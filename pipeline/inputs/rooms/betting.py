"""The kernel that plays each hand's moves through: who put in what, who is left, and where the betting ended."""

from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from pipeline.inputs.rooms.events import Events, Ints, Marks, Says
from pipeline.native.jit import inlined, kernel
from pipeline.poker.rules.game import BOARD

NO_ALL_IN = -1
_FLOP = 3


class Fault(IntEnum):
    NONE = 0
    BET = auto()
    UNANSWERED = auto()
    SILENT_RIVER = auto()
    STREET = auto()
    CHECK = auto()
    BLIND = auto()


CAUSES = {
    Fault.BET: "{name} makes a bet that he cannot make",
    Fault.UNANSWERED: "it is cut off or lacks an action: a bet is neither called nor folded to",
    Fault.SILENT_RIVER: "it is cut off or lacks an action: a player does not act on the river",
    Fault.STREET: "a street is missing, or an action is there twice",
    Fault.CHECK: "{name} checks against a bet: the record lacks his post or his call",
    Fault.BLIND: "it lacks an action: nobody posts the big blind",
}


class Setting(NamedTuple):
    """By hand."""

    starts: Ints  # its first event. One more is the end of the last
    seats: Ints
    big_blind: Ints
    has_antes: Marks
    board_size: Ints
    has_streets: Marks


class Betting(NamedTuple):
    live: Ints  # [hand, seat]: blinds and bets, less what the record says was returned
    antes: Ints
    dead_posts: Ints
    behind: Ints  # what is left of each stack
    still_in: Marks
    all_in_at: Ints  # by hand: board cards that were out when a called all-in ended the betting, if more were to come
    chip: Ints  # by hand: the least amount before the flop. No chip is larger
    fault: Ints  # by hand
    last_mover: Ints  # by hand


class _Round(NamedTuple):
    """By seat, for the hand that is being played."""

    bets: Ints
    has_acted: Marks
    is_all_in: Marks
    blinds: Ints  # only the seats of the small and the big one, or -1


def play_through(
    events: Events, out: Ints, setting: Setting, stacks: Ints, playing: Marks, counts_rounds: bool
) -> Betting:
    """`out` has the number of board cards at each event."""
    size, width = stacks.shape
    paid, by_hand = np.zeros((3, size, width), np.int64), np.zeros((3, size), np.int64)
    betting = Betting(*paid, stacks.copy(), playing.copy(), np.full(size, NO_ALL_IN), *by_hand)  # type: ignore[call-arg]
    marks = np.zeros((2, width), bool)
    now = _Round(np.zeros(width, np.int64), marks[0], marks[1], np.zeros(2, np.int64))
    play_hands(events, out, setting, counts_rounds, betting, now)
    return betting


@kernel
def play_hands(events: Events, out: Ints, setting: Setting, counts_rounds: bool, betting: Betting, now: _Round) -> None:
    for hand in range(len(betting.fault)):
        for seat in range(len(now.bets)):
            now.bets[seat], now.has_acted[seat], now.is_all_in[seat] = 0, False, False
        now.blinds[0] = now.blinds[1] = -1
        betting.fault[hand] = _play(events, out, setting, counts_rounds, betting, now, hand).value
        if _count(betting.still_in[hand]) < 2:
            betting.all_in_at[hand] = NO_ALL_IN


@inlined
def _play(
    events: Events, out: Ints, setting: Setting, counts_rounds: bool, betting: Betting, now: _Round, hand: int
) -> Fault:
    still_in, size, is_dealt = betting.still_in[hand], 0, False  # `size` is that of the board in this round
    for event in range(setting.starts[hand], setting.starts[hand + 1]):
        kind, seat, amount, reached = events.kind[event], events.seat[event], events.amount[event], out[event]
        if counts_rounds and Says.BET <= kind <= Says.CHECK and reached <= size and _is_over(now, still_in):
            reached = _next_size(size)
            if setting.has_streets[hand] or reached > setting.board_size[hand]:
                return Fault.STREET
        while _next_size(size) <= reached:
            fault, size = _close_round(betting, now, hand, size), _next_size(size)
            if fault != Fault.NONE:
                return fault

        if kind <= Says.TAKE_BACK:
            betting.last_mover[hand] = seat
            now.has_acted[seat] |= is_dealt
            if size == 0 and amount > 0 and not 0 < betting.chip[hand] < amount:
                betting.chip[hand] = amount
            move = kind if is_dealt else _forced_move(setting, betting, now, hand, seat, kind)
            if move == Says.FOLD:
                still_in[seat] &= _count(still_in) < 2  # a winner who then leaves may be written down as folding
            elif move == Says.CHECK:
                if counts_rounds and now.bets[seat] < _highest(now) and not now.is_all_in[seat]:
                    return Fault.CHECK
            elif not _pay(betting, now, hand, seat, move, amount, setting.big_blind[hand]):
                return Fault.BET
        elif kind == Says.DEAL:
            is_dealt, small = True, now.blinds[0]
            if counts_rounds and small >= 0 and now.bets.sum() == now.bets[small] and not now.is_all_in.any():
                return Fault.BLIND
        elif kind == Says.BETS_NO_MORE:
            now.is_all_in[seat] = True
        elif (
            kind == Says.BET_IS
            and amount != now.bets[seat]
            and amount != now.bets[seat] + betting.dead_posts[hand, seat]
        ):
            return Fault.BET

    fault = Fault.NONE
    while size <= setting.board_size[hand] and fault == Fault.NONE:
        fault, size = _close_round(betting, now, hand, size), _next_size(size)
    return fault


@inlined
def _forced_move(setting: Setting, betting: Betting, now: _Round, hand: int, seat: int, kind: int) -> int:
    """What a move before the deal really is. Notes who posts the two blinds."""
    small, big = now.blinds[0], now.blinds[1]
    if kind == Says.SMALL_BLIND:
        if small >= 0 or now.bets[seat] or (big >= 0 and big != (seat + 1) % max(setting.seats[hand], 1)):
            return Says.DEAD_POST.value
        now.blinds[0] = seat
    elif kind == Says.BIG_BLIND and big < 0:
        now.blinds[1] = seat
    elif kind == Says.ALL_IN and setting.has_antes[hand] and not betting.antes[hand, seat]:
        return Says.ANTE.value
    elif kind == Says.RAISE_TO and not _highest(now):  # with no blind yet, it is no straddle
        return Says.LATE_BLINDS.value
    return kind


@inlined
def _pay(betting: Betting, now: _Round, hand: int, seat: int, kind: int, amount: int, big_blind: int) -> bool:
    """Put a move's chips in. False if the seat cannot make it."""
    behind = betting.behind[hand, seat]
    if kind == Says.RAISE_TO:
        amount -= now.bets[seat]
    elif kind == Says.MATCH:
        amount = min(_highest(now) - now.bets[seat], behind)
    elif kind == Says.CALL and amount < behind and now.bets[seat] + amount > max(_highest(now), big_blind):
        return False
    if kind == Says.TAKE_BACK:
        amount = -amount
    elif not (0 <= amount <= behind and betting.still_in[hand, seat]) or (amount and betting.all_in_at[hand] >= 0):
        return False
    live = amount
    if kind == Says.ANTE or kind == Says.DEAD_POST or (kind == Says.LATE_BLINDS and amount <= big_blind):
        live = 0
    elif kind == Says.BOTH_BLINDS or kind == Says.LATE_BLINDS:
        live = min(amount, big_blind)
    (betting.antes if kind == Says.ANTE else betting.dead_posts)[hand, seat] += amount - live
    betting.live[hand, seat] += live
    now.bets[seat] += live
    betting.behind[hand, seat] -= amount
    now.is_all_in[seat] |= amount == behind
    return True


@inlined
def _close_round(betting: Betting, now: _Round, hand: int, size: int) -> Fault:
    still_in = betting.still_in[hand]
    if _count(still_in) > 1 and betting.all_in_at[hand] == NO_ALL_IN:
        able, short, silent = _standing(now, still_in)
        if short:
            return Fault.UNANSWERED
        if size == BOARD and able > 1 and silent:
            return Fault.SILENT_RIVER
        if size < BOARD and able < 2:
            betting.all_in_at[hand] = size
    for seat in range(len(still_in)):
        now.bets[seat], now.has_acted[seat] = 0, False
    return Fault.NONE


@inlined
def _is_over(now: _Round, still_in: Marks) -> bool:
    able, short, silent = _standing(now, still_in)
    return able > 1 and not short and not silent


@inlined
def _standing(now: _Round, still_in: Marks) -> tuple[int, int, int]:
    """How many can still bet; and of those, how many are below the highest bet, and how many have not acted."""
    able = short = silent = 0
    highest = _highest(now)
    for seat in range(len(still_in)):
        if still_in[seat] and not now.is_all_in[seat]:
            able, short, silent = able + 1, short + (now.bets[seat] < highest), silent + (not now.has_acted[seat])
    return able, short, silent


@inlined
def _next_size(size: int) -> int:
    return max(size + 1, _FLOP)


@inlined
def _highest(now: _Round) -> int:
    highest = 0
    for seat in range(len(now.bets)):
        highest = max(highest, now.bets[seat])
    return highest


@inlined
def _count(marks: Marks) -> int:
    count = 0
    for seat in range(len(marks)):
        count += marks[seat]
    return count
