"""What `report` and `show --csv` write."""

import io
import shutil
from xml.etree import ElementTree

import pandas as pd

import pipeline
from tests.helpers import ROOT


def test_the_report_goes_into_the_output_and_replaces_only_itself(command, awkward, tmp_path):
    output = shutil.copytree(awkward.outputs["audit_accounts"], tmp_path / "out")
    for _ in range(2):
        assert command("report", output).out == f"{output / 'report.html'}\n"
    assert command("audit", ROOT / "examples" / "simulated_offers.csv", "--output", output, "--overwrite").status == 0
    assert not (output / "report.html").exists()  # it showed the old results
    (output / "report.html").write_text("mine")
    for arguments in ([], ["--to", output / "manifest.json"]):
        done = command("report", output, *arguments)
        assert (done.status, "is no dealsim report" in done.err) == (2, True)
    done = command("report", output, "--to", tmp_path / "report.PDF")
    assert (done.status, "a report is HTML" in done.err, (tmp_path / "report.PDF").exists()) == (0, True, True)
    assert "cannot write" in command("report", output, "--to", output / "report.html" / "below.html").err


def test_an_empty_or_unfinished_output_gets_a_message(command, tmp_path):
    assert "has no manifest.json" in command("report", tmp_path).err
    (tmp_path / "_work").mkdir()
    (tmp_path / "_work" / "dealsim-run.json").write_text("{}")
    done = command("report", tmp_path)
    assert (done.status, "unfinished" in done.err, (tmp_path / "report.html").exists()) == (2, True, False)


def test_figures_are_written_as_png_and_svg(command, simulate, awkward, tmp_path):
    output = simulate(starting_hands={"players": [2, 3], "deals": 10_000}, edge={"players": 3, "deals": 50})
    for source in (output, awkward.outputs["audit_accounts"]):
        assert (
            command("report", source, "--to", tmp_path / "report.html", "--figures", tmp_path / "figures").status == 0
        )
    names = {path.stem for path in (tmp_path / "figures").glob("*.png")}
    assert names >= {"holdem-heat-map-2", "holdem-heat-map-3", "edge-means", "edge-histogram-holdem-3-preflop"}
    for name in names:
        assert (tmp_path / "figures" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    aces = pipeline.load(output, "starting_hands", players=3)["equity"][0]
    for name, text in {"holdem-heat-map-3": f"{100 * aces:.1f}", "audit-evidence": "=1+1"}.items():
        assert text in ElementTree.parse(tmp_path / "figures" / f"{name}.svg").getroot().itertext()


def test_csv_holds_the_whole_table_exactly(command, small_run):
    for table in ("edge_samples", "bankroll_summary"):
        printed = command("show", small_run.output, "--table", table, "--csv").out
        expected = pipeline.load(small_run.output, table)
        texts = dict.fromkeys(expected.select_dtypes(exclude=["number", "bool"]), str)
        read = pd.read_csv(io.StringIO(printed), dtype=texts).fillna(dict.fromkeys(texts, ""))
        pd.testing.assert_frame_equal(read, expected, check_dtype=False, check_exact=True)
    assert "Name one of" in command("show", small_run.output, "--csv").err


def test_names_stay_text_in_csv(command, awkward):
    for table, output in awkward.outputs.items():
        printed = command("show", output, "--table", table, "--csv").out
        assert printed.startswith("\ufeff")  # for the é
        names = pd.read_csv(io.StringIO(printed), dtype=str).filter(["account", "scenario"]).squeeze()
        assert sorted(names) == sorted(name.replace("=1+1", "'=1+1") for name in awkward.names)


def test_a_table_is_listed_up_to_a_screenful(command, small_run):
    lines = command("show", small_run.output, "--table", "edge_samples", "--players", 3).out.splitlines()
    assert (lines[0].split()[:4], len(lines)) == (["game", "players", "street", "deal"], 202)
    assert lines[-1].startswith("and 1,000 more rows")
    assert "Did you mean 'edge_summary'" in command("show", small_run.output, "--table", "edge_sumary").err
