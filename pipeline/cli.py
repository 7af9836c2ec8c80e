"""The `dealsim` command: it parses and prints. Imports wait until a command needs them."""

import json
import sys
import warnings
from typing import Annotated

import typer

from pipeline import api
from pipeline.errors import DealsimError
from pipeline.messages import redact, tell
from pipeline.version import __version__

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

JobFile = Annotated[str, typer.Argument(metavar="JOB.toml", help="The job file.")]
Output = Annotated[str, typer.Argument(metavar="OUTPUT", help="The folder or URI that a run wrote.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the results that the output holds.")]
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
    address: Annotated[
        str | None, typer.Option(metavar="RAY", help="Drive this Ray cluster, instead of starting a private one.")
    ] = None,
    overwrite: Overwrite = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the plan and its cost; run nothing.")] = False,
) -> None:
    """Run a job, or resume it, and print where its results are."""
    if dry_run:
        from pipeline.report.plan import print_plan

        api.checked_workers(workers, address)
        print_plan(api.resolve_job(job, output))
    else:
        print(redact(str(api.run(job, output, workers=workers, address=address, overwrite=overwrite))))


@app.command()
def show(
    output: Output,
    game: Annotated[str | None, typer.Option(metavar="NAME", help="Only this game.")] = None,
    players: Annotated[list[int] | None, typer.Option(metavar="N", help="Only this table size; repeatable.")] = None,
) -> None:
    """Print the results of a finished run."""
    from pipeline.report.terminal import print_results

    print_results(output, game, players or [])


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
        from pipeline.report.terminal_spot import print_spot

        print_spot(spot)


def main() -> None:
    warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")
    try:
        app(prog_name="dealsim")
    except DealsimError as error:
        tell(f"Error: {error}")
        sys.exit(error.exit_status)
