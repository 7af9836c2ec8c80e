"""Sampled rates for any ranges. How many deals are drawn never depends on the clock, so a seed gives one answer."""

from math import prod, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import InputError
from pipeline.poker.equity.ranges.table import Table
from pipeline.poker.equity.rates import TARGET_ERROR, Rates
from pipeline.poker.ranges.lineup import Lineup, line_up
from pipeline.poker.ranges.seating import IMPOSSIBLE, WIDEN
from pipeline.poker.rules.game import BOARD
from pipeline.poker.rules.outcomes import outcome_count, pot_shares
from pipeline.poker.sampling.dealing import BLOCK
from pipeline.poker.sampling.range_dealing import Dealer, prepare_dealer, weight_of_all_deals
from pipeline.poker.sampling.range_draws import draw_in_turn
from pipeline.poker.sampling.range_showdowns import Pots, Weighing, weigh_showdowns
from pipeline.poker.sampling.raters import rater_for

MOST_SECONDS = 15.0  # by the estimates below. Ranges that hardly fit together stop there, with a larger error
_STEP_SECONDS = 0.02  # between two looks at the error
_SEARCH_SECONDS = 1.0  # for the first deal of ranges that hardly fit
_FEWEST_DRAWS = 10_000  # before an error is believed
_MOST_BOARDS = 64  # for one draw


class _Plan(NamedTuple):
    in_turn: bool
    boards: int  # for each draw
    draw_seconds: float  # with its boards


def sampled_rates(table: Table, deals: int | None, seed: int) -> Rates:
    """From that many deals, or else until every error is under TARGET_ERROR."""
    lineup, pots = line_up(table.ranges, table.gone), _pots(table)
    plan = _plan(table, lineup)
    lineup = lineup.all_drawn() if plan.in_turn else lineup
    dealer = prepare_dealer(lineup, table.players, range(len(table.board), BOARD), np.random.SeedSequence(seed))
    _fill_with_one_deal(dealer)
    rater, block = rater_for(table.game, table.players)
    block.cards[: len(table.board)] = np.array(table.board, np.uint8)[:, None]
    if deals is not None and deals < plan.boards * _FEWEST_DRAWS:
        plan = plan._replace(boards=1)

    by_outcome = np.zeros((len(pots.sizes), len(pots.seats), pots.shares.shape[1]))
    squares = np.zeros((3, *by_outcome.shape[:2]))  # sums over draws of weight^2 x mean share^0, 1 and 2
    are_alike, done = plan.boards == 1 and not plan.in_turn, 0
    most = max(int(MOST_SECONDS / plan.draw_seconds), BLOCK) if deals is None else -(-deals // plan.boards)
    while done < most:
        draws = min(BLOCK * max(int(_STEP_SECONDS / plan.draw_seconds / BLOCK), 1), most - done)
        kept = 0 if are_alike else draws
        weighing = Weighing(plan.in_turn, plan.boards, by_outcome, np.zeros(kept), np.zeros((*squares.shape[1:], kept)))
        weigh_showdowns(dealer, draws, rater, block, pots, weighing)
        for power in range(3):
            if are_alike:
                squares[power] = (by_outcome * pots.shares[:, None] ** power).sum(axis=2)
            else:
                squares[power] += (weighing.draw_weights**2 * (weighing.draw_shares / plan.boards) ** power).sum(axis=2)
        done += draws
        if deals is None and done >= _FEWEST_DRAWS and _errors(by_outcome, squares, pots, plan).max() <= TARGET_ERROR:
            break
    if not by_outcome.any():
        raise InputError(
            f"none of {done:,} deals could be dealt, as these ranges hardly fit together. Sample more deals."
        )
    successes = dealer.fitting.passing_share * dealer.held.passing_share
    if plan.in_turn:
        successes = float(by_outcome[0, 0].sum()) / (done * plan.boards)
    weight = weight_of_all_deals(lineup, successes) * prod(hands.scale for hands in table.ranges)
    return _rates(table, pots, by_outcome, _errors(by_outcome, squares, pots, plan), done * plan.boards, weight)


def _plan(table: Table, lineup: Lineup) -> _Plan:
    """Rough seconds. Drawing in turn looks at every combo, and its uneven weights waste about half of the draws."""
    listed = [hands for hands in table.ranges if not hands.is_random]
    in_turn = 1.2e-9 * sum(map(len, listed)) + 5e-8 * len(listed)
    board = 2e-9 * table.players * (len(table.pots) + table.game.hole_pairs)
    draw = in_turn if 2 * in_turn < lineup.seconds else lineup.seconds
    # The least error for the time, if boards cause four times as much of the variance as hands do.
    boards = min(int(sqrt(4 * draw / board)), _MOST_BOARDS) if draw > 4 * board else 1
    return _Plan(draw == in_turn, boards, draw + boards * board)


def _fill_with_one_deal(dealer: Dealer) -> None:
    """Lanes that go unused are rated too, so they must hold a real deal. Finding one also proves that there is one."""
    draws = dealer.draws
    tries = int(_SEARCH_SECONDS / (2e-9 * len(draws.combos) + 1e-6)) + 20
    step = min(tries // 20, BLOCK)
    for _ in range(0, tries, step):
        draw_in_turn(draws, step)
        if draws.deal_weights[:step].any():
            draws.drawn[:], draws.deal_weights[:] = draws.drawn[:, [draws.deal_weights[:step].argmax()]], 1
            return
    raise InputError(f"{IMPOSSIBLE}, or so seldom that {tries:,} tries found no way. {WIDEN}")


def _pots(table: Table) -> Pots:
    seats = sorted(range(table.players), key=lambda seat: -sum(seat in pot for pot in table.pots))
    shares = np.zeros((len(table.pots), outcome_count(table.game, len(seats))))
    for row, pot in zip(shares, table.pots, strict=True):
        row[: outcome_count(table.game, len(pot))] = pot_shares(table.game, len(pot)).whole
    return Pots(np.array(seats), np.array(list(map(len, table.pots))), shares)


def _errors(
    by_outcome: NDArray[np.float64], squares: NDArray[np.float64], pots: Pots, plan: _Plan
) -> NDArray[np.float64]:
    """[pot, place]: of a ratio of sums over draws, which are independent."""
    total = by_outcome[0, 0].sum()
    if not total:
        return np.full(squares.shape[1:], np.inf)
    equity = (by_outcome * pots.shares[:, None]).sum(axis=2) / total
    residuals = squares[2] - 2 * equity * squares[1] + equity**2 * squares[0]
    weight = total / plan.boards
    # When few draws carry the weight, their spread says little, and the worst case stands in for it.
    even_draws = weight**2 / squares[0, 0, 0]
    return np.maximum(np.sqrt(np.maximum(residuals, 0)) / weight, 0.5 / even_draws**0.5 * (even_draws < 100))


def _rates(
    table: Table, pots: Pots, by_outcome: NDArray[np.float64], errors: NDArray[np.float64], deals: int, weight: float
) -> Rates:
    rates = np.zeros((5, *errors.shape))
    for pot, size in enumerate(pots.sizes.tolist()):
        shares = pot_shares(table.game, size)
        chances = by_outcome[pot, :size, : len(shares.whole)] / by_outcome[0, 0].sum()
        means = [(chances * values).sum(axis=1) for values in (shares.is_win, shares.is_tie, shares.whole, shares.low)]
        rates[:, pot, pots.seats[:size]] = [*means, errors[pot, :size]]
    return Rates(rates[0], rates[1], rates[2], rates[3], rates[4], deals, weight)
