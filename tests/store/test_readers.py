"""One call loads a table in each of the tools that users bring."""

import hashlib
import json

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

import pipeline
from pipeline.store import parts
from pipeline.studies import STUDIES
from tests.helpers import FORMAT_1_MORE

TABLES = {name: schema for study in STUDIES.values() for name, schema in study.tables.items()}
READERS = {
    "pandas": pd.read_parquet,
    "pyarrow": lambda folder: ds.dataset(folder, partitioning="hive").to_table().to_pandas(),
    "duckdb": lambda folder: duckdb.sql(f"from '{folder}/**/*.parquet'").df(),
    "polars": lambda folder: pl.read_parquet(folder).to_pandas(),
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("table", TABLES)
def test_one_call_loads_a_table(small_run, reader, table):
    output = next(output for output in (small_run.output, FORMAT_1_MORE / "job") if (output / table).exists())
    ours = pipeline.load(output, table)
    theirs = READERS[reader](output / table)[ours.columns].astype(ours.dtypes)
    assert len(ours) > 0
    assert ours["players"].dtype == "int64"
    by_cell = [rows.sort_values(["game", "players"], kind="stable", ignore_index=True) for rows in (ours, theirs)]
    pd.testing.assert_frame_equal(*by_cell)


def test_the_manifest_lists_every_file_and_nothing_else_is_left(small_run):
    manifest = json.loads((small_run.output / "manifest.json").read_text())
    found = {str(path.relative_to(small_run.output)) for path in small_run.output.rglob("*") if path.is_file()}
    assert found == {"manifest.json", *manifest["files"], *manifest["sums"]}
    assert not (small_run.output / "_work").exists()
    assert (manifest["format_version"], manifest["job"]["seed"]) == (1, 7)
    for name, entry in manifest["files"].items():
        file = pq.ParquetFile(small_run.output / name)
        assert file.schema_arrow == TABLES[name.partition("/")[0]]
        assert entry["rows"] == file.metadata.num_rows
        assert entry["sha256"] == hashlib.sha256((small_run.output / name).read_bytes()).hexdigest()


def test_load_picks_cells_and_names_what_is_missing(small_run):
    assert len(pipeline.load(small_run.output, "starting_hands", game="PLO", players=10)) == 16_432
    with pytest.raises(pipeline.DealsimError, match="Did you mean 'starting_hands'"):
        pipeline.load(small_run.output, "startinghands")
    with pytest.raises(pipeline.DealsimError, match="no such game or player count"):
        pipeline.load(small_run.output, "starting_hands", players=[5])
    with pytest.raises(pipeline.DealsimError, match="does not exist"):
        pipeline.load(small_run.output / "typo", "starting_hands")


def test_files_do_not_depend_on_how_rows_arrive(monkeypatch):
    monkeypatch.setattr(parts, "GROUP_ROWS", 10)
    rows = pa.table({"n": range(450)})
    whole = list(parts.parquet_parts([rows], rows.schema))
    assert whole == list(parts.parquet_parts((rows.slice(start, 7) for start in range(0, 450, 7)), rows.schema))
    assert [count for _, count in whole] == [200, 200, 50]
    assert [count for _, count in parts.parquet_parts([], rows.schema)] == [0]
