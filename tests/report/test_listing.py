"""`show --sort` and `--top`."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pipeline
from pipeline.report.picker import Picker
from tests.example_hands import EXAMPLES
from tests.helpers import FORMAT_1, ROOT


@pytest.fixture(scope="module")
def hands(simulate):
    return simulate(starting_hands={"games": ["holdem", "omaha"], "players": [2, 3], "deals": 20_000})


def first_list(shown):
    """The words of each row of the first table."""
    lines = shown.splitlines()
    return [line.split() for line in lines[next(n for n, line in enumerate(lines) if "───" in line) + 1 :]]


@given(
    st.lists(st.lists(st.tuples(st.sampled_from("aBbc"), st.sampled_from([0.0, 1.0, 2.0, np.nan]))), min_size=1),
    st.none() | st.integers(1, 9),
    st.sampled_from(["", ":asc", ":desc"]),
)
def test_rows_come_as_python_sorts_them(files, top, direction):
    rows = [(name, value, number) for number, (name, value) in enumerate(sum(files, []))]  # noqa: RUF017
    sign = 1 if direction == ":asc" else -1
    expected = sorted(rows, key=lambda row: (row[0].lower(), np.inf if np.isnan(row[1]) else sign * row[1]))[:top]
    types = {"name": pa.string(), "value": pa.float64(), "number": pa.int64()}
    whole = pa.Table.from_pylist([dict(zip(types, row, strict=True)) for row in rows], pa.schema(types.items()))
    ends = np.cumsum([len(file) for file in files])
    parts = [whole.slice(end - len(file), len(file)) for end, file in zip(ends, files, strict=True)]
    picker = Picker(["name", f"value{direction}"], top)
    for picked in (picker.pick_stored(parts).to_pandas(), picker.pick(whole.to_pandas(), None, {})):
        assert list(picked["number"]) == [row[2] for row in expected]


@pytest.mark.parametrize("game", ["holdem", "omaha"])
def test_a_view_lists_hands_by_a_head_or_a_column(game, hands, command):
    table = pipeline.load(hands, game=game, players=3).dropna()
    ranks = table["equity"].rank(ascending=False, method="first").astype(int)
    for options, expected in {
        (): table.nlargest(4, "equity"),
        ("--sort", "rank"): table.nlargest(4, "equity"),
        ("--sort", "Tie,equity"): table.nlargest(4, ["tie_rate", "equity"]),
        ("--sort", "dealt:asc", "--sort", "equity:asc"): table.nsmallest(4, ["dealt", "equity"]),
    }.items():
        rows = first_list(command("show", hands, "--game", game, "--players", 3, "--top", 4, *options).out)
        assert [row[1] for row in rows[:4]] == list(expected["hand"])
        assert not rows[4][0][0].isdigit()
        if game == "holdem":
            assert [int(row[0]) for row in rows[:4]] == list(ranks[expected.index])


def test_a_table_is_sorted_over_all_its_files(hands, command):
    table = pipeline.load(hands)
    expected = table.sort_values("equity", kind="stable").reset_index(drop=True)
    read = pd.read_csv(io.StringIO(command("show", hands, "--csv", "--sort", "equity:asc").out))
    assert read[["hand", "players"]].equals(expected[["hand", "players"]])
    assert len(command("show", hands, "--csv", "--top", 300).out.splitlines()) == 301
    lines = command("show", hands, "--table", "starting_hands", "--sort", "dealt", "--top", 250).out.splitlines()
    assert [line.split()[2] for line in lines[1:]] == list(table.nlargest(250, "dealt")["hand"])


def test_accounts_and_spots_are_sorted(command, tmp_path):
    all_ins = pipeline.histories(EXAMPLES, tmp_path / "hands").all_ins
    luck = (all_ins["luck"] / all_ins["big_blind"]).groupby([all_ins["account"], all_ins["room"]]).sum()
    shown = command("show", tmp_path / "hands", "--sort", "luck:asc", "--top", 2).out
    assert [tuple(row[:2]) for row in first_list(shown)[:2]] == list(luck.nsmallest(2).index)
    assert "accounts, by luck (ascending)" in shown
    spots = pipeline.equities(ROOT / "examples" / "spots.csv", output=tmp_path / "spots")
    rows = first_list(command("show", tmp_path / "spots", "--sort", "win").out)
    expected = spots["hand"][(spots["wins"] / spots["boards"]).sort_values(ascending=False).index]
    assert [row[2] for row in rows[: len(spots)]] == list(expected)


def test_the_first_format_is_listed(command):
    for manifest in FORMAT_1.rglob("manifest.json"):
        assert command("show", manifest.parent, "--top", 2).status == 0


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--sort", "equty"], "Did you mean 'equity'?"),
        (["--sort", "equty", "--csv"], "Did you mean 'equity'?"),
        (["--sort", "win", "--table", "starting_hands"], "Did you mean 'wins'?"),
        (["--sort", "equity:up"], "equity:asc"),
        (["--sort", "-equity"], "equity:desc"),
        (["--top", 0], "from 1 up"),
    ],
)
def test_a_bad_order_is_refused_before_anything_is_printed(options, says, hands, command):
    done = command("show", hands, *options)
    assert (done.status, done.out) == (2, "")
    assert says in done.err
