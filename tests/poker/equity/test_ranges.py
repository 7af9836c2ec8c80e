from itertools import product
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pokerfast import equity as ompeval

import pipeline
from pipeline.poker.equity.ranges import price_ranges, sampled
from pipeline.poker.equity.ranges.heads_up import heads_up_rates
from pipeline.poker.equity.ranges.listed import listed_rates
from pipeline.poker.equity.ranges.table import Table
from pipeline.poker.ranges.combos import all_combos
from pipeline.poker.ranges.range import Range
from pipeline.poker.ranges.seating import seated
from pipeline.poker.rules.card_sets import card_set, cards_of
from pipeline.poker.rules.cards import parse_cards
from pipeline.poker.rules.catalog import HOLDEM, SHORT_DECK, SHORT_DECK_TRIPS
from pipeline.poker.sampling.range_draws import prepare_draws
from tests import naive
from tests.helpers import reference, rms
from tests.poker.decks import cut, decks, every_game
from tests.poker.peers import xiapl_question

CASES = reference("cases.csv").query("ranges")


def equities(spot, key="equity"):
    return np.array([player[key] for player in spot["players"]])


@pytest.mark.parametrize("case", list(CASES.itertuples()), ids=CASES["case"])
def test_every_reference_case_exactly_and_by_sampling(case):
    def ask(**options):
        return pipeline.equity(case.hands.split("|"), case.board, case.dead, game=case.game, **options)

    if case.equities == "error":
        for options in ({}, {"deals": 1000}):
            with pytest.raises(pipeline.DealsimError, match="Widen"):
                ask(**options)
        return
    expected, exact, drawn = list(map(float, case.equities.split("|"))), ask(), ask(deals=300_000)
    assert (exact["exact"], drawn["exact"], drawn["deals"] // 1000) == (True, False, 300)
    assert equities(exact) == pytest.approx(expected, abs=1e-9)
    assert not equities(exact, "equity_se").any()
    assert (np.abs(equities(drawn) - expected) < 4 * equities(drawn, "equity_se")).all()
    for rate in ("win_rate", "tie_rate"):
        assert equities(drawn, rate) == pytest.approx(equities(exact, rate), abs=0.004)


def few_combos(game, cards, players, seed):
    """Ranges of three weighted combos each, which often clash."""
    generator = np.random.default_rng(seed)
    combos = [
        np.unique([card_set(generator.choice(cards, game.hole_cards, replace=False)) for _ in range(3)])
        for _ in range(players)
    ]
    return [Range(game, "", (some, generator.uniform(0.1, 1, len(some)))) for some in combos]


def walked(game, ranges, board, dead, pots):
    """[rate, pot, seat], or None if no deal is possible."""
    total, rates = 0, np.zeros((4, len(pots), len(ranges)))
    for deal in product(*(zip(hands.combos.tolist(), hands.weights, strict=True) for hands in ranges)):
        hands, weight = [cards_of(combo) for combo, _ in deal], np.prod([weight for _, weight in deal])
        held = [card for hand in hands for card in hand]
        if len({*held, *board, *dead}) == len(held) + len(board) + len(dead):
            total += weight
            boards = game.deck_size - len(held) - len(board) - len(dead) if len(board) == 4 else 1
            for pot, seats in enumerate(pots):
                found = naive.walk_boards(game, [hands[seat] for seat in seats], board, [*dead, *held])
                rates[:, pot, seats] += weight * np.transpose(found) / [[boards], [boards], [1], [1]]
    return rates / total if total else None


@every_game
@settings(max_examples=4)
@given(deck=decks(), players=st.integers(2, 3), out=st.sampled_from([4, 5]), seed=st.integers(0, 999))
def test_ranges_and_side_pots_equal_a_walk_over_every_deal(game, deck, players, out, seed):
    _, board, rest = cut(deck, game, 0, out)
    live = players * game.hole_cards**2 // 2 + 4
    ranges, dead = few_combos(game, rest[:live], players, seed), rest[live + 1 :]
    pots = [[0, 1, 2], [0, 2]] if players == 3 else [[0, 1]]
    expected = walked(game, ranges, board, dead, pots)
    if expected is None:
        with pytest.raises(pipeline.DealsimError, match="cannot all be dealt"):
            price_ranges(game, ranges, board, card_set(dead), pots)
        return
    np.testing.assert_allclose(price_ranges(game, ranges, board, card_set(dead), pots)[:4], expected, atol=1e-12)
    np.testing.assert_allclose(
        price_ranges(game, ranges, board, card_set(dead), pots, 100_000)[:4], expected, atol=0.015
    )


def some_combos(game, generator, count):
    """With weights over six powers of ten."""
    combos = generator.choice(all_combos(game), count, replace=False)
    return Range(game, "", (combos, 10 ** generator.uniform(-6, 0, count)))


@pytest.mark.parametrize("game", [HOLDEM, SHORT_DECK, SHORT_DECK_TRIPS], ids=lambda game: game.name)
@settings(max_examples=25)
@given(deck=decks(), out=st.sampled_from([0, 3, 3, 4, 5]), dead=st.integers(0, 9), seed=st.integers(0, 999))
def test_any_two_ranges_equal_their_listed_deals_on_any_street(game, deck, out, dead, seed):
    (_, board, rest), generator = cut(deck, game, 0, out), np.random.default_rng(seed)
    dead, sizes = card_set(rest[: dead if out else 0]), generator.permutation([30, 630 if out else 40])
    ranges = seated([some_combos(game, generator, size) for size in sizes], card_set(board) | dead)
    table = Table(game, ranges, board, dead, [[0, 1]])
    ours, theirs = heads_up_rates(table), listed_rates(table)
    np.testing.assert_allclose(ours[:4], theirs[:4], atol=1e-11)
    assert ours.weight == pytest.approx(theirs.weight, rel=1e-11)


@pytest.mark.parametrize("board", ["", "Ks7d2c", "9h8h7h", "2s2h2d", "AhKh9h4h", "5c5d5h5s", "AhKhQhJhTh"])
def test_every_hand_against_every_hand_takes_half(board):
    assert equities(pipeline.equity(["random", "random"], board)) == pytest.approx(0.5, abs=1e-14)


def test_ranges_that_nearly_always_clash_lose_no_digits():
    spot = pipeline.equity(["AsAh,22+:1e-12", "AsKs,AhKh,A2s+:1e-12,AsKs,AhKh"], "Qh8h3c", game="holdem")
    ranges = [Range.from_text(HOLDEM, player["hand"]) for player in spot["players"]]
    listed = listed_rates(Table(HOLDEM, ranges, parse_cards("Qh8h3c"), 0, [[0, 1]]))
    assert equities(spot) == pytest.approx(listed.equity[0], abs=1e-12)


@pytest.mark.parametrize("board", ["Ks7d2c", "Qh8h3c", "Jd9d8d", "Qh8h3h3c", "Ts9s8s7s2s"])
def test_two_ranges_on_a_board_equal_xiapl(board):
    texts = ["22+,A2s+,KTs+,T9s,87s,ATo+,KQo", "55+,A9s+,QJs,JTs,98s,76s,65s,AJo+"]
    theirs = xiapl_question(texts, board)()
    assert equities(pipeline.equity(texts, board)) == pytest.approx([theirs, 1 - theirs], abs=1e-12)


@pytest.mark.parametrize(
    ("ranges", "board"),
    [(["22+,A2s+,KQ", "random"], "Qh8h3c"), (["QQ+,AK", "TT-88", "AsKs,76s"], ""), (["KK+", "AKs", "QQ", "JTs"], "")],
)
def test_exact_answers_equal_ompeval(ranges, board):
    spot = pipeline.equity(ranges, board, game="holdem")
    spelled = [text.replace("TT-88", "TT,99,88") for text in ranges]
    assert (spot["exact"], equities(spot)) == (True, pytest.approx(ompeval.equity(spelled, board=board), abs=1e-9))


@pytest.mark.parametrize(("in_turn", "boards"), [(False, 1), (False, 8), (True, 1), (True, 8)])
def test_each_way_to_sample_has_no_bias_and_honest_errors(in_turn, boards, monkeypatch):
    ranges = [Range.from_text(HOLDEM, text) for text in ("AA,65s:0.5", "AK", "AQ,JJ:0.2", "random")]
    board = parse_cards("Ac8d4h9s")
    table = Table(HOLDEM, seated(ranges, card_set(board)), board, 0, [[0, 1, 2, 3]])
    exact = listed_rates(table).equity
    monkeypatch.setattr(sampled, "_plan", lambda *_: sampled._Plan(in_turn, boards, 1e-6))
    monkeypatch.setattr(sampled, "_FEWEST_DRAWS", 1)
    runs = [sampled.sampled_rates(table, 20_000, seed) for seed in range(100)]
    z = np.array([(run.equity - exact) / run.equity_se for run in runs])
    assert 0.87 < rms(z) < 1.13
    assert np.abs(z.mean(axis=0)).max() < 0.4


@given(st.lists(st.floats(1e-9, 1), min_size=1, max_size=40))
def test_the_alias_table_gives_each_combo_its_weight(weights):
    hands = Range(HOLDEM, "", (np.arange(len(weights)), np.array(weights)))
    draws = prepare_draws([hands, hands], np.uint64(0))
    kept = draws.kept.clip(0, 1)
    aliases = draws.aliases[:, 1] + draws.starts[:2].repeat(len(weights))
    chances = (kept + np.bincount(aliases, 1 - kept, len(kept))) / len(weights)
    np.testing.assert_allclose(chances, np.tile(weights, 2) / sum(weights), atol=1e-12)


def test_what_is_too_large_to_count_is_sampled_to_the_target_with_a_fixed_seed():
    ranges = ["15%", "28%", "random"]
    spot = pipeline.equity(ranges)
    assert (spot["exact"], spot["seed"]) == (False, 0)
    assert 0.9e-4 < equities(spot, "equity_se").max() <= 1e-4
    assert equities(spot).sum() == pytest.approx(1)
    few = pipeline.equity(ranges, deals=1001)
    assert few["deals"] == 1001
    assert few == pipeline.equity(ranges, deals=1001) != pipeline.equity(ranges, deals=1001, seed=1)


@pytest.mark.parametrize(
    ("ranges", "game"),
    [
        (["AA**"] * 3, None),
        (["A*"] * 5, None),
        (["QQ+,AK"] * 7, None),
        (["TT+"] * 11, None),
        (["AA,KK"] * 5, "omaha"),
        (["AsKs,AsQs"] * 2, "holdem"),
    ],
)
def test_impossible_ranges_are_refused(ranges, game):
    with pytest.raises(pipeline.DealsimError, match=r"cannot all be dealt at once.*Widen"):
        pipeline.equity(ranges, game=game)


@pytest.mark.parametrize("ranges", [["TT+"] * 10, ["random:1e-9,AA"] * 3, ["AA,KK"] * 4])
def test_nearly_impossible_ranges_give_each_of_equal_players_an_equal_share(ranges):
    spot = pipeline.equity(ranges, deals=200_000)
    assert (np.abs(equities(spot) - 1 / len(ranges)) < 4 * equities(spot, "equity_se")).all()


def test_sampling_that_would_take_too_long_stops_and_says_so(monkeypatch, capsys):
    monkeypatch.setattr(sampled, "MOST_SECONDS", 0.01)
    assert equities(pipeline.equity(["15%"] * 9), "equity_se").min() > 1e-4
    assert "sampling stopped at an error of" in capsys.readouterr().err


def test_a_folded_range_counts_in_equity_as_a_seat_outside_the_pot_and_not_in_public_equity():
    texts, board = ["AhKh", "QQ,JJ:0.5"], "9h4h2d6s"
    spot = pipeline.equity(texts, board, folded=["AQs,QhJh:0.3"])
    ranges = [Range.from_text(HOLDEM, text) for text in [*texts, "AQs,QhJh:0.3"]]
    assert equities(spot) == pytest.approx(walked(HOLDEM, ranges, parse_cards(board), [], [[0, 1]])[2, 0, :2])
    assert equities(spot, "public_equity") == pytest.approx(equities(pipeline.equity(texts, board)))
    assert (spot["exact"], spot["boards"], spot["folded"]) == (True, 42, ["AQs,QhJh:0.3"])
    drawn = pipeline.equity(texts, board, folded=["AQs,QhJh:0.3"], deals=300_000)
    assert (np.abs(equities(drawn) - equities(spot)) < 4 * equities(drawn, "equity_se")).all()


def test_a_folded_hand_is_dead_and_a_random_one_changes_no_equity():
    hands = ["QsQc", "AhKh"]
    assert pipeline.equity(hands, folded="Ad6h") == pipeline.equity(hands, dead="Ad6h")
    assert equities(pipeline.equity(hands, folded=["random"] * 7)) == pytest.approx(equities(pipeline.equity(hands)))


def test_the_command_takes_folded_ranges_and_counts_the_live_combos(command):
    done = command("equity", "KK+,AK", "QQ", "--board", "Ks7h2h", "--dead", "Ad", "--folded", "JJ", "--folded", "T9s")
    assert "28 combos (2.11%), 15 live" in done.out
    assert "folded JJ | T9s" in done.out


@pytest.mark.parametrize("in_turn", [False, True])
def test_a_sample_estimates_the_weight_of_all_deals(in_turn, monkeypatch):
    board = parse_cards("Ac8d4h9s2c")
    ranges = [Range.from_text(HOLDEM, text) for text in ("AA,65s:0.5", "random !AK,72o:0.2", "random")]
    table = Table(HOLDEM, seated(ranges, card_set(board)), board, 0, [[0, 1, 2]])
    monkeypatch.setattr(sampled, "_plan", lambda *_: sampled._Plan(in_turn, 1, 1e-6))
    of_two = listed_rates(Table(HOLDEM, table.ranges[:2], board, 0, [[0, 1]])).weight
    assert sampled.sampled_rates(table, 400_000, 0).weight == pytest.approx(of_two * comb(43, 2), rel=0.005)
