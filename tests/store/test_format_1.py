"""tests/data/format-1 was written by release 0.1.0. Never make it again: every later release must open it."""

import json

import pyarrow.parquet as pq
import pytest

import pipeline
from pipeline.auditing.scoring import Audit
from pipeline.studies import STUDIES
from tests.helpers import FORMAT_1

FILES = {
    output / name: entry
    for output in (FORMAT_1 / "job", FORMAT_1 / "audit")
    for name, entry in json.loads((output / "manifest.json").read_text())["files"].items()
}
TABLES = sorted({path.relative_to(FORMAT_1).parts[:2] for path in FILES})


@pytest.mark.parametrize(("output", "table"), TABLES)
def test_every_table_opens_whole_and_is_still_written_with_those_columns(output, table):
    paths = [path for path in FILES if path.relative_to(FORMAT_1).parts[1] == table]
    stored, loaded = pq.read_schema(paths[0]), pipeline.load(FORMAT_1 / output, table)
    assert len(loaded) == sum(FILES[path]["rows"] for path in paths) > 0
    assert set(stored.names) <= set(loaded.columns)
    written = {name: schema for study in (*STUDIES.values(), Audit) for name, schema in study.tables.items()}
    assert set(stored) <= set(written[table])


@pytest.mark.parametrize("output", ["job", "audit"])
def test_it_is_shown_and_reported(command, output, tmp_path):
    assert command("show", FORMAT_1 / output).status == 0
    assert command("report", FORMAT_1 / output, "--to", tmp_path / "report.html").status == 0


def test_its_job_is_still_recognised_as_finished(command):
    done = command("run", FORMAT_1 / "job.toml", "--output", FORMAT_1 / "job")
    assert (done.status, "Nothing to do" in done.err) == (0, True)


def test_the_public_names_remain():
    assert {"run", "load", "equity", "audit", "DealsimError"} <= set(pipeline.__all__)
