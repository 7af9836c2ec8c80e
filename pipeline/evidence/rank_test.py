"""Two plainer tests than the audit's, which the detection study sets beside it.

The rank test. An offer's true value is ranked among its values with the folded cards redrawn, most suspect first. For
a player who cannot see those cards that rank is uniform, so a bet on it that is scaled to mean 1 is fair. The evidence
is the product of all an account's bets. Arrays of equities are [..., deck], as `redraws.dead_by_deck` orders them.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pipeline.evidence.effects import SAME_EQUITY

REDRAWS = 32
# Rank r earns r^(e - 1). A small e is quick against a full-time colluder, a large one against an occasional one.
EXPONENTS = (0.1, 0.3, 0.5, 0.7, 0.9)
# Real players fold weak hands, not random cards, and some honest habits then lean towards suspect ranks.
# So bets are scaled to be fair even if rank r has a chance in proportion to r^-FOLD_ALLOWANCE.
FOLD_ALLOWANCE = 0.15

Floats = NDArray[np.float64]


def rank_among_redraws(equities: Floats, cashed_out: NDArray[np.bool]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """How many redraws would look more suspect than the truth, and how many the same.

    It is suspect to cash out a hand that is really worth little, or to play on with one worth much.
    """
    difference = equities[..., 2:] - equities[..., 1, None]
    less, more = (difference < -SAME_EQUITY).sum(axis=-1), (difference > SAME_EQUITY).sum(axis=-1)
    return np.where(cashed_out, less, more), difference.shape[-1] - less - more


def log_bets(more_suspect: ArrayLike, tied: ArrayLike) -> Floats:
    """[..., exponent]"""
    return _log_bet_table()[np.asarray(more_suspect), np.asarray(tied)]


def log10_evidence(running_log_bets: Floats) -> Floats:
    """From an account's `log_bets`, summed over its offers so far: the mean over the exponents of their product."""
    largest = running_log_bets.max(axis=-1)
    return (largest + np.log(np.exp(running_log_bets - largest[..., None]).mean(axis=-1))) / math.log(10)


def fisher_p_value(cashed_overpriced: ArrayLike, cashed: ArrayLike, overpriced: ArrayLike, offers: ArrayLike) -> Floats:
    """The one-sided exact test of a 2x2 table, given as one cell and the margins. Valid for one look only."""
    from scipy import stats

    return np.clip(stats.hypergeom.sf(np.subtract(cashed_overpriced, 1), offers, overpriced, cashed), 0, 1)


@cache
def _log_bet_table() -> Floats:
    """[redraws that are more suspect, redraws that tie, exponent].

    Tied ranks get their mean bet. That keeps bets fair with no random tie-break, and an offer whose folded
    cards cannot matter leaves the evidence exactly as it was.
    """

    def mean_bet(ranks: range, exponent: float) -> float:
        tilted_bets = math.fsum(rank ** (exponent - 1 - FOLD_ALLOWANCE) for rank in ranks)
        return tilted_bets / math.fsum(rank**-FOLD_ALLOWANCE for rank in ranks)

    table = np.zeros((REDRAWS + 1, REDRAWS + 1, len(EXPONENTS)))
    for column, exponent in enumerate(EXPONENTS):
        scale = mean_bet(range(1, REDRAWS + 2), exponent)
        for above in range(REDRAWS + 1):
            for ties in range(REDRAWS + 1 - above):
                table[above, ties, column] = math.log(mean_bet(range(above + 1, above + ties + 2), exponent) / scale)
    return table
