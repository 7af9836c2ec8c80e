import hashlib
import os
import platform
import re
import subprocess
import sys
import tomllib
import tracemalloc

import pytest

import pipeline
from pipeline.api import resolve_job
from pipeline.runner.plan import plan_job
from pipeline.store.results import Results
from pipeline.studies import starting_hands
from pipeline.studies.audit import Audit
from pipeline.studies.detection import TESTS, of_test
from tests.helpers import ROOT, data_files

WITHOUT_RAY = """
import sys, pipeline
from tests.conftest import serial_runner
with serial_runner():
    pipeline.run(*sys.argv[1:])
"""

# Every table of tests/data/small.toml, and of the same job in the other games. A change that moves one changes users'
# results: say so in its commit.
SIGNATURES = {
    "starting_hands": "54a67035e8d7",
    "edge_samples": "fd3f40552ddd",
    "edge_summary": "9dad20a3da14",
    "edge_histogram": "c7bff1a7b4e3",
    "bankroll_paths": "2e1bd201a690",
    "bankroll_curve": "1c09c0a7afe3",
    "bankroll_traces": "39466ff2fc7f",
    "bankroll_summary": "fa5bf2f49b89",
    "detection_summary": "dfe6969be88b",
    "detection_curve": "2cdc49538f08",
}
OTHER_GAMES = ["omaha5", "omaha_hilo", "omaha5_hilo", "short_deck", "short_deck_trips"]
OTHER_SIGNATURES = {
    "starting_hands": "efe1b08c0c20",
    "edge_samples": "50bc4ace77ab",
    "edge_summary": "dff4f01879ce",
    "edge_histogram": "5a09fad69ca1",
    "bankroll_paths": "518cdc1db3cc",
    "bankroll_curve": "67f3992ea4db",
    "bankroll_traces": "015efb854864",
    "bankroll_summary": "82ebb20d09a6",
    "detection_summary": "e7835217bc50",
    "detection_curve": "1b9c59bb44b8",
}
# A job with ranges and house rules, and the three studies of files.
MORE_SIGNATURES = {
    "starting_hands": "6a6d7b8bd84e",
    "edge_samples": "c1646aee03d9",
    "edge_summary": "81a46cc9f72b",
    "edge_histogram": "02c57413cff3",
    "bankroll_paths": "70a2efd69c00",
    "bankroll_curve": "411af3777c5b",
    "bankroll_traces": "5d018cff907e",
    "bankroll_summary": "c30c95b773fd",
    "breakdown": "6964c8ef87f2",
    "spot_equities": "fc50a4bc4cfd",
    "history_hands": "16aa8fc19f8c",
    "history_all_ins": "fc274070500e",
    "history_offers": "d0f700b09a59",
    "history_skipped": "7136c1533609",
    "audit_offers": "2cb80b161374",
    "audit_accounts": "34921f2a83fc",
    "audit_pairs": "509cbd8afc0c",
    "audit_duels": "35aef468cd42",
    "audit_groups": "572ac97a052c",
    "audit_members": "cf14d6dce148",
    "audit_room": "c2a5f99e80db",
    "audit_skipped": "75ddc2dd18ee",
}


def signatures(output):
    """Floats count to ten digits: libraries' versions may differ in the last ones."""
    found = {}
    for table in Results(output).tables:
        text = pipeline.load(output, table).to_csv(index=False, lineterminator="\n", float_format="%.10g")
        found[table] = hashlib.sha256(text.encode()).hexdigest()[:12]
    return found


def test_results_have_not_moved(small_run):
    assert signatures(small_run.output) == SIGNATURES


def test_results_of_the_other_games_have_not_moved(simulate):
    cell = {"games": [*OTHER_GAMES, "omaha6"], "players": 3}
    output = simulate(
        starting_hands={"games": OTHER_GAMES, "players": 3, "deals": 20_000},
        edge=cell | {"deals": 40, "streets": ["preflop", "flop"]},
        bankroll=cell | {"paths": 6, "hands": 10},
        detection=cell | {"accounts": 2, "offers": 20, "alpha": 0.1},
    )
    assert signatures(output) == OTHER_SIGNATURES


