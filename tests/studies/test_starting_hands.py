import numpy as np
import poker_equity
import pytest

import pipeline
from pipeline.poker.rules.catalog import GAMES
from pipeline.poker.rules.outcomes import pot_shares
from pipeline.poker.sampling.counter import empty_counter
from pipeline.poker.sampling.dealing import BLOCK
from pipeline.poker.sampling.raters import rate_block, rater_for
from pipeline.poker.sampling.showdowns import settle_block
from pipeline.poker.tables.hand_classes import class_count, classes_of
from pipeline.studies.starting_hands.counts import Counts
from tests import naive
from tests.helpers import PEER_GAMES, reference, rms
from tests.poker.sampling.test_counter import count_seats

RATES = [("win_rate", "win_se"), ("tie_rate", "tie_se"), ("equity", "equity_se")]


@pytest.fixture(scope="module")
def beside_exact(simulate):
    sampled = pipeline.load(simulate(seed=1, starting_hands={"players": [2, 3, 6, 10], "deals": 2e7}))
    return sampled.merge(reference("holdem_exact.csv"), on=["players", "hand"], suffixes=("", "_exact"))


@pytest.mark.parametrize(("rate", "error"), RATES)
def test_errors_are_honest_against_the_exact_table(beside_exact, rate, error):
    z = (beside_exact[rate] - beside_exact[f"{rate}_exact"]) / beside_exact[error]
    assert len(z) == 4 * 169
    assert 0.9 < rms(z) < 1.1
    assert z.abs().max() < 4.5


def test_counts_and_rates_agree(beside_exact):
    table = beside_exact
    assert table.groupby("players")["dealt"].sum().to_dict() == {n: 20_000_000 * n for n in (2, 3, 6, 10)}
    np.testing.assert_allclose(table["win_rate"], table["wins"] / table["dealt"], rtol=1e-14)
    np.testing.assert_allclose(table["tie_rate"], table["ties"] / table["dealt"], rtol=1e-14)
    np.testing.assert_allclose((table["equity"] * table["dealt"]).groupby(table["players"]).sum(), 2e7, rtol=1e-12)


@pytest.mark.parametrize("name", ["holdem", "omaha_hilo"])
def test_the_error_is_that_of_a_ratio_over_deals(name):
    """All four seats hold the same ranks, so that they often share a class."""
    game, players = GAMES[name], 4
    shuffle, ranks = np.random.default_rng(1).permuted, np.array([12, 1, 5, 9][: game.hole_cards])
    holes = shuffle(np.tile(4 * ranks + np.arange(4)[:, None], (BLOCK, 1, 1)), axis=1).reshape(BLOCK, -1)
    boards = shuffle(np.tile([card for card in range(52) if card // 4 not in ranks], (BLOCK, 1)), axis=1)[:, :5]
    (rater, block), counter = rater_for(game, players), empty_counter(game, players)
    block.cards[:] = np.hstack([boards, holes]).T
    rate_block(rater, block)
    block.classes[:] = classes_of(game, holes.reshape(BLOCK, players, -1).astype(np.uint8)).T
    settle_block(block, block.every_seat)
    count_seats(block, players, BLOCK, counter)
    assert sum(len(key) == 2 for key in counter.counts()) > 2

    shares, held = np.zeros((2, BLOCK, class_count(game)))
    for number, deal in enumerate(block.cards.T.tolist()):
        board, hands = naive.split(deal, game.hole_cards)
        classes = classes_of(game, np.array(hands, np.uint8))
        np.add.at(shares[number], classes, [float(share) for share, _ in naive.showdown(game, hands, board)])
        np.add.at(held[number], classes, 1)
    with np.errstate(invalid="ignore"):
        ratio = shares.sum(axis=0) / held.sum(axis=0)
        error = np.sqrt(((shares - ratio * held) ** 2).sum(axis=0)) / held.sum(axis=0)
    counts, whole = Counts(counter.counts()), pot_shares(game, players).whole
    np.testing.assert_allclose([counts.mean(whole), counts.error(whole)], [ratio, error], atol=1e-8)


def test_errors_stay_honest_in_hi_lo(simulate):
    keys = {"games": "PLO8", "players": [2, 9], "deals": 8e6}
    one, other = (pipeline.load(simulate(seed=seed, starting_hands=keys)) for seed in (1, 2))
    for rate, error in RATES:
        z = ((one[rate] - other[rate]) / np.hypot(one[error], other[error]))[one["combos"] > 4]
        assert 0.98 < rms(z.dropna()) < 1.02


@pytest.mark.parametrize("name", ["omaha5", "omaha6", "omaha_hilo", "omaha5_hilo", "short_deck"])
def test_new_games_agree_with_poker_equity_for_hands_with_two_aces(simulate, name):
    table = pipeline.load(simulate(seed=1, starting_hands={"games": name, "players": 3, "deals": 2e6})).dropna()
    assert (table["equity"] * table["dealt"]).sum() == pytest.approx(2e6)
    aces, game = table[table["ranks"].str.startswith("AA")], GAMES[name]
    hands = ["AA" + "*" * (game.hole_cards - 2), *["*" * game.hole_cards] * 2]
    peer = poker_equity.chunk_from_text(PEER_GAMES[name], hands, samples=100_000, seed=1, threads=1)["players"][0]
    for key, rate in {"win": "win_rate", "tie": "tie_rate", "equity": "equity", "low_equity": "low_equity"}.items():
        error = np.sqrt(peer[key] * (1 - peer[key]) * (1e-5 + 1 / aces["dealt"].sum()))
        assert np.average(aces[rate], weights=aces["dealt"]) == pytest.approx(peer[key], abs=4 * error)


def test_omaha_agrees_with_poker_equity(simulate):
    table = pipeline.load(simulate(seed=1, starting_hands={"games": "omaha", "players": [2, 6], "deals": 2e7}))
    table = table.set_index(["players", "hand"])
    hands = {"(AK)(AK)": "AsKsAhKh", "(AK)QJ": "AsKsQhJd", "AAKK": "AsAhKdKc", "(T98)2": "Ts9s8s2h", "7432": "7s4h3d2c"}
    z = []
    for players in (2, 6):
        for name, cards in hands.items():
            others = ["****"] * (players - 1)
            theirs = poker_equity.chunk_from_text("omaha", [cards, *others], samples=100_000, seed=1, threads=1)
            peer, ours = theirs["players"][0], table.loc[players, name]
            for key, (rate, error) in zip(("win", "tie", "equity"), RATES, strict=True):
                z.append((ours[rate] - peer[key]) / np.hypot(ours[error], np.sqrt(peer[key] * (1 - peer[key]) / 1e5)))
    assert np.abs(z).max() < 4
    assert rms(z) < 1.5


def test_a_hand_that_was_never_dealt_has_no_rate(simulate):
    table = pipeline.load(simulate(starting_hands={"players": 2, "deals": 1}))
    assert table["dealt"].sum() == 2
    assert table["equity"].isna().equals(table["dealt"] == 0)
