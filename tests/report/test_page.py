"""What the page does for any section, tried on a made-up one."""

from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from pipeline.report.html.figures import draw_figures
from pipeline.report.html.page import render_page
from pipeline.report.model import (
    Chart,
    Column,
    Group,
    Link,
    Listing,
    Section,
    Varying,
    anchor,
    cell_controls,
    words,
)
from pipeline.report.style import category, name_height, names_axis, number, whole_names
from pipeline.store.results import Results
from tests.helpers import FORMAT_1
from tests.report.browser import (
    A4_WIDTH,
    assert_printed_well,
    choose,
    figure_of,
    figures_of,
    laid_out,
    lead_of,
    saved,
    screenshot,
    settled,
    spilling_in_print,
    table_rows,
)
from tests.report.conftest import AWKWARD

NAMES = [f"the usual table, with the cash-out fee raised to {fee}%" for fee in (2, 10)] + ["W" * 30, *AWKWARD[:2]]
CELL = ["game", "players"]


def made_up_section(account_count=12):
    cells = [("holdem", 3), ("holdem", 6), ("omaha", 3)]
    rows = pd.DataFrame(
        [(game, players, name, players + place) for game, players in cells for place, name in enumerate(NAMES)],
        columns=[*CELL, "name", "size"],
    )
    encoding = {
        "x": number("size", "Size"),
        "y": category("name", axis=names_axis(16)),
        "color": category("name", legend=whole_names() | {"direction": "vertical"}),
        "tooltip": [category("name", "Name"), number("size", "Size", format=".1f")],
    }
    height = len(NAMES) * name_height(NAMES, 16)
    note = Varying.of(rows, ["players"], lambda part: f"Bars start at {part['size'].min()}. {AWKWARD[0]}")
    chart = Chart("bars", "Sizes", {"mark": "bar", "encoding": encoding}, rows, note, height, figure_per=CELL)
    wide = [
        words("name", written=lambda name: Link(name, anchor("bars", players=3))),
        *(Column(f"column {place}", "size", f"{place + 10},345,67{{}}".format) for place in range(14)),
    ]
    lead = Varying.of(rows, CELL, lambda part: f"The largest is {part['size'].max()}.")
    odd = [*AWKWARD, "José", "two  gaps"]
    names = [*(f"player {number}" for number in range(account_count - len(odd), 0, -1)), *odd]
    accounts = pd.DataFrame({"account": names, "offers": "12"})
    link = Link("player 7", anchor("bars", game="omaha", players=3))
    columns = [words("account", written=lambda name: link if name == link.text else name), Column("offers", "offers")]
    groups = [
        Group(cell_controls(rows), [chart, Listing("Wide", rows.drop_duplicates(CELL), wide, by=CELL)], lead),
        Group(
            [], [Listing("Accounts", accounts, columns, name="accounts", searched=["account"], table="audit_accounts")]
        ),
    ]
    return Section("made-up", "Made up", "", groups, "300 deals")


def written(section, folder):
    (folder / "report.html").write_text(render_page([section], Results(FORMAT_1 / "job"), "my results"), "utf-8")
    return folder / "report.html"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return written(made_up_section(), tmp_path_factory.mktemp("page"))


def words_in(svg):
    return " ".join(ElementTree.fromstring(svg).itertext())


def test_words_follow_the_controls_and_outlast_a_reload(open_report, report):
    with open_report(report) as page:
        assert lead_of(page, "bars") == "The largest is 10."
        choose(page, "bars", game="omaha")
        assert (lead_of(page, "bars"), page.locator(".panel:visible").count()) == (
            "There are no results for this choice.",
            0,
        )
        choose(page, "bars", players=3)
        page.get_by_label("Search by account").fill("player 3")
        page.get_by_role("link", name="About this run").click()
        settled(page).reload()
        assert lead_of(settled(page), "bars") == "The largest is 7."
        assert page.locator(".caption").all_inner_texts() == [*["Omaha · 3 players · 300 deals"] * 2, "300 deals"]
        assert figure_of(page, "bars").locator("figcaption").inner_text() == f"Bars start at 3. {AWKWARD[0]}"
        assert table_rows(page.locator("#accounts")) == [["player 3", "12"]]


def test_a_chart_is_read_as_text_and_saved_as_it_is_set(open_report, report):
    with open_report(report, width=360) as page:
        for players in (6, 3):
            choose(page, "bars", players=players)
            assert figures_of(page, "bars") == [
                {"Name": name, "Size": f"{players + place}.0"} for place, name in enumerate(NAMES)
            ]
        labels = [label.bounding_box() for label in page.locator("#bars .role-axis-label").last.locator("text").all()]
        assert len(labels) == len(NAMES)
        assert all(upper["y"] + upper["height"] < lower["y"] for upper, lower in pairwise(labels))
        name, svg = saved(page, "bars")
        assert (name, saved(page, "bars", "png")[1][:4]) == ("bars-holdem-3.svg", b"\x89PNG")
    for text in (words_in(svg), words_in(dict(draw_figures([made_up_section()]))[name])):
        assert all(part in text for part in ["Sizes", "Hold'em · 3 players · 300 deals", "Bars start at 3. </script>"])
        assert all(text.count(name) == 2 for name in NAMES[:2])  # on the axis and in the legend


