"""What a worker does with one shard."""

import time
from functools import cache

import numpy as np

from pipeline.errors import DealsimError
from pipeline.source import source_digest
from pipeline.study import Shard, Study, Tally

CPU_NANOSECONDS = "_cpu_nanoseconds"  # a sum that the runner adds to every tally


@cache
def code_digest() -> str:
    """Changes with any source that could change a result, so that no work of other code is ever merged."""
    return source_digest("poker/*.py", "studies/**/*.py", "study.py", "runner/plan.py")


def run_shard(study: Study, shard: Shard, drivers_code: str) -> Tally:
    if code_digest() != drivers_code:
        raise DealsimError("a worker has other dealsim code than the driver. Run the command again.")
    started = time.process_time_ns()
    tally = study.simulate(shard)
    tally.sums[CPU_NANOSECONDS] = np.array([time.process_time_ns() - started])
    return tally
