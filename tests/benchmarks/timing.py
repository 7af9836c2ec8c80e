"""How the benchmarks time things. Peers get their best of several tries; dealsim gets one whole run."""

import json
import tempfile
import time
from pathlib import Path

import tomli_w

from tests.helpers import dealsim


def best_cpu_seconds(work, tries=3):
    def once():
        started = time.process_time()
        work()
        return time.process_time() - started

    return min(once() for _ in range(tries))


def run_timings(job, workers=1):
    """The manifest's timings of a real `dealsim run`."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.toml").write_text(tomli_w.dumps(job))
        done = dealsim("run", Path(folder, "job.toml"), "--output", Path(folder, "out"), "--workers", workers)
        assert done.returncode == 0, done.stderr
        return json.loads(Path(folder, "out", "manifest.json").read_text())["timings"]


def start_up_seconds(study, keys, tiny):
    """Of the time that shards are in flight, the part that goes on loading kernels and building tables."""
    return min(run_timings({study: keys | tiny})["simulate_seconds"] for _ in range(2))  # the first may compile


def print_row(*cells):
    print("".join(f"{cell:<26}" if place == 0 else f"{cell:>16}" for place, cell in enumerate(cells)), flush=True)
