"""Exact rates for two ranges of two-card hands, far quicker than by listing their deals."""

from math import comb

import numpy as np

from pipeline.poker.equity.ranges.table import Table
from pipeline.poker.equity.rates import Rates, exact_rates
from pipeline.poker.ranges.combos import combo_cards
from pipeline.poker.ranges.range import Range
from pipeline.poker.rules.game import BOARD

# On a board, deals that clash are subtracted from all. Where under this share is left, that would lose digits.
_LEAST_FITTING = 1e-5


def heads_up_rates(table: Table) -> Rates | None:
    """None if the ranges hardly fit together, and are better listed."""
    gone = table.gone
    first, second = (hands.without(gone) if hands.is_random else hands for hands in table.ranges)
    if table.board:
        from pipeline.poker.equity.ranges.on_board import weights_on_board

        fitting, wins, ties = weights_on_board(first, second, table.board, gone)
    else:
        fitting, wins, ties = _before_the_flop(first, second)
    if fitting < _LEAST_FITTING * first.weight * second.weight:
        return None
    deals = fitting * comb(table.game.deck_size - gone.bit_count() - 4, BOARD - len(table.board))
    win, tie = (min(max(part / deals, 0), 1) for part in (wins, ties))
    loss = max(1 - win - tie, 0)
    rates = np.array([[win, loss], [tie, tie], [win + tie / 2, loss + tie / 2], [0, 0]])[:, None]
    return exact_rates(rates, fitting * first.scale * second.scale)


def _before_the_flop(first: Range, second: Range) -> list[float]:
    """The weight of all deals of the hands, and of the boards that the first wins and ties."""
    from pipeline.poker.equity.head_to_head import wins_and_ties

    fits = first.combos[:, None] & second.combos == 0
    counts = wins_and_ties(first.game, combo_cards(first.combos, 2)[:, None], combo_cards(second.combos, 2))
    return [float(((part * second.weights).sum(axis=1) * first.weights).sum()) for part in (fits, *counts)]
