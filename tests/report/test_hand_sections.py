"""The sections on starting hands, in Chromium."""

import random
import re
import time

import numpy as np
import pandas as pd
import pytest

import pipeline
from pipeline.errors import InputError
from pipeline.poker.ranges.combos import combo_cards
from pipeline.poker.ranges.range import Range
from pipeline.poker.rules.catalog import GAMES
from pipeline.poker.tables.hand_classes import classes_of, hand_classes
from pipeline.report.hands.cells import HandCell
from pipeline.report.hands.searched import list_section
from pipeline.report.hands.section import hand_names
from pipeline.report.html.page import render_page
from pipeline.store.results import Results
from tests.helpers import ROOT, reference
from tests.report.browser import choose, figure_of, lead_of, pixels, saved, screenshot, table_rows

CELL_CORNERS = """chart => {
    const view = chart.drawn.view, [x, y] = view.origin();
    const along = (axis, at) => view.scale(axis).domain().map(rank => Math.round(at + view.scale(axis)(rank) + 8));
    return [along('y', y), along('x', x)];
}"""
PARTS = {
    2: "AA ak KA 27o T9s 109s AsKs KhAs A♠K♠ AsAh AhAs AsAs Ax Axs Qxs Qxo K* xA TT+ 22+ ATs+ A2o+ K9+ T9s+ AsTs+ "
    "99-22 66-JJ A5s-A2s JTs-76s AKs-QTs A5s-A2o AsKs-AsTs AAs AAo Ax-Kx AK-A9+ 15% 5-15% 30%-10% 100% 120% 0% "
    "any xx x AKQ AKz 1A",
    4: "AA AAxx aa** AAKK kaka AAKKds AAKK$ss $ds $np AA$np AKds$np AsAhKsKh AsKsxx AsK AKs AsAs 1010 10s9s (AK)(AK) "
    "(KA)JQ (AK)AK (AKQJ) (AKQJT) (AA)KK AAAA AAAAK xxxx xxxxx 2% 1-3% random AK?",
}
JOINS = [
    *("{}, {}", "{} {}", "{};{}", "{}!{}", "{} !{}", "!{}, {}", "{}, {}:0", "{}: 0.5, {}@50", "{{{}, {}}}", "'{} {}'"),
    *("50%({},{})", "0%({}),{}", "[50]{}[/50],[0]{}[/0]", "({}, {})!AA", "({}, {}", "{}) {}", "{}:150,{}", "{}:0,5 {}"),
]
# The page need not know these, but must not misread them.
RARER_PARTS = {
    2: "Kx Ax+ Kxs+ Q*s K*o A TT- AsKs- AxKx AxKy RR ss AK$s [A-J]2 A[2,3] Q+ 0.5% 6%",
    4: "AxKx Ax*x AxxK Axx AAx AsKx Asx xx xxx xyzw AAss ss ds AAnp ds$np $dsnp AAKKr QQ+ JT98-8765 9s8s7h6h- RROO "
    "(AA) (AKQJ)$np AKs$ds [A-J]KK A[2,3] $nt $B",
}
RARER_JOINS = ["{}:{}", "{}:50%,{}", "{}!({})", "({},{})$np", "{}:22+,{}", "{}:5[2-4],{}", "0.5%, AA,{}!{}"]


@pytest.fixture(scope="module")
def search(browser):
    """What the page finds for each text, and what it says."""
    page = browser.new_page()
    page.add_script_tag(path=ROOT / "pipeline" / "report" / "html" / "assets" / "ranges.js")
    yield lambda game, texts: page.evaluate(
        "([texts, table]) => texts.map(text => readRange(text, table))"
        ".map(({ found, problems }) => [found.join(), problems])",
        [texts, hand_names(game, hand_classes(game).names.tolist())],
    )
    page.close()


def classes_touched(game, text):
    try:
        combos = Range.from_text(game, text).combos
    except InputError:
        return ""
    return ",".join(hand_classes(game).names[np.unique(classes_of(game, combo_cards(combos, game.hole_cards)))])


def mixed(parts, joins, count):
    rng = random.Random(1)
    return [*parts, *(rng.choice(joins).format(*rng.sample(parts, 2)) for _ in range(count))]


