from contextlib import ExitStack

import pytest

import pipeline
from pipeline.studies.breakdown.view import charts
from tests.report.browser import choose, figure_of, figures_of, settled, table_rows


@pytest.fixture
def page_of(simulate, open_report):
    def made(**keys):
        output = simulate(breakdown=keys)
        return pages.enter_context(open_report(output)), pipeline.load(output)

    with ExitStack() as pages:
        yield made


def percent(text):
    return float(text.strip("± %")) / 100


def test_one_fact_is_bars_with_errors_and_a_heat_map_by_table_size(page_of):
    page, rows = page_of(games=["holdem", "short_deck"], players=[2, 6], by="best_category", deals=20_000)
    bars = choose(page, "breakdown-bars", game="short_deck", players=2, measure="equity")
    stored = rows.query("game == 'short_deck' and players == 2").set_index("best_category")
    shown = figures_of(page, "breakdown-bars")
    assert len(shown) == len(stored)
    for row in shown:
        assert percent(row["Value"]) == pytest.approx(stored["equity"][row["best_category"]], rel=1e-4)
        assert percent(row["Standard error"]) == pytest.approx(stored["equity_se"][row["best_category"]], rel=0.05)
    labels = bars.locator("svg text").all_text_contents()
    assert labels.index("quads") < labels.index("flush") < labels.index("full_house")
    assert {row["players"] for row in figures_of(page, "breakdown-heat-map")} == {"2", "6"}


def test_hands_are_a_grid_of_each_hands_own_share(page_of):
    page, _ = page_of(by=["hand", "flop_made", "flop_flush_draw"], hands=["88,AKs"])
    choose(page, "breakdown-grid-flop_made", flop_made="set")
    assert [(row["hand"], row["Value"]) for row in figures_of(page, "breakdown-grid-flop_made")] == [("88", "10.776%")]
    cells = figures_of(page, "breakdown-heat-map")
    assert {"flop_made", "flop_flush_draw"} < cells[0].keys()


def test_a_flop_is_found_by_its_ranks(page_of):
    page, rows = page_of(hands=["AsAh", "KK"], by="flop")
    figure_of(page, "breakdown-rows").locator("input").fill("k72")
    found = table_rows(settled(page).locator("#breakdown-rows"))
    assert {row[0] for row in found} == {"K72", "(K7)2", "(K2)7", "(72)K", "(K72)"}
    assert found[0][-1] == f"{rows.set_index('flop')['equity'][found[0][0]]:.2%}"
    assert page.locator("#breakdown-curve svg").count() == 1


def test_a_chance_alone_is_drawn_by_table_size(page_of):
    page, rows = page_of(players=[2, 9], where={"best_category": "quads+"}, deals=100_000)
    shown = {int(row["players"]): percent(row["Value"]) for row in figures_of(page, "breakdown-bars")}
    assert shown == pytest.approx(dict(zip(rows["players"], rows["chance"], strict=True)), rel=1e-4)


def test_a_chart_with_too_many_marks_is_left_out_and_the_page_says_so(page_of, monkeypatch):
    monkeypatch.setattr(charts, "MOST_MARKS", 100)
    page, rows = page_of(by=["hand", "flop_made"], deals=5000)
    assert page.locator(".chart").evaluate_all("charts => charts.map(({ id }) => id)") == ["breakdown-bars"]
    said = figure_of(page, "breakdown-rows").locator(".lead").text_content()
    assert f"by hand and flop_made is left out: it would have {len(rows):,} marks. The limit is 100." in said
