"""`make bench`: dealsim beside its peers, in one run. Name some of the benchmarks to run only those."""

import sys

import psutil
from llvmlite import binding

from tests.benchmarks import (
    audit,
    breakdown,
    cheats,
    edge,
    estimates,
    exact,
    histories,
    lists,
    questions,
    room,
    runner,
    sampling,
    scale,
    stages,
)

BENCHMARKS = {
    "sampling": sampling.main,
    "edge": edge.main,
    "three-way": edge.three_way,
    "questions": questions.main,
    "lists": lists.main,
    "breakdown": breakdown.main,
    "exact": exact.main,
    "audit": audit.main,
    "cheats": cheats.main,
    "rings": room.rings,
    "loss": room.loss,
    "guilt": room.guilt,
    "histories": histories.main,
    "runner": runner.main,
    "estimates": estimates.main,
    "scale": scale.main,
    "stages": stages.main,
}

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"unknown benchmark {', '.join(unknown)}. Choose from: {', '.join(BENCHMARKS)}.")
print(f"{binding.get_host_cpu_name()}, {psutil.cpu_count()} cores. Figures: median (lowest-highest round).")
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n== {name}", flush=True)
    BENCHMARKS[name]()
