"""What `--dry-run` prints."""

from pipeline.job.job import Job
from pipeline.job.study import EVERY_TABLE
from pipeline.report.terminal.console import legible, open_console, print_table
from pipeline.runner.plan import CellPlan, plan_job
from pipeline.runner.stopping import expected_trials
from pipeline.support.messages import counted, redact, rough_size, rough_time


def print_plan(job: Job) -> None:
    console, plans = open_console(), list(map(_as_expected, plan_job(job)))
    headers = ["study", "game", "players", "work", "shards", "CPU time", "size", "error"]
    has_errors = any(plan.workload.unit_error for plan in plans)
    columns = len(headers) - (not has_errors)
    print_table(console, headers[:columns], [_row(plan)[:columns] for plan in plans], word_columns=(0, 1))
    console.print(
        f"\n{counted(len(plans), 'cell')} in {counted(sum(plan.workload.shards for plan in plans), 'shard')}: "
        f"about {rough_time(sum(plan.workload.cpu_seconds for plan in plans))} of CPU time and "
        f"{rough_size(sum(plan.workload.stored_bytes for plan in plans))} in {legible(redact(job.output))}."
    )
    if has_errors:
        bounded = dict.fromkeys(plan.study.error_column for plan in plans if plan.workload.unit_error)
        console.print(f"The error is a forecast of the largest {' or '.join(bounded)}.")
    if short := [str(plan) for plan in plans if _misses_target(plan)]:
        console.print(f"The deals will probably run out before target_se is met in: {', '.join(short)}.")
    console.print("The estimate is from times measured on an Intel Ice Lake Xeon at 2.6 GHz. Nothing was run.")


def _as_expected(plan: CellPlan) -> CellPlan:
    trials = expected_trials(plan.workload)
    return plan._replace(workload=plan.workload._replace(trials=trials, cpu_seconds=plan.cpu_seconds(trials)))


def _error(plan: CellPlan) -> float:
    return (plan.workload.unit_error or 0) / plan.workload.trials**0.5


def _misses_target(plan: CellPlan) -> bool:
    return plan.workload.target_se is not None and _error(plan) > 1.001 * plan.workload.target_se


def _row(plan: CellPlan) -> list[str]:
    workload = plan.workload
    about = "~" * (workload.target_se is not None and not _misses_target(plan))
    return [
        plan.study.name,
        plan.cell.game,
        "all" if plan.cell.players == EVERY_TABLE else str(plan.cell.players),
        f"{about}{workload.trials * workload.units_per_trial:,} {plan.study.unit}",
        f"{workload.shards:,}",
        rough_time(workload.cpu_seconds),
        rough_size(workload.stored_bytes),
        f"{min(_error(plan), 0.5):.2g}" if workload.unit_error else "",
    ]
