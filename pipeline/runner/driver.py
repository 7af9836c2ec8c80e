"""One run, from the plan to the manifest."""

import platform
import time
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from typing import Any

from pipeline.errors import DealsimError, InputError
from pipeline.messages import rough_time, tell
from pipeline.runner.cluster import ray_session
from pipeline.runner.merge import Merger
from pipeline.runner.plan import CellPlan, plan_job
from pipeline.runner.progress import Progress
from pipeline.runner.signals import stop_requests
from pipeline.runner.task import CPU_NANOSECONDS, code_digest
from pipeline.store.checkpoints import Checkpoints
from pipeline.store.draft import Draft, Intent, open_draft
from pipeline.store.folder import Folder
from pipeline.study import Job
from pipeline.version import __version__

RESUME_HINT = "Finished work is saved: run the same command again to resume."


def run_job(job: Job, workers: int | None, address: str | None, overwrite: bool) -> Folder:
    folder = Folder(job.output)
    tables = {name: schema for study in job.studies for name, schema in study.tables.items()}
    intent = Intent(job.resolved(), code_digest(), tables, overwrite)
    with stop_requests(deferred=False), open_draft(folder, intent) as draft:
        if draft is None:
            return folder
        try:
            _complete(job, draft, workers, address)
        except InputError:
            raise
        except DealsimError as error:
            raise DealsimError(f"{error} {RESUME_HINT}") from None
        except KeyboardInterrupt:
            tell(f"Interrupted. {RESUME_HINT}")
            raise
    return folder


def versions() -> dict[str, str]:
    found = {"dealsim": __version__, "python": platform.python_version()}
    for package in ("numpy", "numba", "pyarrow", "ray"):
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def _complete(job: Job, draft: Draft, workers: int | None, address: str | None) -> None:
    started = time.monotonic()
    fingerprint = job.fingerprint(code_digest())
    cells = {plan: Checkpoints(draft.folder, fingerprint, plan.study.name, plan.cell) for plan in plan_job(job)}
    with ray_session(address, workers):
        draft.begin()
        progress = Progress(cells)
        for plan, checkpoints in cells.items():
            checkpoints.recover(plan.workload.shards)
            for shards in checkpoints.saved:
                progress.resume(plan, shards)
        simulation_started = time.monotonic()
        with progress:
            # A private Ray has `workers` CPUs in all, and needs no further limit.
            _simulate(cells, workers if address else None, progress)
        simulate_seconds = time.monotonic() - simulation_started

    cell_timings = [_stage(plan, checkpoints, draft) for plan, checkpoints in cells.items()]
    timings = {
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "wall_seconds": round(time.monotonic() - started, 3),
        "simulate_seconds": round(simulate_seconds, 3),
        "cpu_seconds": round(sum(cell["cpu_seconds"] for cell in cell_timings), 3),
        "cells": cell_timings,
    }
    with stop_requests(deferred=True):
        draft.commit(versions(), timings)
    tell(f"Finished in {rough_time(time.monotonic() - started)}.")


def _simulate(cells: dict[CellPlan, Checkpoints], workers: int | None, progress: Progress) -> None:
    from pipeline.runner.window import Window  # imports Ray, which the session had to prepare for

    gaps = [(plan, gap) for plan, checkpoints in cells.items() for gap in checkpoints.missing(plan.workload.shards)]
    window, merger = Window(((plan, index) for plan, gap in gaps for index in gap), workers), Merger()
    with stop_requests(deferred=True) as stop:
        try:
            for finished in window.results():
                if finished:
                    merger.add(cells[finished.plan], finished.shard, finished.tally)
                    progress.advance(finished.plan, finished.shard)
                merger.save_if_due()
                if stop.is_set():
                    break
        except DealsimError:
            merger.save()
            raise
        else:
            # Not in `finally`: a second Ctrl-C may have cut a merge in half.
            merger.save()
        finally:
            window.cancel()


def _stage(plan: CellPlan, checkpoints: Checkpoints, draft: Draft) -> dict[str, Any]:
    """Stage a cell's tables, and return its timing."""
    tally = checkpoints.merged()
    cpu_seconds = round(int(tally.sums.pop(CPU_NANOSECONDS)[0]) / 1e9, 3)
    for partition in plan.study.summarize(plan.cell, tally):
        draft.stage(*partition)
    return {"study": plan.study.name, **plan.cell._asdict(), "shards": plan.workload.shards, "cpu_seconds": cpu_seconds}
