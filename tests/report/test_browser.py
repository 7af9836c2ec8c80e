"""The report in real Chromium."""

import re
from itertools import combinations

import pandas as pd
import pytest

import pipeline
from tests.example_hands import EXAMPLES
from tests.helpers import FORMAT_1
from tests.report.browser import (
    choose,
    figures_of,
    laid_out,
    lead_of,
    luminance,
    settled,
    spilling_in_print,
    table_rows,
)

CELLS = """chart => [...chart.querySelectorAll('.mark-rect.role-mark path')].filter(cell => cell.__data__.datum.hand)
    .map(cell => [cell.__data__.datum.hand, cell.getAttribute('fill')])"""
LABELS = """chart => [...chart.querySelectorAll('.mark-text.role-mark text')]
    .map(t => [t.textContent, t.getAttribute('fill')])"""


def heat_map(chart):
    texts = [text for text, _ in chart.evaluate(LABELS)]
    return dict(zip(texts[: len(texts) // 2], map(float, texts[len(texts) // 2 :]), strict=True))


def test_the_heat_map_shows_the_parquet_under_every_control(open_report, small_run):
    table = pipeline.load(small_run.output, "starting_hands", game="holdem").set_index(["players", "hand"])
    ten = table.loc[10]
    expected = {
        "equity": 100 * ten["equity"],
        "win_rate": 100 * ten["win_rate"],
        "tie_rate": 100 * ten["tie_rate"],
        "win_or_tie": 100 * (ten["wins"] + ten["ties"]) / ten["dealt"],
        "fair_shares": 10 * ten["equity"],
    }
    with open_report(small_run.output) as page:
        for measure, values in expected.items():
            chart = choose(page, "holdem-heat-map", players=10, measure=measure)
            assert heat_map(chart) == pytest.approx(values.to_dict(), rel=0.005, abs=0.0051)
            best = values.idxmax()
            assert measure == "tie_rate" or f"169 hands at a table of 10, {best} has the" in lead_of(
                page, "holdem-heat-map"
            )
        assert "Equity over 1/n" in chart.text_content()
        assert set(heat_map(choose(page, "holdem-heat-map", suits="o"))) == {hand for hand in ten.index if "o" in hand}

        colourings = []
        for settings in ({"suits": "", "measure": "equity"}, {"span": "fixed"}, {"spacing": "log"}):
            cells = choose(page, "holdem-heat-map", **settings).evaluate(CELLS)
            colourings.append(dict(cells))
            for (_, fill), (_, ink) in zip(cells, chart.evaluate(LABELS), strict=False):
                assert (1.05 / (luminance(fill) + 0.05) if ink == "#fff" else (luminance(fill) + 0.05) / 0.05) >= 4.45
        brightest = [luminance(colours["AA"]) for colours in colourings]
        assert brightest[0] > brightest[2] > brightest[1]

        legend = choose(page, "holdem-heat-map", players=2, span="").locator(
            ".role-legend-label text:not([opacity='0'])"
        )
        assert legend.all_text_contents() == ["40", "50", "60", "70", "80"]  # on the log scale
        choose(page, "holdem-heat-map", players=10)

        chart.locator("text", has_text="AKs").hover()
        tip = page.locator("#tooltip").inner_text()
        assert all(f"{ten.loc['AKs', count]:,}" in tip for count in ("dealt", "wins", "ties"))
        assert float(re.search(r"± ([\d.]+)", tip)[1]) == pytest.approx(100 * ten.loc["AKs", "equity_se"], rel=0.05)

        worth = heat_map(choose(page, "holdem-suited", players=10))
        assert worth["T9"] == pytest.approx(100 * (ten["equity"]["T9s"] - ten["equity"]["T9o"]), abs=0.051)
        lines = choose(page, "holdem-as-the-table-fills", chosen="qq 109s, a2")
        assert set(lines.locator(".role-legend-label").all_text_contents()) == {"QQ", "T9s", "A2s", "A2o"}
        choose(page, "holdem-as-the-table-fills", chosen="QQ+, 27o")
        assert lines.locator(".role-legend-label").all_text_contents() == ["AA", "KK", "QQ", "72o"]
        choose(page, "holdem-as-the-table-fills", chosen="QQ+, 27o, AKz")
        assert lines.locator(".role-legend-label").all_text_contents() == ["No hand"]
        assert page.locator(".problems:visible").inner_text().startswith("“AKz” is not understood. Write parts such as")
        assert choose(page, "holdem-as-the-table-fills", chosen="any").locator(".role-legend-label").count() == 24
        assert page.locator(".problems:visible").inner_text() == "Only the best 24 of these 169 hands are drawn."


def test_the_omaha_table_searches_sorts_and_pages_by_keyboard(open_report, small_run):
    hands = pipeline.load(small_run.output, "starting_hands", game="omaha", players=10).set_index("hand")
    with open_report(small_run.output) as page:
        page.locator(".group:has(#omaha-table) [name=players]").focus()
        for key in ["ArrowDown", "Tab", "k", "a", "k", "a"]:
            page.keyboard.press(key)
        table = settled(page).locator("#omaha-table")
        kings_and_aces = hands.loc[["(AK)(AK)", "(AK)AK", "AAKK"]].sort_values("equity", ascending=False)
        assert [(row[0], row[2], row[6]) for row in table_rows(table)] == [
            (hand.Index, f"{hand.equity:.2%}", f"{hand.dealt:,}") for hand in kings_and_aces.itertuples()
        ]
        for search in ("AAKKds", "As Ah Ks Kh"):
            assert [row[0] for row in table_rows(choose(page, "omaha-table", search=search))] == ["(AK)(AK)"]
        assert table_rows(choose(page, "omaha-table", search="JT98 ds")) == []
        assert "Join it to the ranks before it" in page.locator(".problems:visible").inner_text()
        choose(page, "omaha-table", search="(KA)", suits="Double-suited", ranks="Two pair")
        assert [row[0] for row in table_rows(table)] == ["(AK)(AK)"]
        choose(page, "omaha-table", search="", suits="", ranks="")
        for button in ("dealt", "Next"):
            table.get_by_role("button", name=button).press("Enter")
            settled(page)
        assert [row[6] for row in table_rows(table)] == [f"{count:,}" for count in hands["dealt"].nlargest(30)[15:]]
        assert laid_out(page, "screen", 400).locator("#omaha-table output").inner_text() == "16 to 30 of 16,432"
        settled(page).reload()
        assert table_rows(settled(page).locator("#omaha-table"))[0][0] == hands["dealt"].idxmax()


def test_the_other_sections_follow_their_controls(open_report, small_run):
    def cell(table):
        return pipeline.load(small_run.output, table, game="omaha", players=3)

    def data(chart, mark):
        return chart.evaluate(
            f"chart => [...chart.querySelectorAll('.mark-{mark}.role-mark path')].map(m => m.__data__.datum)"
        )

    with open_report(small_run.output) as page:
        means = pipeline.load(small_run.output, "edge_summary")["mean"].tolist()
        assert [point["mean"] for point in data(page.locator("#edge-means"), "symbol")] == pytest.approx(
            means, abs=1e-7
        )
        omaha = pipeline.load(small_run.output, "edge_summary", game="omaha", players=9).set_index("street")
        (row,) = (row for row in table_rows(page.locator("#edge")) if row[0] == "Omaha, 9 players")
        assert row[2].startswith(f"{omaha.loc['flop', 'mean']:.2%}")
        dots = [dot.bounding_box() for dot in page.locator("#edge-means .mark-symbol.role-mark path").all()]
        assert all(max(abs(a["x"] - b["x"]), abs(a["y"] - b["y"])) > 7 for a, b in combinations(dots, 2))
        bars = data(choose(page, "edge-histogram", game="omaha", players=3, street="flop"), "rect")
        assert (sum(bar["deals"] for bar in bars), {bar["street"] for bar in bars}) == (300, {"flop"})
        mean = cell("edge_summary").set_index("street").loc["flop", "mean"]
        assert lead_of(page, "edge-histogram").startswith(f"In 300 deals on the flop, the mean edge is {mean:.2%}")
        worst = cell("edge_samples").query("street == 'flop'").nlargest(1, "edge").iloc[0]
        drawn = page.locator("#edge .deal:visible").first
        assert f"Edge {worst['edge']:.1%}" in drawn.inner_text()
        assert drawn.locator("b").count() == 3 * 4 + 3

        dots = data(choose(page, "bankroll-outcomes", game="omaha", players=3), "symbol")
        assert [dot["median"] for dot in dots] == pytest.approx(cell("bankroll_summary")["median"].tolist())
        medians = [float(row[1].replace(",", "")) for row in table_rows(page.locator("#bankroll figure").first)]
        assert medians == pytest.approx(cell("bankroll_summary")["median"].tolist(), abs=0.5)

        assert "seed = 7" in page.locator("#about").inner_text()


def test_table_sizes_are_drawn_to_scale(open_report, simulate):
    cells = {"players": [3, 4, 7], "deals": 20}
    with open_report(simulate(starting_hands=cells, edge=cells | {"streets": "turn"})) as page:
        for chart in ("edge-means", "holdem-as-the-table-fills"):
            labels = page.locator(f"#{chart} .role-axis-label").first.locator("text")
            assert labels.all_text_contents() == ["3", "4", "7"]
            three, four, seven = (label.bounding_box()["x"] for label in labels.all())
            assert seven - four == pytest.approx(3 * (four - three), abs=3)


def test_the_exact_table_is_drawn_beside_the_sampled_one(open_report):
    exact = pipeline.load(FORMAT_1 / "job", "exact_starting_hands", players=3).set_index("hand")
    with open_report(FORMAT_1 / "job") as page:
        shown = heat_map(choose(page, "holdem-exact-heat-map", players=3, measure="tie_rate"))
        assert shown == pytest.approx((100 * exact["tie_rate"]).to_dict(), abs=0.0051)
        assert page.locator("#sampled-and-exact .lead").first.inner_text().startswith("The sampled table agrees")


def test_the_verdict_names_what_it_could_not_check(simulate, command):
    sampled = {"games": ["short_deck", "omaha"], "players": [2, 5, 6], "deals": 1000}
    shown = command(
        "show", simulate(starting_hands=sampled, exact_starting_hands={"games": "short_deck", "players": 2})
    )
    assert "want of an exact table: Short deck at 5, 6 players; Omaha." in " ".join(shown.out.split())


def test_it_fits_a_phone_and_paper_and_every_chart_has_its_figures_as_text(open_report, small_run):
    with open_report(small_run.output, width=360) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.locator(".chart > svg").count() == page.locator(".chart").count() >= 10
        page.locator("#holdem-heat-map text", has_text="72o").tap()
        assert "Standard error" in page.locator("#tooltip").inner_text()
        for chart in page.locator(".chart").all():
            assert len(figures_of(page, chart.get_attribute("id"))[0]) >= 3
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert spilling_in_print(page) == []


def test_names_stay_text(open_report, awkward):
    for output in awkward.outputs.values():
        with open_report(output) as page:
            everyone = page.locator("#audit-accounts, #bankroll .panel").first
            assert sorted(row[0] for row in table_rows(everyone)) == sorted(awkward.names)
            assert "$players" in page.locator(".chart").first.text_content()
            assert page.locator("img").count() == 0


def test_histories_show_the_chosen_accounts_luck_and_names_stay_text(open_report, awkward, tmp_path):
    text = (EXAMPLES / "pokerstars.txt").read_text()
    for old, new in zip(("north", "east", "west"), awkward.names[::3] + awkward.names[4:5], strict=True):
        text = text.replace(old, new)
    (tmp_path / "hands").write_text(text)
    all_ins = pipeline.histories([tmp_path / "hands", EXAMPLES / "ggpoker.txt"], tmp_path / "out").all_ins
    own = all_ins[(all_ins["account"] == awkward.names[0]) & ~all_ins["tournament"]]
    with open_report(tmp_path / "out", width=360) as page:
        page.select_option("[name=account]", label=f"{awkward.names[0]} (PokerStars, cash)")
        points = settled(page).locator("#histories-luck .mark-symbol.role-mark path")
        drawn = points.evaluate_all("points => points.map(point => point.__data__.datum.luck)")
        assert drawn == pytest.approx([0, *(own["luck"] / own["big_blind"]).cumsum()])
        assert page.locator("#histories-fees .mark-symbol.role-mark path").count() == 4
        assert (page.locator("img").count(), page.evaluate("document.documentElement.scrollWidth")) == (0, 360)


def test_the_smallest_output_gets_a_page(open_report, simulate):
    cell = {"games": ["holdem", "omaha"], "players": 3}
    output = simulate(
        starting_hands=cell | {"deals": 1},
        edge=cell | {"deals": 1, "keep_samples": 0},
        bankroll=cell | {"paths": 1, "hands": 1, "scenario": {"min_edge": 0.9}},
        detection=cell | {"accounts": 1, "offers": 1},
    )
    with open_report(output) as page:
        choose(page, "holdem-heat-map", measure="tie_rate", spacing="log")
        assert page.locator(".chart > svg").count() == page.locator(".chart").count()
        for suits in page.locator("#holdem [name=suits] option").all():
            choose(page, "holdem-heat-map", suits=suits.get_attribute("value"))
        assert page.locator("#holdem-as-the-table-fills").count() == 0  # one table size makes no line
        means = page.locator("#edge-means").text_content()
        for row in pipeline.load(output, "edge_summary").itertuples():
            assert (row.game[1:4] in means, f"{row.mean:.2%}" in means) == (True, True)
        labels = page.locator("#bankroll-fans .role-axis-label text:not([opacity='0'])").all_text_contents()
        assert sorted(labels) == ["0", "0", "1", "1"]  # one hand and no profit: both axes run from 0 to 1
        assert not re.search(r"\b(nan|NaN|undefined|null)\b", page.locator("main").inner_text())


def test_a_kept_column_that_is_named_like_a_head_hides_no_figure(open_report, simulate):
    spots = pd.DataFrame({"hands": ["AsAh KsKh"], "board": "2c7d9hJs", "win": "yes"})
    with open_report(simulate(price={"files": spots, "keep": "win"})) as page:
        listing = page.locator("#prices-spots")
        shown = dict(zip(listing.locator("th").all_inner_texts(), table_rows(listing)[0], strict=True))
    assert (shown["win"], shown["win (input)"]) == (f"{42 / 44:.2%}", "yes")
