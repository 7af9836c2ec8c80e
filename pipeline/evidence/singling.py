"""Evidence that an account knows one player's folded cards, and not just everyone's.

To one who sees every folded hand, or none, it is all one who held which. So a bet that this player's hand explains the
decision better than another's at the same table would is fair against him.
"""

import math

import numpy as np
import pandas as pd

from pipeline.evidence.alibis import Record
from pipeline.evidence.ledger import NOBODY, PAIRS_STAKE, Floats
from pipeline.evidence.weights import fits

# log10 of a pair's evidence so far, from which the account is taken to know that player too. Each gets two bets.
_SUSPECTED_FROM = (-1, 1)
_OUT_OF_CHARACTER = 0.05


def singled_out(record: Record, gaps: Floats, pair_evidence: Floats) -> Floats:
    """One account's log10 evidence. All are by [offer, folded hand]; `gaps` are the hands' parts in the overpricing.

    A hand is held against those of the players who are not suspected, so that a ring's members do not hide each other.
    """
    record, is_dealt, gaps = record.with_few_numbers(), ~np.isnan(gaps), np.nan_to_num(gaps)
    by_partner = pd.Series(pair_evidence.ravel()).groupby(record.partners.ravel())
    before = np.where(
        record.partners == NOBODY, -np.inf, by_partner.shift(fill_value=-np.inf).to_numpy().reshape(gaps.shape)
    )
    cashed_out, public = record.cashed_out[:, None, None], record.public[:, None, None]
    bets = []
    for least in _SUSPECTED_FROM:
        known = gaps * (before >= least)
        swapped = (known.sum(axis=1, keepdims=True) - known)[:, :, None] + gaps[:, None]  # [offer, hand, in its place]
        weights = _OUT_OF_CHARACTER + fits(np.where(cashed_out, swapped, -swapped), public, cashed_out)
        stand_ins = (is_dealt & (before < least))[:, None] | np.eye(gaps.shape[1], dtype=bool)
        paid = weights.diagonal(axis1=1, axis2=2) / weights.mean(axis=2, where=stand_ins)
        bets += [paid, np.where(cashed_out[:, 0], paid, 1)]  # the second, for one who cheats only now and then
    _, parts = record._replace(pair_bets=np.stack(bets, axis=2)).bare_evidence()
    return parts - math.log10(PAIRS_STAKE)  # here the pairs have the whole stake
