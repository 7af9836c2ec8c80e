"""What the runner costs: starting, planning and a second worker."""

import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

from pipeline.api import resolve_job
from pipeline.runner.plan import plan_job
from tests.benchmarks.timing import LONG_ROUNDS, in_turns, running_ray, seconds_each, spread
from tests.helpers import dealsim, write_job

SPOTS = ["QsQc AhKh --dead Ad6h", "AhKh2c3d QsQc7d8d --dead Ad", "15% 28%"]
SCALING_DEALS = 8_000_000_000  # twenty whole shards; the main job has 94


def print_wall_time(label, *arguments):
    def command():
        assert dealsim(*arguments).returncode == 0

    command()  # compiles, if need be
    (seconds,) = in_turns(partial(seconds_each, command, time.perf_counter))
    print(f"{label}: {spread(seconds, ' s')}")


def print_spots():
    def command(*arguments):
        assert dealsim(*arguments).returncode == 0

    for spot in SPOTS:
        sides = [partial(command, "--help"), partial(command, "equity", *spot.split())]
        sides[1]()
        least, ours = in_turns(*(partial(seconds_each, side, time.perf_counter) for side in sides))
        print(
            f"dealsim equity {spot}: {spread(ours, ' s')}, {spread(ours / least, 'x')} --help's {spread(least, ' s')}"
        )


def print_start_up(folder):
    job = write_job(folder, "[starting_hands]\nplayers = 2\ndeals = 1000")
    print_spots()
    print_wall_time("a tiny job, in all", "run", job, "--output", folder / "tiny", "--overwrite")


def print_planning():
    def plan():
        plan_job(resolve_job({"starting_hands": {"players": "2-10", "deals": 1e12}}))

    (seconds,) = in_turns(partial(seconds_each, plan))
    tracemalloc.start()
    plan()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"planning a trillion deals a cell: {spread(1e3 * seconds, ' ms')}, {peak / 1e3:.0f} kB")


def wall_and_cpu_seconds(workers):
    with running_ray(workers) as run:
        run(starting_hands={"players": "2-10", "deals": 20_000_000})  # enough tasks to warm every worker
        timings = run(starting_hands={"players": 6, "deals": SCALING_DEALS})
    return timings["simulate_seconds"], timings["cpu_seconds"]


def print_scaling():
    one, two = in_turns(partial(wall_and_cpu_seconds, 1), partial(wall_and_cpu_seconds, 2), rounds=LONG_ROUNDS)
    print(f"two workers against one: {spread(one[0] / two[0], 'x')}")
    # Away from 1, the cores slowed each other or the machine's pace changed, which no runner can help.
    print(f"CPU time of the same shards on two workers against one: {spread(two[1] / one[1], 'x')}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        print_start_up(Path(folder))
    print_planning()
    print_scaling()
