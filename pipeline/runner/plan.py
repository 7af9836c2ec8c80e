"""The cells and shards of a job. The job alone fixes them, and shards are made only when asked for."""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline.job.job import Job
from pipeline.job.study import Cell, Shard, Study, Workload


class CellPlan(NamedTuple):
    seed: int
    study: Study
    cell: Cell
    workload: Workload

    def __str__(self) -> str:
        return f"{self.study.name} {self.cell}"

    def shards(self, trials: range) -> Iterator[Shard]:
        """The trials begin where a shard does."""
        size = self.workload.shard_trials
        for first in trials[::size]:
            yield Shard(self.seed, self.study.name, self.cell, first // size, first, min(size, trials.stop - first))

    def cpu_seconds(self, trials: int) -> float:
        """An estimate."""
        return self.workload.cpu_seconds * trials / self.workload.trials


def plan_job(job: Job) -> list[CellPlan]:
    return [CellPlan(job.seed, study, cell, study.workload(cell)) for study in job.studies for cell in study.cells()]
