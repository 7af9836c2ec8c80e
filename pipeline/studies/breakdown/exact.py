"""A breakdown over every deal. A trial is one runout of each board, which is played with all the hands at once.

The hands are listed, deal by deal. Two ranges of two-card hands are swept instead, if only seat 1's facts are read.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, permutations
from math import comb, inf, prod

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.facts import of_showdown
from pipeline.poker.facts.catalog import Column
from pipeline.poker.facts.deals import Deals
from pipeline.poker.ranges.combos import choices, combo_cards
from pipeline.poker.ranges.seating import ListedDeals, list_deals
from pipeline.poker.rules.game import BOARD, STREETS
from pipeline.studies.breakdown.question import Question
from pipeline.studies.breakdown.symmetry import Symmetry

MOST_SECONDS = 30.0  # of CPU, by the estimates here, so that every machine answers alike
_MOST_LISTED = 3_000_000
_AT_ONCE = 60_000  # deals, whose arrays then stay in the processor's cache
_RUNOUTS_AT_ONCE = 500_000

Cards = NDArray[np.uint8]
Weighted = tuple[Deals, NDArray[np.float64]]


@dataclass(frozen=True, eq=False)
class Plan:
    question: Question
    deck: int  # the card set from which boards come
    open_cards: list[int]  # to come, on each board that matters
    orders: list[tuple[int, ...]]  # of the first board's cards: all that the facts tell apart
    symmetry: Symmetry
    listed: ListedDeals | None  # None for a sweep
    seconds: float

    @property
    def runouts(self) -> list[int]:
        return [comb(self.deck.bit_count(), cards) for cards in self.open_cards]

    @property
    def trials(self) -> int:
        return prod(self.runouts)

    @property
    def deals_per_trial(self) -> int:
        """Roughly, as some clash."""
        return len(self.listed.weights) if self.listed else prod(map(len, self.question.ranges))


@lru_cache(maxsize=8)
def exact_plan(question: Question, most_seconds: float | None = None) -> Plan | None:
    """How to count every deal, or None if that is too slow. By default, one or two two-card ranges never are."""
    game, columns, known = question.game, question.columns, len(question.boards[0])
    has_showdown = question.players > 1 or any(column.fact.reads == "table" for column in columns)
    out = BOARD if has_showdown else max([known, *(column.cards for column in columns)])
    open_cards = [out - known] * (len(question.boards) if has_showdown else 1)
    reads_hand = any(column.fact.reads == "hand" for column in columns)
    is_unseen = question.ranges[0].is_random and not (reads_hand or has_showdown)
    ranges = question.ranges[is_unseen:]
    deck = game.deck & ~question.gone & ~sum(int(hands.combos[0]) for hands in ranges if len(hands) == 1)

    is_small = game.hole_pairs == len(open_cards) == 1 and len(question.ranges) == question.players <= 2
    may_sweep = is_small and question.players == 2 and not game.low and all(map(_is_swept, columns))
    if most_seconds is None:
        most_seconds = inf if may_sweep or (is_small and question.players == 1) else MOST_SECONDS
    orders = _orders(columns, known, out)
    reading = 1e-9 * len(orders) * (4 + 6 * (len(columns) + question.players * len(question.counted)))
    deal = reading + 1e-9 * question.players * len(open_cards) * (2 + 2 * game.hole_pairs * game.pot_parts)
    runouts = prod(comb(deck.bit_count(), cards) for cards in open_cards)
    most_renamings = len(Symmetry([0] * 4).renamings)
    if not may_sweep and runouts / most_renamings * deal * max(map(len, ranges), default=1) > 4 * most_seconds:
        return None  # without a look at ranges that may be huge

    symmetry = Symmetry.of(question)
    boards, listing = max(runouts / len(symmetry.renamings), 1), 5e-8 * runouts
    swept = 8e-9 * sum(map(len, ranges)) + 3 * reading * (len(ranges[0]) if reads_hand else 1) if may_sweep else inf
    affordable = min(swept, (most_seconds - listing) / boards) / deal
    may_list = max(map(len, ranges), default=1) <= _MOST_LISTED and affordable >= 1
    listed = list_deals(ranges, question.gone, min(affordable, _MOST_LISTED)) if may_list else None
    seconds = listing + boards * (deal * len(listed.weights) if listed else swept)
    is_in_reach = seconds < inf and seconds <= most_seconds
    return Plan(question, deck, open_cards, orders, symmetry, listed, seconds) if is_in_reach else None


def _is_swept(column: Column) -> bool:
    is_outcome = column.fact.read in (of_showdown.high, of_showdown.share) and column.cards == BOARD
    return column.seat == 0 and (is_outcome or column.fact.reads != "table")


def _orders(columns: list[Column], known: int, out: int) -> list[tuple[int, ...]]:
    cuts = {column.cards - before for column in columns for before in range(1 + column.is_last_card)}
    streets = list(pairwise([known, *(cut for cut in STREETS.values() if cut in cuts and known < cut < out), out]))
    orders = ((*range(known), *order) for order in permutations(range(known, out)))
    return [order for order in orders if all([*order[a:b]] == sorted(order[a:b]) for a, b in streets)]


def enumerate_deals(plan: Plan, trials: range) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The keys that occur, rising, and their weights. Exact cards are yet to be shared out among their renamings."""
    from pipeline.studies.breakdown.counter import Counter

    counter = Counter(plan.question.key_count)
    for deals, weights in _listed(plan, plan.listed, trials) if plan.listed else _swept(plan, trials):
        for order in plan.orders:
            counter.add(plan.question.keys(deals.in_order(order)), weights)
    return counter.totals()


