import numpy as np
import pytest
from scipy import stats

import pipeline

ALPHA = 0.05  # large, so that a few hundred accounts can show a breach


@pytest.fixture(scope="module")
def output(simulate):
    keys = {"players": 6, "accounts": 200, "offers": 1000, "alpha": ALPHA, "street": "turn"}
    return simulate(seed=2, detection=keys)


@pytest.fixture(scope="module")
def summary(output):
    return pipeline.load(output, "detection_summary").set_index(["test", "policy"]).sort_index()


def is_over_alpha(rows):
    return stats.binom.sf(rows["flagged"] - 1, rows["accounts"], ALPHA) < 0.001


def test_honest_policies_stay_at_or_under_alpha_with_a_look_after_every_offer(summary):
    honest = summary.query("colluding_share == 0")
    assert {"never", "always", "random", "favourite", "underdog", "underdog_weak_folds"} < set(honest.loc["rank"].index)
    assert not is_over_alpha(honest.loc["rank"]).any()
    assert not is_over_alpha(honest.loc["uncorrected"].query("folds == 'random'")).any()


def test_the_other_tests_break_their_level(summary):
    assert is_over_alpha(summary.loc["2x2", "random"])
    assert is_over_alpha(summary.loc["uncorrected", "low_cards_weak_folds"])


def test_the_curve_rises_to_the_summary(output, summary):
    for (test, policy), curve in pipeline.load(output, "detection_curve").groupby(["test", "policy"]):
        row = summary.loc[test, policy]
        assert curve["offers"].tolist() == list(range(1, 1001))
        assert curve["flagged_share"].is_monotonic_increasing
        assert curve["flagged_share"].iloc[-1] == row["flagged"] / 200
        assert row["flagged_share_low"] <= row["flagged_share"] <= row["flagged_share_high"]
        assert np.isnan(row["median_offers"]) == (row["flagged"] == 0)


def test_a_six_handed_colluder_is_flagged_within_a_median_of_ten_offers(simulate, command):
    output = simulate(seed=2, detection={"players": 6, "accounts": 300, "offers": 40, "folds": "random"})
    rank = pipeline.load(output, "detection_summary").query("test == 'rank'").set_index("policy")
    assert rank.loc["colluding", "flagged"] == 300
    assert rank.loc["colluding", "median_offers"] <= 10 < rank.loc["colluding_50pct", "median_offers"]
    # It cashes out on half its offers, and each of those gains the mean edge, 8.3% of 200.
    assert 0.5 < rank.loc["colluding", "mean_gain"] / (rank.loc["colluding", "median_offers"] * 8.3) < 1.5
    assert "colluding_50pct" in command("show", output).out


@pytest.mark.parametrize(
    ("key", "value", "says"),
    [
        ("alpha", 0, "above 0"),
        ("alpha", 5, "write 0.05"),
        ("players", 2, "at least 3"),
        ("colluding_shares", [50], "up to 1"),
    ],
)
def test_bad_settings_are_refused(key, value, says):
    with pytest.raises(pipeline.DealsimError, match=says):
        pipeline.run({"detection": {"players": 6, key: value}})