@pytest.mark.parametrize(("name", "count"), [("holdem", 600), ("short_deck", 100), ("omaha", 40)])
def test_the_page_reads_the_common_forms_as_equity_does(search, name, count):
    game = GAMES[name]
    texts = mixed(PARTS[game.hole_cards].split(), JOINS, count)
    for text, (found, problems) in zip(texts, search(game, texts), strict=True):
        if not (expected := classes_touched(game, text)):
            assert problems or not found, text
        elif re.match(r"[{' ]*\d+%[,; ]+[^! ]|.*!xx?x*(\W|$)", text):  # perhaps a label, or x as a suit
            assert (found, problems[0][:24]) == ("", "The search does not know"), text
        else:
            assert (found, problems) == (expected, []), text


@pytest.mark.parametrize(("name", "count"), [("holdem", 600), ("omaha", 60)])
def test_the_page_misreads_no_other_form(search, name, count):
    game = GAMES[name]
    texts = mixed(RARER_PARTS[game.hole_cards].split(), JOINS, count)
    texts += mixed(PARTS[game.hole_cards].split(), RARER_JOINS, count)[-count:]
    texts += reference("dialects.csv").query("game == @name")["range"].tolist()
    for text, (found, problems) in zip(texts, search(game, texts), strict=True):
        assert problems or found == classes_touched(game, text), text


def test_the_page_answers_any_long_text_at_once(search):
    runs = ["1", "1.", "(AK)", "(", "' ", "AsKs,", "AA,", "ds", "x", "\u0301\u0316"]
    texts = [f"A,{run * (length // len(run))}?" for run in runs for length in (29_000, 100_000)]
    start = time.monotonic()
    assert all(problems for _, problems in search(GAMES["omaha"], texts))
    assert time.monotonic() - start < 10


@pytest.fixture(scope="module")
def thin(simulate):
    return simulate(starting_hands={"players": [2, 3], "deals": 100})


def test_hands_that_are_not_shown_are_blank_and_noise_is_not_called_best(open_report, thin):
    hands = pipeline.load(thin, "starting_hands", players=3)
    assert 20 < (hands["dealt"] == 0).sum() < 100
    with open_report(thin) as page:
        for suits in ("", "s", "o"):
            chart = choose(page, "holdem-heat-map", players=3, suits=suits)
            shown = screenshot(chart)[np.ix_(*chart.evaluate(CELL_CORNERS))]
            is_coloured = (shown < 250).any(axis=2).ravel()
            assert list(is_coloured) == list((hands["dealt"] > 0) & hands["hand"].str.endswith(suits))
            assert lead_of(page, "holdem-heat-map").count("the sample cannot tell") == 2
        assert "Among 78 offsuit hands" in lead_of(page, "holdem-heat-map")
        assert (pixels(saved(page, "holdem-heat-map", "png")[1], page) < 250).any(axis=2).mean() < 0.45
        assert "Hold'em · 3 players · Equity · Offsuit only" in saved(page, "holdem-heat-map")[1].decode()
        assert lead_of(page, "holdem-suited") == "The sample is too small to show what being suited is worth."


def test_an_exact_list_is_ranked_before_rounding(open_report, thin, tmp_path):
    game, classes = GAMES["omaha"], hand_classes(GAMES["omaha"])
    equities = 0.5 + 1e-11 * np.random.default_rng(1).permutation(len(classes.names))
    columns = dict(zip(["hand", "combos", "ranks", "suits"], classes, strict=True))
    hands = pd.DataFrame(columns).assign(players=2, equity=equities)
    section = list_section(game, [HandCell(game, 2, hands.assign(win_rate=equities, tie_rate=0.0))], len(hands))
    (tmp_path / "report.html").write_text(render_page([section], Results(thin), ""), "utf-8")
    best_first = hands.sort_values("equity", ascending=False)["hand"].tolist()
    with open_report(tmp_path / "report.html") as page:
        table = page.locator("#omaha-exact-table")
        assert [row[:2] for row in table_rows(table)] == [[best_first[at], str(at + 1)] for at in range(15)]
        assert f"{best_first[0]} has the highest equity" in lead_of(page, "omaha-exact-table")
        table.get_by_role("button", name="equity").press("Enter")
        assert table_rows(choose(page, "omaha-exact-table"))[0][:2] == [best_first[-1], "16,432"]
        choose(page, "omaha-exact-table", ranks="Quads")
        assert lead_of(page, "omaha-exact-table").startswith("Among 13 hands at a table of 2")
        caption = figure_of(page, "omaha-exact-table").locator(".caption").inner_text()
        assert caption == "Omaha · 2 players · Quads · exact, over every possible deal"
