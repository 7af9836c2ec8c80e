"""Several accounts tested as one. docs/detection.md has the proof that this is fair.

A group's offers come in time order, and no two are in one hand. Half its stake is on bets about all the folded cards,
and half on bets about its own members' hands.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pipeline.evidence import alibis
from pipeline.evidence.alibis import Record
from pipeline.evidence.ledger import Floats, Ledger

_USUAL_SIZE = 30  # half the stakes are on groups of up to about so many accounts
_HONEST_CORRELATION = 0.125  # between decisions and the members' hands: more than habits give, and less than cheats do
_LARGE_POTS = 0.75  # the quantile at which they begin


class Pooled(NamedTuple):
    """log10 of a group's evidence after each offer."""

    evidence: Floats  # what counts
    beyond_habits: Floats  # with each member's own habit allowed for, so that a victim adds nothing to it


def log10_stake(accounts: int | NDArray[np.int64]) -> Floats:
    """Each half's stake. A group is tested anew whenever its size changes, so the stakes of all sizes add up to 1."""
    return np.log10(_USUAL_SIZE / ((accounts + _USUAL_SIZE - 2.0) * (accounts + _USUAL_SIZE - 1)) / 2)


def staked_evidence(
    record: Record, accounts: int | NDArray[np.int64], is_first: NDArray[np.bool] | None = None
) -> Floats:
    """log10 of one half of a stake, before any alibi. `is_first` marks the offers that begin another group."""
    return Ledger().follow(record.pots, record.bets, is_first)[0] + log10_stake(accounts)


def are_promising(record: Record, deviations: Floats, groups: NDArray[np.int64]) -> NDArray[np.bool]:
    """By offer: whether, over some stretch, its group's decisions go with `deviations`, in all pots or in large ones.

    These are the members' hands' part in the overpricing, in standard deviations, or 0. Betting on those hands is slow,
    so only such groups get it. To pass one over can only lose evidence.
    """

    def by_group(values: NDArray[np.generic]) -> pd.api.typing.SeriesGroupBy:
        return pd.Series(values).groupby(groups)

    found, is_large = np.zeros(len(groups), bool), by_group(record.pots).rank(pct=True).to_numpy() > _LARGE_POTS
    for is_counted in (deviations != 0, (deviations != 0) & is_large):
        count = by_group(is_counted).transform("sum").to_numpy().clip(2)
        rate = by_group(is_counted & record.cashed_out).transform("sum").to_numpy() / count
        surprise = (record.cashed_out - rate) / np.sqrt(rate * (1 - rate)).clip(0.1)
        running = by_group(is_counted * (surprise * deviations.clip(-3, 3) - _HONEST_CORRELATION)).cumsum().to_numpy()
        rise = running - by_group(running).cummin().to_numpy().clip(max=0)
        # By luck, about one group in fifty rises so far.
        found |= by_group(rise).transform("max").to_numpy() > np.log(count) / (2 * _HONEST_CORRELATION)
    return found


def group_evidence(records: list[Record], members: NDArray[np.int64], accounts: int, alpha: float) -> Pooled:
    """`records` are the same offers, with either half's bets, and `members` say who decided at each.

    The evidence counts only as far as it refutes both a habit that all share, and one for each member.
    """
    stake, harmless = float(log10_stake(accounts)), alibis.harmless(alpha)
    halves = []
    for record in records:
        by_own_habits = staked_evidence(record._replace(bets=alibis.bets_against_own_habits(record, members)), accounts)
        evidence = np.minimum(staked_evidence(record, accounts), np.maximum(by_own_habits, harmless))
        if evidence.max(initial=0) > harmless:
            evidence = alibis.against_habits(evidence, record, alpha, 10**stake)
        halves.append([evidence, by_own_habits])
    return Pooled(*np.log10(np.sum(10 ** np.array(halves), axis=0)))