def _boards(plan: Plan, trials: range, step: int) -> Iterator[tuple[list[Cards], NDArray[np.int64], NDArray[np.int64]]]:
    """Some rows at a time: each board's [card, row, 1], and by [row, 1] the card set of all runouts, and a weight."""
    for first in trials[::_RUNOUTS_AT_ONCE]:
        places = np.unravel_index(np.arange(first, min(first + _RUNOUTS_AT_ONCE, trials.stop)), plan.runouts)
        runouts = np.array([choices(plan.deck, size)[at] for size, at in zip(plan.open_cards, places, strict=True)])
        together = np.bitwise_or.reduce(runouts)
        weights = plan.symmetry.weights(runouts[0]) * (np.bitwise_count(together) == sum(plan.open_cards))
        rows, boards = np.flatnonzero(weights)[:, None], []
        for known, sets, size in zip(plan.question.boards, runouts, plan.open_cards, strict=False):
            out = np.array(known, np.uint8).reshape(-1, 1, 1).repeat(len(rows), axis=1)
            boards.append(np.concatenate([out, np.moveaxis(combo_cards(sets[rows], size), -1, 0)]))
        for start in range(0, len(rows), step):
            some = slice(start, start + step)
            yield [board[:, some] for board in boards], together[rows[some]], weights[rows[some]]


def _as_columns(combos: NDArray[np.int64], size: int) -> Cards:
    return np.ascontiguousarray(combo_cards(combos, size).T[:, None])


def _listed(plan: Plan, listed: ListedDeals, trials: range) -> Iterator[Weighted]:
    game, players = plan.question.game, plan.question.players
    for first in range(0, len(listed.weights), _AT_ONCE):
        combos, chances = listed.combos[first : first + _AT_ONCE], listed.weights[first : first + _AT_ONCE]
        hands = [_as_columns(seat, game.hole_cards) for seat in combos.T[:players]]
        used = np.bitwise_or.reduce(combos, axis=1)
        for boards, runouts, weights in _boards(plan, trials, _AT_ONCE // len(combos)):
            yield Deals(game, players, boards, hands), weights * chances * (runouts & used == 0)


def _swept(plan: Plan, trials: range) -> Iterator[Weighted]:
    """These deals have a further axis in front: seat 1's outcome."""
    from pipeline.poker.equity.ranges.sweep import prepare_sweep, swept_weights

    question = plan.question
    first, second = (hands.without(question.gone) for hands in question.ranges)
    by_combo = any(column.fact.reads == "hand" for column in question.columns)
    sweep, hands = prepare_sweep(first, second), [_as_columns(first.combos, 2)]
    outcomes = np.arange(3, dtype=np.uint8).reshape(1, 3, 1, 1)
    for boards, _, weights in _boards(plan, trials, _AT_ONCE // (len(first) if by_combo else 3)):
        deals = Deals(question.game, 2, boards, hands, [outcomes])
        yield deals, swept_weights(sweep, boards[0][:, :, 0].T, by_combo) * weights
