"""The CPU time that `--dry-run` foretells, beside what the shards then take in a process with its kernels loaded."""

import contextlib
import io
import json
import tempfile
from functools import partial
from pathlib import Path

import pipeline
from pipeline.api import resolve_job
from pipeline.poker.rules.catalog import GAMES
from pipeline.runner.plan import plan_job
from tests.benchmarks.timing import best_cpu_seconds, print_row
from tests.conftest import serial_runner

SECONDS = 1.0  # for each job, by its estimate
# A study's keys, and the one that sets its amount of work.
JOBS = [
    *(("starting_hands", {"games": game, "players": players}, "deals") for game in GAMES for players in (2, 6)),
    ("starting_hands", {"players": 3, "hands": "15%", "opponents": "30%"}, "deals"),
    ("starting_hands", {"players": 6, "opponents": "30%"}, "deals"),
    *(
        ("edge", {"games": game, "players": 6, "streets": street, "all_in_players": all_in}, "deals")
        for game in ("holdem", "short_deck", "omaha", "omaha_hilo", "omaha6")
        for street, all_in in (("preflop", 2), ("flop", 2), ("turn", 2), ("preflop", 3), ("flop", 3))
    ),
    *(("bankroll", {"games": game, "players": 6, "hands": 1000}, "paths") for game in ("holdem", "omaha")),
    *(("detection", {"games": game, "players": 6, "offers": 100}, "accounts") for game in ("holdem", "omaha")),
    ("breakdown", {"players": 6, "by": "best_category"}, "deals"),
    ("breakdown", {"games": "omaha", "players": 6, "by": "flop_made"}, "deals"),
    ("breakdown", {"hands": ["15%", "30%", "50%"], "by": "flop_made,flop_flush_draw"}, "deals"),
]
# These have a fixed amount of work, so some of their shards are timed.
WHOLE_JOBS = [
    *(("exact_starting_hands", {"games": game, "players": 2}) for game in ("holdem", "omaha", "omaha5", "omaha6")),
    *(("matchups", {"players": players}) for players in (2, 3)),
]
SOME_SHARDS = 3


def estimated_seconds(job):
    return sum(plan.workload.cpu_seconds for plan in plan_job(resolve_job(job, "")))


def measured_seconds(job):
    with tempfile.TemporaryDirectory() as folder, serial_runner(), contextlib.redirect_stderr(io.StringIO()):
        pipeline.run(job, folder)
        return json.loads(Path(folder, "manifest.json").read_text())["timings"]["cpu_seconds"]


def print_job(study, keys, foretold, measured):
    name = " ".join(map(str, [study, *keys.values()]))
    print_row(f"{name:<60.60}", f"{foretold:.2f}", f"{measured:.2f}", f"{measured / foretold:.2f}")


def main():
    print_row(f"{'CPU seconds':<60}", "foretold", "measured", "ratio")
    for study, keys, amount in JOBS:
        each = estimated_seconds({study: keys | {amount: 10**5}}) / 10**5
        job = {study: keys | {amount: max(round(SECONDS / each), 1)}}
        measured_seconds({study: keys | {amount: 1}})
        print_job(study, keys, estimated_seconds(job), measured_seconds(job))
    for study, keys in WHOLE_JOBS:
        (plan,) = plan_job(resolve_job({study: keys}, ""))
        shards = list(plan.shards(range(plan.workload.trials)))
        some = [shards[len(shards) * (2 * part + 1) // (2 * SOME_SHARDS)] for part in range(SOME_SHARDS)]
        plan.study.simulate(shards[0])
        measured = sum(best_cpu_seconds(partial(plan.study.simulate, shard), tries=1) for shard in some)
        print_job(study, keys, plan.cpu_seconds(sum(shard.trials for shard in some)), measured)
