from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipeline
from pipeline import DealsimError
from pipeline.poker.ranges.combos import all_combos, combo_cards
from pipeline.poker.ranges.describing import describe
from pipeline.poker.ranges.percentages import ORDERS
from pipeline.poker.ranges.range import Range, hole_cards_in
from pipeline.poker.rules.card_sets import card_sets
from pipeline.poker.rules.catalog import GAMES, HOLDEM, OMAHA
from pipeline.poker.tables.hand_classes import classes_of, hand_classes
from tests.helpers import ROOT, dealsim, reference, rms
from tests.poker.ranges.orders import orders


def weighted(game, text):
    hands = Range.from_text(game, text)
    return dict(zip(hands.combos.tolist(), hands.weights.round(9).tolist(), strict=True))


@pytest.mark.parametrize(
    "row",
    [*reference("ranges.csv").itertuples(), *reference("dialects.csv").itertuples()],
    ids=lambda row: f"{row.game} {row.range[:30]}",
)
def test_every_reference_range(row):
    if row.combos == "error":
        with pytest.raises(DealsimError, match="in the range"):
            Range.from_text(GAMES[row.game], row.range)
        return
    hands = Range.from_text(GAMES[row.game], row.range)
    assert (len(hands), hands.weight) == (int(row.combos), pytest.approx(float(row.weight)))
    assert weighted(hands.game, describe(hands)) == weighted(hands.game, row.range)


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("{ 77+, A9s+ }", "77+,A9s+"),
        ("a5s – a2s;\n109s,", "A5s-A2s,T9s"),
        ("KAs, A♠K♥", "AKs,AsKh"),
        ("AK+", "AKs,AKo"),
        ("AhTh+", "AhTh,AhJh,AhQh,AhKh"),
        ("Axs", "A2s+"),
        ("AA : 0.5 KK@ 25", "AA:0.5,KK:0.25"),
        ("AA@50%,KK:1e-2", "AA:0.5,KK:0.01"),
        ("AA:0.5,QQ+", "QQ+"),
        ("AA:50,KK,QQ@25,JJ,TT:100 AA:0", "(KK),(QQ)@25,(JJ),(TT)"),
        ("QQ+! KK AK : AKs", "AA,QQ,AKs"),
        ("(AA:0.5,KK:0.25,QQ:0.5)!KK,JJ+!(QQ+)", "AA:0.5,QQ:0.5,JJ"),
        ("50%(AA,[50]KK[/50])", "AA:0.5,KK:0.25"),
        ("[50]AA[/50][25]KK[/25]", "AA:0.5,KK:0.25"),
        ("QQ+ AK !AA", "KK,QQ,AK"),
        ("(QQ+,AK)!(AA,AKo):0.5", "KK:0.5,QQ:0.5,AKs:0.5"),
        ("!AA", "random!AA"),
        ("5-10%", "10%!5%"),
        ("AA:0, 75s", "75s"),
        ("AA:50%", "AA"),
        ("A:5%", "AA,AJs+,AKo"),
        ("(AA:0.5,KK):(QQ+@50)", "AA:0.25,KK:0.5"),
        ("AA:0.5,KK:50", "AA@0.5,KK@50"),
        ("AA:1,KK@50,QQ:1.005", "AA,KK:0.5,QQ:1.005"),
        ("AA,KK,AA:0.5,QQ+ !KK,AA:0.25", "QQ,AA:0.25"),
        ("AK:xx,AQ!xx,AJ$s,AT$o", "AKs,AQo,AJs,ATo"),
        ("xx!AA", "!AA"),
        ("AxJx+,Tx9x+", "AJs+,KQs-T9s"),
        ("Qxo,Kxs+", "Q2o+,K2s+,A2s+"),
        ("Ax", "AA,A2+"),
        ("Q*", "QQ,Q2+,KQ,AQ"),
        ("22+ Ax Kx", "22+,A2+,K2+"),
        ("22+ Qx+", "22+,A2+,K2+,Q2+"),
        ("33.6%, 22+ Ax Kx", "22+,A2+,K2+"),
        ("0.4% AA", "AA"),
        ("0.23%, KK:0.5", "KK:0.5"),
        ("10%, 22", "77+,A9s+,KTs+,QTs+,AJo+,KQo,22"),
        ("10%, 10-20%", "20%"),
        ("5%", "88+,AJs+,KQs,AKo"),
        ("10%", "77+,A9s+,KTs+,QTs+,AJo+,KQo"),
        ("15%", "77+,A7s+,K9s+,QTs+,JTs,ATo+,KTo+,QJo"),
        ("20%", "66+,A4s+,K8s+,Q9s+,J9s+,T9s,A9o+,KTo+,QTo+,JTo"),
    ],
)
def test_other_ways_to_write_a_range(text, same):
    assert weighted(HOLDEM, text) == weighted(HOLDEM, same)


