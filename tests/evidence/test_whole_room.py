"""The statistics of groups, of the room's loss and of the chance of cheating, apart from any log."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from pipeline.evidence import guilt, loss, pooling
from tests.simulated_rooms import loss_rooms


def test_the_stakes_of_all_sizes_of_a_group_add_up_to_1():
    assert 0.9999 < 2 * (10 ** pooling.log10_stake(np.arange(2, 10**6))).sum() <= 1


@pytest.mark.parametrize(("board_cards", "folds"), [(3, "weak"), (4, "board")])
def test_the_interval_holds_the_loss_where_the_sum_of_gains_is_far_off(board_cards, folds):
    rows = []
    for habit, cheat, columns, gains in loss_rooms(12_000, 1, folds, board_cards):
        for rooms in np.split(np.arange(12_000), 3):
            _, cashed_out, gaps, pots, *_ = own = [column[rooms] for column in columns]
            figures = loss.informed_loss([loss.loss_sums(*own)])
            rows.append([habit, cheat, max(gains[rooms].sum(), 0), (cashed_out * gaps * pots).sum(), *figures])
    rows = pd.DataFrame(rows, columns=["habit", "cheat", "truth", "gain", "estimate", "low", "high"])
    assert rows["truth"].between(rows["low"], rows["high"]).mean() >= 0.9
    honest, full = (rows[rows["cheat"] == cheat] for cheat in ("none", "full"))
    assert honest["gain"].abs().max() > 2 * honest["estimate"].max()
    assert full["estimate"].mean() == pytest.approx(full["truth"].mean(), rel=0.2)
    assert (full["low"] > 0).mean() > 0.5


def test_the_chances_are_those_of_bayes_rule_over_every_set_of_cheats():
    ratios = np.random.default_rng(1).lognormal(1, 3, (4, guilt.WAYS))
    cheats, of_models, weights = np.array(list(product([0, 1], repeat=4))), [], []
    for mix, share in product(guilt._MIXES, guilt._SHARES):
        likelihoods = np.where(cheats, share * ratios @ mix, 1 - share).prod(axis=1)
        of_models.append(likelihoods @ cheats / likelihoods.sum())
        weights.append(np.sqrt(likelihoods.sum()) / (len(guilt._MIXES) * len(guilt._SHARES)))
    fit = guilt.fit_room(guilt.model_sums(ratios[:1]) + guilt.model_sums(ratios[1:]))
    expected = np.dot(weights, of_models) / (sum(weights) + guilt.HONEST_ROOMS)
    assert guilt.chances_of_cheating(ratios, fit) == pytest.approx(expected, rel=1e-4, abs=1e-8)
    assert (10**fit.log10_evidence, fit.cheats) == pytest.approx((sum(weights), expected.sum()), rel=1e-4)


def test_a_lone_cheat_is_at_evens_once_one_honest_room_in_40_would_have_such_an_account():
    assert guilt.lone_chances(np.log10([0.5, 10, 40_010, 1e300]), 1000).tolist() == [0, 0, 0.5, 1]


def test_the_rooms_evidence_is_fair_though_both_players_of_an_all_in_win_together():
    """Two accounts with one ratio, which averages 1."""
    fits = [guilt.fit_room(guilt.model_sums(np.full((2, guilt.WAYS), ratio))) for ratio in (0, 1000)]
    assert 0.999 * 10 ** fits[0].log10_evidence + 0.001 * 10 ** fits[1].log10_evidence <= 1 + 1e-6
