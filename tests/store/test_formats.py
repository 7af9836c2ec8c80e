"""Outputs in every format, as earlier code wrote them. Never make them again: every later release must open them."""

import json
import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import pipeline
from pipeline.job.study import Study
from pipeline.store import upgrade
from pipeline.store.results import Results
from pipeline.studies import STUDIES
from tests.helpers import FORMAT_1, FORMAT_1_MORE, reference

DATA = FORMAT_1.parent
ALL_STUDIES = set(STUDIES.values())
WRITTEN = {name: schema for study in ALL_STUDIES for name, schema in study.tables.items()}
CHOSEN = ("flop_made", "flop_suits", "id", "label")  # columns that a job's `by` or `keep` adds
FILES = {
    manifest.parent.relative_to(DATA).as_posix(): json.loads(manifest.read_text())["files"]
    for manifest in sorted(DATA.glob("format-*/*/manifest.json"))
}
TABLES = sorted({(output, name.partition("/")[0]) for output, files in FILES.items() for name in files})


def stored_schema(output, table):
    return pq.read_schema(next((DATA / output / table).rglob("*.parquet")))


def studies_below(kind):
    return {found for study in kind.__subclasses__() for found in (study, *studies_below(study))}


def test_a_fixture_holds_every_table_and_column_that_is_written():
    own = {study for study in studies_below(Study) if study.__module__.startswith("pipeline.")}
    assert {study for study in own if "tables" in vars(study)} == ALL_STUDIES
    held = {(table, column) for output, table in TABLES for column in stored_schema(output, table).names}
    written = {(table, column) for table, schema in WRITTEN.items() for column in schema.names}
    assert written - held == set(), "add a further fixture, and leave the old ones as they are"
    assert {table for output, table in TABLES if len(pipeline.load(DATA / output, table))} == set(WRITTEN)


@pytest.mark.parametrize(("output", "table"), TABLES)
def test_every_table_opens_whole_and_is_still_written_with_those_columns(output, table):
    stored, loaded = stored_schema(output, table), pipeline.load(DATA / output, table)
    assert len(loaded) == sum(entry["rows"] for name, entry in FILES[output].items() if name.startswith(f"{table}/"))
    assert set(stored.names) <= set(loaded.columns)
    kept = {(field.name, field.type) for field in stored if field.name not in {*upgrade.REMOVED_COLUMNS, *CHOSEN}}
    assert kept <= {(field.name, field.type) for field in WRITTEN[table]}


@pytest.mark.parametrize(("output", "table"), TABLES)
def test_every_table_gains_todays_columns_and_keeps_its_values(output, table):
    read = pa.concat_tables(Results(DATA / output).parts(table))
    assert {(field.name, field.type) for field in WRITTEN[table]} <= {(field.name, field.type) for field in read.schema}
    files = [DATA / output / name for name in FILES[output] if name.startswith(f"{table}/")]
    stored = pa.concat_tables(pq.ParquetFile(file).read() for file in files).to_pandas()
    pd.testing.assert_frame_equal(pipeline.load(DATA / output, table)[stored.columns], stored, check_exact=True)


@pytest.mark.parametrize(
    ("output", "table", "columns"),
    [
        ("format-1-more/job", "starting_hands", ["ranks", "suits"]),
        ("format-1-more/job", "exact_starting_hands", ["low_equity", "ranks", "suits"]),
        ("format-1-more/job", "bankroll_summary", ["loss_chance_low", "loss_chance_high", "caught_share_high"]),
        ("format-1-more/job", "detection_summary", ["offers_to_flag_half"]),
        ("format-1-duels/histories", "history_all_ins", ["fee"]),
        ("format-2-breakdown/job", "spot_equities", ["win_rate", "tie_rate", "equity_se", "exact", "weight"]),
    ],
)
def test_a_derived_column_is_what_later_code_stored(output, table, columns):
    def read(name):
        return pa.concat_tables(Results(DATA / output).parts(name))

    stored = read(table).to_pandas()
    derived = upgrade.with_added_columns(table, read(table).drop_columns(columns), read).to_pandas()
    rows = stored["cheat"] != "late" if "cheat" in stored else stored.index  # the first release had no late cheat
    pd.testing.assert_frame_equal(derived.loc[rows, columns], stored.loc[rows, columns])


