from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.evidence import rank_test
from pipeline.evidence.rank_test import FOLD_ALLOWANCE, REDRAWS

RANKS = REDRAWS + 1


@given(st.lists(st.integers(0, 5), min_size=RANKS, max_size=RANKS), st.booleans())
def test_bets_are_fair_whatever_ties_there_are(values, cashed_out):
    """The mean bet is 1 at the allowed tilt, and at most 1 if the truth is equally likely to be any of the values."""
    equities = np.array([[0.5, *np.roll(values, shift) / 5] for shift in range(RANKS)])
    ranks = rank_test.rank_among_redraws(equities, np.full(RANKS, cashed_out))
    bets, tilt = np.exp(rank_test.log_bets(*ranks)), np.arange(1, RANKS + 1) ** -FOLD_ALLOWANCE
    chances = [tilt[above : above + tied + 1].mean() for above, tied in zip(*ranks, strict=True)]
    assert np.average(bets, axis=0, weights=chances) == pytest.approx(1)
    assert (bets.mean(axis=0) <= 1 + 1e-12).all()


def test_bets_are_exactly_fair_at_the_allowed_tilt():
    chances = np.arange(1, RANKS + 1) ** -FOLD_ALLOWANCE
    bets = np.exp(rank_test.log_bets(np.arange(RANKS), np.zeros(RANKS, int)))
    assert chances @ bets / chances.sum() == pytest.approx(1)
    assert (np.diff(bets, axis=0) < 0).all()


def test_the_decision_orients_the_rank_and_a_full_tie_is_no_evidence():
    worth_little = np.array([0.5, 0.1, *np.linspace(0.2, 0.8, REDRAWS)])
    assert rank_test.rank_among_redraws(worth_little, np.array(True)) == (0, 0)
    assert rank_test.rank_among_redraws(worth_little, np.array(False)) == (REDRAWS, 0)
    assert rank_test.log10_evidence(rank_test.log_bets(0, REDRAWS)) == 0


def test_evidence_does_not_overflow():
    assert rank_test.log10_evidence(np.full(5, 1e6)) == pytest.approx(1e6 / np.log(10))


@given(st.tuples(*[st.integers(0, 25)] * 4).filter(any))
def test_the_p_value_is_the_hypergeometric_tail(table):
    a, b, c, _ = table
    cashed, overpriced, offers = a + b, a + c, sum(table)
    tail = sum(comb(overpriced, k) * comb(offers - overpriced, cashed - k) for k in range(a, cashed + 1))
    assert rank_test.fisher_p_value(a, cashed, overpriced, offers) == pytest.approx(tail / comb(offers, cashed))