@pytest.mark.parametrize(
    ("text", "combos"),
    [
        ("AAKKds", 6),
        ("AAKKss", 24),
        ("AsKs**", 1225),
        ("AsA", 3 * 1128 + 3 * 48 + 1),
        ("xxxx!A", 194_580),
        ("(AK)(AK),(AK)QJ", 30),
    ],
)
def test_omaha_parts(text, combos):
    assert len(Range.from_text(OMAHA, text)) == combos


def test_every_two_card_combo_has_its_own_cards():
    combos = all_combos(HOLDEM)
    assert np.array_equal(card_sets(combo_cards(combos, 2)), combos)


@given(st.integers(0, 16_431))
@settings(max_examples=20)
def test_an_omaha_class_is_read_by_its_name(number):
    classes = hand_classes(OMAHA)
    if "(" in classes.names[number]:
        hands = Range.from_text(OMAHA, str(classes.names[number]))
        assert classes_of(OMAHA, combo_cards(hands.combos, 4)).tolist() == [number] * classes.combos[number]


@pytest.mark.parametrize(
    ("game", "text", "says"),
    [
        ("holdem", "AA,KX7", "'KX7' is not understood in holdem. Write parts such as"),
        ("holdem", "AA:0,75", "ambiguous. Write a decimal point"),
        ("holdem", "AA:250", "over 100%"),
        ("holdem", "150%", "over 100%"),
        ("holdem", "AA:-1", "'-1' is not understood"),
        ("holdem", "AA:0.5:0.5", "out of place"),
        ("holdem", "AA:0", "holds no hand"),
        ("holdem", "", "holds no hand"),
        ("holdem", "AA!", "a hand is missing"),
        ("holdem", "50%(AA", "never closed"),
        ("holdem", "[50]AA", "never closed"),
        ("holdem", "AA)", "closes nothing"),
        ("holdem", "(" * 5000, "nested"),
        ("holdem", "AA-AKs", "its ends must"),
        ("holdem", "AK-Ax", "its ends must"),
        ("holdem", "A2-Kx", "its ends must"),
        ("holdem", "AsAs", "As is used twice"),
        ("short_deck", "AA,55", "'55' fits no hand of short_deck"),
        ("short_deck", "As5s", "fits no hand"),
        ("short_deck", "Ax5x", "fits no hand"),
        ("omaha", "AA***", "it has 5 cards"),
        ("omaha", "AKs", "may mean suited, or a spade"),
        ("holdem", "Kx", "may be any card, or a lower one"),
        ("holdem", "Q*s", "how it is suited, or stand for a spade"),
        ("holdem", "A5s-", "lower the kicker, or both cards"),
        ("holdem", "KxTx+", "raise the kicker, or both cards"),
        ("holdem", "AhKx", "any suit, or another suit"),
        ("holdem", "AKz", "not understood"),
        ("holdem", "AA:KK", "holds no hand"),
        ("holdem", "QQ+ !A:K", "Add brackets"),
        ("omaha", "Axx", "any card, or a card of one and the same suit"),
        ("omaha", "xxx", "any card, or a card of one and the same suit"),
        ("omaha", "AxxK", "any card, or a card of one and the same suit"),
        ("omaha", "AAxxx", "any card, or a card of one and the same suit"),
        ("omaha", "AAss", "single-suited, or two spades"),
        ("omaha", "AA:ds", "double-suited, or a diamond and a spade"),
        ("omaha", "AKo", "offsuit, or another rank"),
        ("omaha", "AAr", "rainbow, or another rank"),
        ("omaha5", "AAKKr", "rainbow, or another rank"),
        ("omaha5", "$op", "a second pair"),
        ("omaha", "AJ+", "nothing, or higher kickers"),
        ("omaha", "[AK]**", "a choice of one, or suited cards"),
        ("omaha", "[A-J]x", "its suit, or a further card"),
        ("omaha", "$2g", "one gap of two ranks, or any two gaps"),
        ("omaha", "{$L$L}", "only wrap it, or may forbid a pair"),
        ("omaha", "A{$L$L}", "not understood"),
        ("omaha", "15%6h", "no order of hands for six players"),
        ("omaha", "AA:9876", "put them before the colon"),
        ("omaha", "TT-76", "must differ alike"),
        ("omaha", "JT98-8765ds", "suited alike"),
        ("omaha", "RR+", "not understood"),
        ("omaha", "$dsAA", "not understood"),
        ("omaha", "(A)$B", "out of place"),
        ("omaha", "foo", "not understood"),
        ("omaha6", "[Ac,Kd,Qh,Js]" * 6, "over 300 ways"),
        ("omaha", "AsAs", "As is used twice"),
        ("omaha", "(AK)", "needs all 4 ranks"),
        ("omaha", "(AA)KQ", "fits no hand"),
        ("omaha_hilo", "15%", "no order of hands"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_ranges_name_cause_and_mend(game, text, says):
    with pytest.raises(DealsimError, match=says) as error:
        Range.from_text(GAMES[game], text)
    assert len(str(error.value)) < 300


@settings(max_examples=400)
@given(
    st.lists(
        st.sampled_from([*"AK52sohxyR*+-!,:@()[]/% .01e$", "AK", "[50]", "[/50]", "50%(", "ds", "٣"]), max_size=9
    ).map("".join)
)
def test_any_text_is_read_or_refused(text):
    with suppress(DealsimError):
        hands = Range.from_text(HOLDEM, text)
        assert 0 < hands.weights.min() <= hands.weights.max() < 3
        assert weighted(HOLDEM, describe(hands)) == weighted(HOLDEM, text)


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from([*"AK52sdhxyrRo*+-!,:()[]$", "(AK)", "[A-J]", "$ds", "ss", "np", "$B", "5%"]), max_size=7
    ).map("".join)
)
def test_any_omaha_text_is_read_into_words_or_refused(text):
    with suppress(DealsimError):
        assert hole_cards_in(text) >= 2
        hands = Range.from_text(OMAHA, text)
        assert hands.words
        assert len(np.unique(hands.combos)) == len(hands)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("AAKK", "two aces and two kings, in any suits"),
        ("AAKKr", "two aces and two kings, rainbow"),
        ("AAxx!AAA", "two aces, in any suits, but not three aces, in any suits"),
        ("AxKx:15%", "an ace of suit x and a king of suit x, and also the best 15% of hands"),
        ("66+$ds,$np@50", "from (two sixes) to (two aces), double-suited; or no pair, at weight 0.5"),
        ("hhxx", "two hearts and two cards of suit x, each letter a suit of its own"),
        ("K[2s,T]", "a king and either a two of spades or a ten"),
        ("A[2-4]", "an ace and a card of rank 4/3/2, in any suits"),
        ("random", "any hand"),
    ],
)
def test_an_omaha_range_in_words(text, words):
    assert Range.from_text(OMAHA, text).words == words