def test_the_first_edges_were_between_two_seats_of_which_one_cashed_out():
    deals = pipeline.load(FORMAT_1 / "job", "edge_samples")
    seats = np.sort(deals[["insured_seat", "other_seat"]])
    assert list(deals["all_in_seats"]) == [f"{lower} {higher}" for lower, higher in seats]
    assert list(deals["cash_out_seats"]) == list(map(str, deals["insured_seat"]))


@pytest.mark.parametrize("table", sorted(STUDIES["audit"].tables.keys() - Results(FORMAT_1 / "audit").tables))
def test_a_table_that_an_old_audit_lacks_is_empty_and_has_todays_columns(table):
    (rows,) = Results(FORMAT_1 / "audit").parts(table)
    assert (len(rows), rows.column_names, rows.schema.types) == (0, WRITTEN[table].names, WRITTEN[table].types)


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ("format-1/job", "AKs"),
        ("format-1/audit", "of 12 accounts with 40 offers"),
        ("format-1-more/job", "audited"),
        ("format-1-more/audit", "Team 1: sim-03, sim-07"),
        ("format-1-more/histories", "Read 10 hands and skipped 1"),
        ("format-2-rooms/histories", "Winamax 2 1 1 0"),
        ("format-1-duels/audit", "cheat victim 30"),
        ("format-2/job", "Team 1: mate-0, partner-0"),
        ("format-2-room-audit/audit", "Newly flagged: partner-0."),
        ("format-1-more/price", "58.82"),
        ("format-2-breakdown/job", "top_pair"),
    ],
)
def test_it_is_shown_and_reported(command, output, shown, tmp_path):
    done = command("show", DATA / output)
    assert (done.status, shown in " ".join(done.out.split())) == (0, True), done.out
    assert command("report", DATA / output, "--to", tmp_path / "report.html").status == 0


@pytest.mark.parametrize("fixture", [FORMAT_1, FORMAT_1_MORE], ids=lambda path: path.name)
def test_its_job_is_still_recognised_as_finished(command, fixture, tmp_path):
    done = command("run", fixture / "job.toml", "--output", shutil.copytree(fixture / "job", tmp_path / "job"))
    assert (done.status, "Nothing to do" in done.err) == (0, True)


def test_the_stored_exact_tables_are_right():
    hands = pipeline.load(FORMAT_1 / "job", "exact_starting_hands").merge(
        reference("holdem_exact.csv"), on=["players", "hand"]
    )
    assert len(hands) == 2 * 169
    assert np.allclose(hands["equity_x"], hands["equity_y"], rtol=0, atol=1e-6)

    matchups = pipeline.load(FORMAT_1_MORE / "job", "matchups")
    sums = matchups.assign(equity=matchups["equity"] * matchups["combos"]).groupby("hand")[["equity", "combos"]].sum()
    exact = pipeline.load(FORMAT_1_MORE / "job", "exact_starting_hands").set_index("hand")["equity"]
    assert (sums["equity"] / sums["combos"]).to_dict() == pytest.approx(exact.to_dict())


def test_the_stored_spots_keep_their_values():
    queens = pipeline.load(FORMAT_1_MORE / "price").iloc[0]
    assert list(queens[["hand", "boards", "wins", "ties"]]) == ["QsQc", 1_370_754, 803_816, 4953]


def test_the_stored_audit_names_the_planted_cheat_and_his_partner():
    pairs = pipeline.load(FORMAT_1_MORE / "audit", "audit_pairs").query("flagged")
    assert pairs[["account", "partner", "offers"]].to_numpy().tolist() == [["sim-03", "sim-07", 100]]


def test_stored_histories_keep_their_values():
    hand = pipeline.load(FORMAT_1_MORE / "histories", "history_hands").set_index("hand_id").loc["RC7000002"]
    assert list(hand[["room", "board", "pot", "rake"]]) == ["GGPoker", "9c5d2h7sKd", 50.2, 1.0]


def test_the_public_names_remain():
    assert {"run", "load", "equity", "audit", "DealsimError"} <= set(pipeline.__all__)