def test_a_long_listing_is_searched_and_links_to_a_setting(open_report, tmp_path):
    with open_report(written(made_up_section(100_000), tmp_path)) as page:
        listing, search = page.locator("#accounts"), page.get_by_label("Search by account")
        assert listing.locator("output").inner_text() == "1 to 15 of 100,000"
        for name in AWKWARD:
            search.fill(name)
            assert table_rows(listing)[0] == [name, "12"]
        search.fill(" PLAYER 7")
        assert listing.locator("output").inner_text() == "1 to 15 of 11,111 with “PLAYER 7”, of 100,000 in all"
        listing.get_by_role("link", name="player 7").press("Enter")
        assert figure_of(settled(page), "bars").locator(".caption").inner_text().startswith("Omaha · 3 players")
        assert abs(figure_of(page, "bars").bounding_box()["y"]) < 2
        page.go_back()
        assert lead_of(settled(page), "bars") == "The largest is 7."
        assert 0 <= listing.get_by_role("link", name="player 7").bounding_box()["y"] < 900
        assert page.locator("img").count() == 0


def test_a_listing_that_does_not_fit_says_so_and_gives_a_command(open_report, tmp_path, monkeypatch):
    monkeypatch.setattr("pipeline.report.html.page.LIST_BYTES", 11_000)
    with open_report(written(made_up_section(5000), tmp_path)) as page:
        held = page.locator("#accounts output").inner_text().split()[4]
        assert 300 < int(held) < 600
        assert page.locator("#accounts .rest").inner_text() == (
            f"This page holds the first {held} of 5,000 rows. For all of them, run\n"
            "dealsim show 'my results' --table audit_accounts --csv"
        )
        page.get_by_label("Search by account").fill("player 7")
        assert page.locator("#accounts output").inner_text() == f"None with “player 7”, of {held} on this page"
        assert "dealsim show 'my results' --table edge_samples --csv" in page.locator("#about").inner_text()


def test_a_name_is_found_without_its_accents_and_with_its_spaces(open_report, report):
    with open_report(report) as page:
        for typed, name in {"jose": "José", "two  gaps": "two  gaps", "TWO GAPS": "two  gaps"}.items():
            page.get_by_label("Search by account").fill(typed)
            assert table_rows(page.locator("#accounts")) == [[name, "12"]]


def test_a_reload_keeps_the_place_and_a_step_back_the_settings(open_report, small_run):
    with open_report(small_run.output) as page:
        page.get_by_role("link", name="What colluders take").click()
        choose(settled(page), "bankroll-outcomes", players=3)
        place = page.locator("#bankroll").bounding_box()["y"]
        page.reload()
        assert settled(page).locator("#bankroll").bounding_box()["y"] == pytest.approx(place, abs=2)
        page.go_back()
        assert "3 players" in lead_of(settled(page), "bankroll-outcomes")
        assert page.evaluate("scrollY") == 0


def test_turning_a_phone_keeps_a_lists_page(open_report, small_run):
    with open_report(small_run.output, width=360) as page:
        figures_of(page, "holdem-heat-map")
        figure_of(page, "holdem-heat-map").get_by_role("button", name="Next").click()
        assert "16 to 30 of 169" in figure_of(laid_out(page, "screen", 740), "holdem-heat-map").inner_text()


@pytest.mark.parametrize(("width", "landscape"), [(1100, True), (360, False)])
def test_on_paper_charts_are_whole_and_wide_and_stay_with_their_headings(open_report, small_run, width, landscape):
    with open_report(small_run.output, width=width) as page:
        assert_printed_well(page.pdf(format="A4", landscape=landscape), page.locator("h2").all_inner_texts())


def test_all_is_drawn_only_once_the_charts_fit_a_width_of_which_no_event_has_told(open_report, report):
    narrowed = """async () => {
        const seen = [];
        for (const width of [500, 400]) {
            document.body.style.maxWidth = `${width}px`;
            await allDrawn();
            seen.push([document.body.ariaBusy, bars.drawn.vgSpec.width - bars.clientWidth]);
        }
        return seen;
    }"""
    with open_report(report) as page:
        assert page.evaluate(narrowed) == [["false", 0]] * 2
        chart = page.locator("#bars svg").element_handle()
        laid_out(page, "screen", 1000)  # the chart keeps its width, and so is not drawn again
        assert chart.evaluate("svg => svg.isConnected")


def test_a_wide_table_is_printed_whole_and_on_white(open_report, report):
    with open_report(report, color_scheme="dark") as page:
        assert spilling_in_print(page) == []
        legend = screenshot(laid_out(page, "print", A4_WIDTH).locator("#bars .role-legend-label").first)
        assert (np.median(legend), legend.min() < 80) == (255, True)
        assert (page.locator("select:visible, button:visible").count(), page.locator(".caption:visible").count()) == (
            0,
            3,
        )


@pytest.mark.parametrize("is_forced", [False, True])
def test_the_dark_theme_keeps_a_chart_legible_and_saves_it_light(is_forced, open_report, report):
    with open_report(report, color_scheme="dark") as page:
        page.context.new_cdp_session(page).send("Emulation.setAutoDarkModeOverride", {"enabled": is_forced})
        for part in ("#bars .role-legend-label", "#bars .role-axis-title", ".caption", "td:visible"):
            shown = screenshot(page.locator(part).first)
            assert (np.median(shown) < 50, shown.max() > 140) == (True, True), part
        assert b'fill="#ffffff"' in saved(page, "bars")[1]


def test_a_tooltip_stays_by_its_mark_on_a_phone(open_report, report):
    with open_report(report, width=360) as page:
        bar, tip = page.locator("#bars .mark-rect.role-mark path").first, page.locator("#tooltip")
        bar.tap()
        assert NAMES[0] in tip.inner_text()
        assert 0 <= tip.bounding_box()["x"] <= 360 - tip.bounding_box()["width"]
        gap = tip.bounding_box()["y"] - bar.bounding_box()["y"]
        page.evaluate("scrollBy(0, 400)")
        assert tip.bounding_box()["y"] - bar.bounding_box()["y"] == pytest.approx(gap, abs=1)
        page.locator("#about h2").tap()
        assert tip.is_hidden()
