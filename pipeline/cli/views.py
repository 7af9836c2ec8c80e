"""Commands that read finished results."""

from typing import Annotated

import typer

Output = Annotated[str, typer.Argument(metavar="OUTPUT", help="The folder or URI that a run wrote.")]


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


def report(
    output: Output,
    to: Annotated[str | None, typer.Option(metavar="FILE", help="Default: report.html in the output.")] = None,
    figures: Annotated[str | None, typer.Option(metavar="DIR", help="Also write each figure as PNG and SVG.")] = None,
) -> None:
    """Write the results as one HTML file that opens offline."""
    from pipeline.report.html import write_report
    from pipeline.store.results import Results

    print(write_report(Results(output), to, figures))
