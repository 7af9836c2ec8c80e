"""Tables of hands that may be too long for the page, and `show --hand`."""

import io
import shlex

import pandas as pd
import pytest

import pipeline
from pipeline.cli.views import view_of
from pipeline.report.hands import searched
from pipeline.report.html import write_report
from pipeline.report.page_size import largest_share
from pipeline.store.results import Results
from tests.report.browser import choose, settled, table_rows

LIST = "omaha5-table"


@pytest.fixture(scope="module")
def output(simulate):
    return simulate(starting_hands={"games": ["holdem", "omaha5"], "players": 6, "deals": 3e6})


@pytest.fixture(scope="module")
def hands(output):
    return pipeline.load(output, game="omaha5").set_index("hand")


def single_suited(hands, ranks):
    return hands.query("ranks == @ranks and suits == '2-1-1-1'").sort_values("equity", ascending=False)


def first_by(page, head):
    page.locator(f"#{LIST}").get_by_role("button", name=head, exact=True).click()
    return table_rows(settled(page).locator(f"#{LIST}"))[0][0]


def test_only_the_largest_lists_are_cut():
    assert [largest_share([10, 500, 70], room) for room in (580, 180, 90)] == [float("inf"), 100, 40]


def test_the_page_holds_every_five_card_hand(open_report, output, hands):
    with open_report(output) as page:
        assert len(page.content()) < 10e6
        for ranks in ("JT964", "KQJT9"):
            rows, expected = table_rows(choose(page, LIST, search=f"{ranks}ss")), single_suited(hands, ranks)
            assert [(row[0], row[2], row[5], row[6]) for row in rows] == [
                (hand.Index, f"{hand.equity:.2%}", f"{hand.tie_rate:.2%}", f"{hand.dealt:,}")
                for hand in expected.itertuples()
            ]
        assert choose(page, LIST, search="").locator("output").inner_text() == "1 to 15 of 134,459"
        assert page.locator(".rest:visible").count() == 0
        assert hands["tie_rate"][first_by(page, "tie")] == hands["tie_rate"].max()


@pytest.mark.slow
@pytest.mark.parametrize("has_all_names", [True, False])
def test_a_list_that_is_cut_counts_truly_and_its_command_has_the_rest(
    open_report, output, hands, command, tmp_path, monkeypatch, has_all_names
):
    monkeypatch.setattr(searched, "LIST_BYTES", 600_000)
    monkeypatch.setattr(searched, "MOST_NAMES", 200_000 if has_all_names else 0)
    results = Results(output)
    with open_report(write_report(view_of(results), results, str(tmp_path), None)) as page:
        for head, column in {"tie": "tie_rate", "win": "win_rate", "dealt": "dealt"}.items():
            assert hands[column][first_by(page, head)] == hands[column].max()
        choose(page, LIST, search="AA,Ks!$ds", suits="3-1-1", ranks="Two pair")
        matches = hands[hands["ranks"].str.contains("AA|K") & (hands["suits"] == "3-1-1")]["ranks"]
        count = matches.map(lambda ranks: len({*ranks}) == 3 and max(map(ranks.count, ranks)) == 2).sum()
        assert f"of {count:,} matches" in page.locator(f"#{LIST} .rest").inner_text()
        assert "of 134,459 matches" in choose(page, LIST, search="", suits="", ranks="").inner_text()
        listed = len(table_rows(choose(page, LIST, search="JT964$ss")))
        said, line = page.locator(f"#{LIST} .rest").inner_text().splitlines()
    assert said == f"{listed} of 10 matches are listed. For all of them, run"
    printed = command(*shlex.split(line)[1:]).out
    assert all(hand in printed for hand in single_suited(hands, "JT964").index)


def test_show_lists_the_hands_of_a_range_with_their_ranks_among_all(output, hands, command):
    ranks = hands["equity"].rank(ascending=False, method="first")
    rows = [line.split() for line in command("show", output, "--hand", "KQJT9ss").out.splitlines()[3:13]]
    assert [row[:2] for row in rows] == [[f"{ranks[hand]:,.0f}", hand] for hand in single_suited(hands, "KQJT9").index]
    stored = pd.read_csv(io.StringIO(command("show", output, "--hand", "AA,KK", "--csv").out))
    assert stored["game"].value_counts().to_dict() == {
        "holdem": 2,
        "omaha5": hands["ranks"].str.contains("AA|KK").sum(),
    }
    lines = command("show", output, "--hand", "AA", "--table", "starting_hands", "--game", "omaha5").out.splitlines()
    assert lines[-1].startswith(f"and {hands['ranks'].str.contains('AA').sum() - 200:,} more rows")


def test_show_chooses_among_the_rows_of_a_breakdown(simulate, command):
    for fact, text, expected in [("hand", "QQ+", ["AA", "KK", "QQ"]), ("combo", "KsAs,AhAd", ["AhAd", "AsKs"])]:
        shown = command("show", simulate(breakdown={"by": fact}), "--hand", text, "--sort", fact).out
        assert [line.split()[0] for line in shown.partition("\n\n")[0].splitlines()[3:]] == expected
    done = command("show", simulate(breakdown={"by": "flop_made"}), "--hand", "AA")
    assert (done.status, "none are being shown" in done.err) == (2, True)


@pytest.mark.parametrize("options", [[], ["--table", "starting_hands"]])
def test_each_file_is_read_once_for_some_hands(command, output, monkeypatch, options):
    read, names = Results._read, []
    monkeypatch.setattr(Results, "_read", lambda results, name: names.append(name) or read(results, name))
    assert command("show", output, "--hand", "AA", *options).status == 0
    assert names == list(Results(output).manifest["files"])


@pytest.mark.parametrize("options", [[], ["--csv"], ["--table", "breakdown", "--sort", "hand"], ["--top", 1]])
def test_hands_that_are_in_no_row_are_refused_before_anything_is_printed(command, simulate, options):
    done = command("show", simulate(breakdown={"hands": "QQ+", "by": "hand"}), "--hand", "AKs", *options)
    assert (done.status, done.out, "no stored hand is in 'AKs'" in done.err) == (2, "", True)
