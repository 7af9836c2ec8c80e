"""Commands that compute, from this process."""

import json
from typing import Annotated

import typer

from pipeline import api
from pipeline.cli.options import Extend, Folded, GameName, JobFile, Overwrite, RayAddress, Workers
from pipeline.cli.stdout import after_success, print_location
from pipeline.cli.views import print_results
from pipeline.support.messages import tell

_PATHS = "files, folders, patterns or archives, here or in a store."

Tables = Annotated[str, typer.Option(metavar="DIR|URI", help="Where to write the tables.")]


def run(
    job: JobFile,
    output: Annotated[
        str | None, typer.Option(metavar="DIR|URI", help="Where to write, instead of the job's own output.")
    ] = None,
    workers: Workers = None,
    address: RayAddress = None,
    overwrite: Overwrite = False,
    extend: Extend = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the plan, its cost and its error, and any refusal; run nothing.")
    ] = False,
) -> None:
    """Run a job, resume it or extend it. It prints where the results are."""
    if dry_run:
        from pipeline.report.terminal.plan import print_plan
        from pipeline.runner.driver import foresee, open_job

        api.checked_workers(workers, address)
        folder, intent = open_job(api.resolve_job(job, output), overwrite, extend)
        print_plan(intent.job)
        for note in foresee(folder, intent):
            tell(note)
    else:
        print_location(str(api.run(job, output, workers=workers, address=address, overwrite=overwrite, extend=extend)))


def equity(
    hands: Annotated[
        list[str],
        typer.Argument(metavar="HAND|RANGE...", help="One for each player: AhKh, 'TT+,AQs+', 15%, 'AA**' or @FILE."),
    ],
    board: Annotated[list[str] | None, typer.Option(metavar="CARDS", help="The 3, 4 or 5 cards that are out.")] = None,
    dead: Annotated[list[str] | None, typer.Option(metavar="CARDS", help="Folded cards; repeatable.")] = None,
    exposed: Annotated[list[str] | None, typer.Option(metavar="CARDS", help="Other face-up cards; repeatable.")] = None,
    folded: Folded = None,
    game: GameName = None,
    stacks: Annotated[str | None, typer.Option(metavar="10,25,40", help="Each player's chips, for side pots.")] = None,
    deals: Annotated[float | None, typer.Option(metavar="N", help="Sample ranges from this many deals.")] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="Fixes the sampled deals.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Wins, ties and equity of hands or ranges."""
    from pipeline.questions.question import with_files_read

    spot = api.equity(
        with_files_read(hands),
        board or [],
        dead or [],
        game=game,
        exposed=exposed or [],
        folded=with_files_read(folded),
        stacks=stacks,
        deals=deals,
        seed=seed,
    )
    if as_json:
        print(json.dumps(spot, indent=2))
    else:
        from pipeline.report.terminal.spot import print_spot

        print_spot(spot)


def price(
    spots: Annotated[list[str], typer.Argument(metavar="PATH...", help=f"CSV, Parquet or Excel: {_PATHS}")],
    output: Tables,
    game: GameName = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Carry this column into the result; repeatable.")
    ] = None,
    workers: Workers = None,
    address: RayAddress = None,
    overwrite: Overwrite = False,
    extend: Extend = False,
) -> None:
    """Give the equities of a table of hands or ranges. It prints where the results are."""
    job = api.file_job("price", spots, game=game, keep=keep)
    api.run(job, output, workers=workers, address=address, overwrite=overwrite, extend=extend)
    print_location(output)


def histories(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help=f"Of seven rooms, or PHH: {_PATHS}")],
    output: Tables,
    workers: Workers = None,
    address: RayAddress = None,
    overwrite: Overwrite = False,
    extend: Extend = False,
) -> None:
    """Read hand histories, and price their all-ins and cash outs."""
    job = api.file_job("histories", paths)
    api.run(job, output, workers=workers, address=address, overwrite=overwrite, extend=extend)
    _print_stored(output)


def audit(
    log: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help=f"Offer logs, hand histories or an output of `histories`: {_PATHS}"),
    ],
    output: Tables,
    game: GameName = None,
    alpha: Annotated[
        float | None,
        typer.Option(metavar="A", help="The chance that an honest account is ever flagged. Default: 0.001."),
    ] = None,
    fdr: Annotated[
        float | None, typer.Option(metavar="Q", help="The false-discovery rate over the whole log. Default: 0.05.")
    ] = None,
    fee: Annotated[
        float | None, typer.Option(metavar="F", help="The room's share of a cash out with no `paid`. Default: 0.01.")
    ] = None,
    skip_bad_rows: Annotated[
        bool, typer.Option("--skip-bad-rows", help="List bad rows and go on without them.")
    ] = False,
    decimal: Annotated[
        str | None,
        typer.Option(metavar="point|comma", help="The amounts' decimal mark, if the log leaves it open."),
    ] = None,
    workers: Workers = None,
    address: RayAddress = None,
    overwrite: Overwrite = False,
    extend: Extend = False,
) -> None:
    """Find accounts that cash out as if they saw the folded cards."""
    job = api.file_job(
        "audit", log, game=game, alpha=alpha, fdr=fdr, fee=fee, skip_bad_rows=skip_bad_rows, decimal=decimal
    )
    api.run(job, output, workers=workers, address=address, overwrite=overwrite, extend=extend)
    _print_stored(output)


def _print_stored(output: str) -> None:
    from pipeline.store.results import Results

    with after_success(f"The results are whole, in {output}."):
        print_results(Results(output))