def test_results_with_ranges_and_of_files_have_not_moved(simulate, monkeypatch):
    monkeypatch.chdir(ROOT)  # the tables name the files
    rules = [
        {"name": "watched", "audit_alpha": 0.05, "street": "turn"},
        {"name": "open", "team": 3, "outsider_range": "15%"},
    ]
    output = simulate(
        starting_hands={"players": 3, "deals": 20_000, "hands": "TT+,AQs+", "opponents": "30%"},
        edge={"players": 4, "deals": 40, "all_in_players": 3, "min_equity": 0.4},
        bankroll={"players": 4, "paths": 6, "hands": 20, "scenario": rules},
        breakdown={
            "hands": ["TT+,AQs+"],
            "players": "1-3",
            "board": "Ks7h2h",
            "folded": "random !17%",
            "by": "made,turn",
            "deals": 20_000,
        },
        price={"files": "examples/spots.csv"},
        histories={"files": "examples/histories"},
        audit={"files": "tests/data/offers.csv", "skip_bad_rows": True},
    )
    assert signatures(output) == MORE_SIGNATURES
    assert all(map(Results(output).row_count, Audit.tables))


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 CPU")
def test_a_cpu_without_avx512_gives_the_same_files(small_run, tmp_path):
    older_cpu = {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    command = [sys.executable, "-c", WITHOUT_RAY, small_run.job, tmp_path / "out"]
    done = subprocess.run(command, env=os.environ | older_cpu, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert any(b"x86-64-v3" in index.read_bytes() for index in (tmp_path / "cache").rglob("*.nbi"))
    assert data_files(tmp_path / "out") == data_files(small_run.output)


def test_a_cell_does_not_depend_on_the_other_cells(small_run, simulate):
    job = tomllib.loads(small_run.job.read_text())
    seed = job.pop("seed")
    for study, keys in job.items():
        last_cell = {key: keys[key][-1:] for key in ("games", "players") if key in keys}
        alone = data_files(simulate(seed=seed, **{study: keys | last_cell}))
        assert alone
        assert alone.items() <= data_files(small_run.output).items()


def test_every_shard_has_its_own_stream_and_the_shards_cover_the_deals():
    keys = {"games": ["holdem", "omaha"], "players": [2, 3], "deals": 3_000_000_001}
    plans = [plan for seed in (0, 1) for plan in plan_job(resolve_job({"seed": seed, "starting_hands": keys}))]
    streams = []
    for plan in plans:
        shards = list(plan.shards(range(plan.workload.trials)))
        assert [shard.first_trial + shard.trials for shard in shards] == [
            *(shard.first_trial for shard in shards[1:]),
            3_000_000_001,
        ]
        streams += [tuple(shard.random_seed().generate_state(2)) for shard in shards]
    assert len(set(streams)) == len(streams) > 50


def test_the_drivers_memory_does_not_grow_with_the_deals(simulate, monkeypatch):
    monkeypatch.setattr(starting_hands, "_SHARD_WORK", 4000)

    def peak_bytes(deals):
        tracemalloc.start()
        simulate(starting_hands={"players": 10, "deals": deals})
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    peak_bytes(100)
    # Keeping each shard's counts would take 22 kB a shard.
    assert peak_bytes(100 * 1000) - peak_bytes(100 * 10) < 1000 * 1000


def test_progress_is_plain_lines_on_stderr_and_the_result_is_on_stdout(small_run):
    assert small_run.stdout == f"{small_run.output}\n"
    assert re.search(r"^100% .* (deals|offers)/s, .* left$", small_run.stderr, re.MULTILINE)
    assert not re.search("[\x1b\r]", small_run.stderr)


def test_a_whole_shard_of_detection_is_as_in_the_first_release():
    (plan,) = plan_job(resolve_job({"detection": {"players": 3, "offers": 50, "street": "turn"}}))
    rows = plan.study.simulate(next(plan.shards(range(160, 320)))).rows
    rows = {f"{policy} {test}": of_test(ends, test) for policy, ends in rows.items() for test in TESTS}
    released = [kind for kind in rows if re.match(r"(?!full|late|quarter|selective|decoy|partner)\w+ (?!audit)", kind)]
    flagged_at = {kind: list(filter(None, rows[kind]["offers"].to_pylist())) for kind in released}
    assert hashlib.sha256(repr(flagged_at).encode()).hexdigest()[:12] == "824f7f471011"