@pytest.mark.parametrize("name", ["holdem", "short_deck", "short_deck_trips", "omaha"])
def test_a_percentage_is_the_fewest_best_classes_that_reach_it(name):
    game, best_first = GAMES[name], (ORDERS / f"{name}.txt").read_text().split()
    classes, hands = hand_classes(game), Range.from_text(game, "15%")
    held = set(classes.names[classes_of(game, combo_cards(hands.combos, game.hole_cards))].tolist())
    assert held == set(best_first[: len(held)])
    assert sorted(best_first) == sorted(classes.names.tolist())
    last = classes.combos[classes.names == best_first[len(held) - 1]]
    assert len(hands) - last < 0.15 * len(all_combos(game)) <= len(hands)


def test_the_orders_are_those_of_equity_at_a_table_of_four(simulate):
    exact = pd.read_csv(ROOT / "docs" / "holdem-exact.csv").query("players == 4").sort_values("equity", ascending=False)
    assert (ORDERS / "holdem.txt").read_text().split() == exact["hand"].tolist()
    for game, text in orders(
        simulate(exact_starting_hands={"games": ["short_deck", "short_deck_trips"], "players": 4})
    ).items():
        assert (ORDERS / f"{game}.txt").read_text() == text
    # Neighbours in a true order differ by sampling error alone.
    omaha = pipeline.load(simulate(starting_hands={"games": "omaha", "players": 4, "deals": 1e7})).set_index("hand")
    omaha = omaha.loc[(ORDERS / "omaha.txt").read_text().split()].query("combos > 4")
    assert (
        0.95
        < rms(np.diff(omaha["equity"]) / np.hypot(omaha["equity_se"][1:].values, omaha["equity_se"][:-1].values))
        < 1.05
    )
    assert omaha["equity"].groupby(np.arange(len(omaha)) // 1000).mean().is_monotonic_decreasing


@pytest.mark.slow
def test_the_shipped_job_makes_the_shipped_orders(tmp_path):
    assert dealsim("run", ROOT / "configs" / "range-orders.toml", "--output", tmp_path).returncode == 0
    assert orders(tmp_path) == {path.stem: path.read_text() for path in ORDERS.glob("*.txt")}
