"""The `dealsim` command: it parses and prints. Imports wait until a command needs them."""

import io
import json
import shlex
import sys
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from pipeline import api
from pipeline.errors import DealsimError
from pipeline.messages import redact, tell
from pipeline.version import __version__

if TYPE_CHECKING:
    from pipeline.runner.submit import Jobs

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

JobFile = Annotated[str, typer.Argument(metavar="JOB.toml", help="The job file.")]
Output = Annotated[str, typer.Argument(metavar="OUTPUT", help="The folder or URI that a run wrote.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the results that the output holds.")]
JobId = Annotated[str, typer.Argument(metavar="JOB_ID", help="The id that submit printed.")]
JobsAddress = Annotated[str, typer.Option(metavar="URL", help="The cluster's Jobs API, such as http://head:8265.")]
RayAddress = Annotated[str | None, typer.Option(metavar="RAY", help="Drive this Ray cluster, not a private one.")]
Workers = Annotated[int | None, typer.Option(metavar="N", help="Shards to run at once. Default: one per core.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"dealsim {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A distributed batch poker simulator."""


@app.command()
def run(
    job: JobFile,
    output: Annotated[
        str | None, typer.Option(metavar="DIR|URI", help="Where to write, instead of the job's own output.")
    ] = None,
    workers: Workers = None,
    address: RayAddress = None,
    overwrite: Overwrite = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the plan and its cost; run nothing.")] = False,
) -> None:
    """Run a job, or resume it, and print where its results are."""
    if dry_run:
        from pipeline.report.terminal.plan import print_plan

        api.checked_workers(workers, address)
        print_plan(api.resolve_job(job, output))
    else:
        print(redact(str(api.run(job, output, workers=workers, address=address, overwrite=overwrite))))


@app.command()
def submit(
    job: JobFile,
    address: JobsAddress,
    output: Annotated[
        str | None, typer.Option(metavar="DIR|URI", help="A URI, or an absolute path on the head.")
    ] = None,
    no_wait: Annotated[bool, typer.Option("--no-wait", help="Print the job's id and return.")] = False,
    workers: Workers = None,
    overwrite: Overwrite = False,
    install: Annotated[bool, typer.Option("--install", help="Have Ray install the dependencies on the nodes.")] = False,
    runtime_env: Annotated[str | None, typer.Option(metavar="FILE", help="A Ray runtime environment, in YAML.")] = None,
) -> None:
    """Send a job to a Ray cluster, and follow it."""
    from pipeline.runner.submit import Jobs, require_lasting_output, runtime_environment

    resolved = api.resolve_job(job, output)
    require_lasting_output(resolved)
    workers = api.checked_workers(workers, address)
    environment = runtime_environment(runtime_env, install)
    jobs = Jobs(address)
    job_id = jobs.submit(resolved, workers, overwrite, environment)
    if no_wait:
        print(job_id)
        return
    tell(f"Submitted as {job_id}. Ctrl-C detaches, and the job goes on.")
    where = redact(resolved.output)
    _follow(jobs, job_id, lambda line: None if line == where else tell(line))
    print(where)


@app.command()
def status(job_id: JobId, address: JobsAddress) -> None:
    """Print the state of a submitted job, and the last line of its log."""
    from pipeline.runner.submit import Jobs

    jobs = Jobs(address)
    state = jobs.state(job_id)
    print("\n".join([state.status, *([state.reason] if state.reason else jobs.logs(job_id)[-1:])]))


@app.command()
def logs(
    job_id: JobId,
    address: JobsAddress,
    follow: Annotated[bool, typer.Option("--follow", help="Go on until the job ends, and exit as it does.")] = False,
) -> None:
    """Print the log of a submitted job."""
    from pipeline.runner.submit import Jobs

    jobs = Jobs(address)
    if follow:
        _follow(jobs, job_id, lambda line: print(line, flush=True))
    else:
        jobs.state(job_id)
        print("\n".join(jobs.logs(job_id)))


@app.command()
def stop(job_id: JobId, address: JobsAddress) -> None:
    """Stop a submitted job. Submitting it again resumes it."""
    from pipeline.runner.submit import Jobs

    print(Jobs(address).stop(job_id).status)


def _follow(jobs: "Jobs", job_id: str, show_line: Callable[[str], None]) -> None:
    """Returns only if the job succeeded."""
    try:
        state = jobs.follow(job_id, show_line)
    except KeyboardInterrupt:
        place = f"{job_id} --address {shlex.quote(jobs.label)}"
        tell(f"Detached; the job goes on.\nReattach: dealsim logs {place} --follow\nStop it: dealsim stop {place}")
        raise
    if state.reason:
        tell(f"Error: the job failed on the cluster: {state.reason}\nSubmitting it again resumes any finished work.")
    elif state.status == "STOPPED":
        tell("The job was stopped. Submit it again to resume.")
    if state.exit_status:
        raise typer.Exit(state.exit_status)


@app.command()
def show(
    output: Output,
    game: Annotated[str | None, typer.Option(metavar="NAME", help="Only this game.")] = None,
    players: Annotated[list[int] | None, typer.Option(metavar="N", help="Only this table size; repeatable.")] = None,
    table: Annotated[str | None, typer.Option(metavar="NAME", help="List this table's rows.")] = None,
    csv: Annotated[bool, typer.Option("--csv", help="Print the whole table as CSV, for a spreadsheet.")] = False,
) -> None:
    """Print the results of a finished run."""
    from pipeline.report.terminal.results import print_results
    from pipeline.report.terminal.rows import print_csv, print_rows
    from pipeline.store.results import Results

    results = Results(output, game, players or [])
    if csv:
        print_csv(results, table)
    elif table:
        print_rows(results, table)
    else:
        print_results(results)


@app.command()
def report(
    output: Output,
    to: Annotated[str | None, typer.Option(metavar="FILE", help="Default: report.html in the output.")] = None,
    figures: Annotated[str | None, typer.Option(metavar="DIR", help="Also write each figure as PNG and SVG.")] = None,
) -> None:
    """Write the results as one HTML file that opens offline."""
    from pipeline.report.html import write_report
    from pipeline.store.results import Results

    print(write_report(Results(output), to, figures))


@app.command()
def equity(
    hands: Annotated[list[str], typer.Argument(metavar="HAND HAND...", help="Two cards each, or four for Omaha.")],
    board: Annotated[list[str] | None, typer.Option(metavar="CARDS", help="The 3, 4 or 5 cards that are out.")] = None,
    dead: Annotated[list[str] | None, typer.Option(metavar="CARDS", help="Folded cards; repeatable.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Exact wins, ties and equity of known hands."""
    spot = api.equity(hands, board or [], dead or [])
    if as_json:
        print(json.dumps(spot, indent=2))
    else:
        from pipeline.report.terminal.spot import print_spot

        print_spot(spot)


@app.command()
def audit(
    log: Annotated[str, typer.Argument(metavar="LOG", help="Cash-out offers in time order: CSV, TSV or Parquet.")],
    output: Annotated[str, typer.Option(metavar="DIR|URI", help="Where to write the tables.")],
    alpha: Annotated[
        float, typer.Option(metavar="A", help="The chance that an honest account is ever flagged.")
    ] = 0.001,
    fdr: Annotated[float, typer.Option(metavar="Q", help="The false-discovery rate over the whole log.")] = 0.05,
    skip_bad_rows: Annotated[
        bool, typer.Option("--skip-bad-rows", help="List bad rows and go on without them.")
    ] = False,
    decimal: Annotated[
        str | None, typer.Option(metavar="point|comma", help="The decimal mark of pots, where the log leaves it open.")
    ] = None,
    workers: Workers = None,
    address: RayAddress = None,
    overwrite: Overwrite = False,
) -> None:
    """Find accounts that cash out as if they saw the folded cards."""
    from pipeline.report.terminal.results import print_results
    from pipeline.store.results import Results

    api.audit(
        log,
        output,
        alpha=alpha,
        fdr=fdr,
        skip_bad_rows=skip_bad_rows,
        decimal=decimal,
        workers=workers,
        address=address,
        overwrite=overwrite,
    )
    print_results(Results(output))


def main() -> None:
    warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")
    try:
        sys.exit(app(prog_name="dealsim", standalone_mode=False) or 0)
    except typer.TyperException as error:  # a usage error, which may quote a URI with credentials in it
        usage = io.StringIO()
        error.show(usage)  # type: ignore[attr-defined]
        tell(usage.getvalue().rstrip())
        sys.exit(error.exit_code)
    except DealsimError as error:
        tell(f"Error: {error}")
        sys.exit(error.exit_status)
