"""`dealsim breakdown`: the keys of `[breakdown]` as options."""

from typing import Annotated

import typer

from pipeline import api
from pipeline.cli.options import Extend, Folded, GameName, Overwrite, RayAddress, Workers
from pipeline.cli.views import show
from pipeline.errors import InputError
from pipeline.support.messages import quoted


def breakdown(
    hands: Annotated[
        list[str] | None,
        typer.Argument(metavar="[HAND|RANGE]...", help="Those that stay, from seat 1. Default: random."),
    ] = None,
    by: Annotated[
        list[str] | None, typer.Option(metavar="FACT,...", help="Such as hand, flop_made, turn or best_category.")
    ] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="FACT=VALUE", help="Only such deals, as in made=flush+; repeatable.")
    ] = None,
    count: Annotated[
        list[str] | None, typer.Option(metavar="FACT=VALUE", help="What the fact `count` asks of a seat; repeatable.")
    ] = None,
    board: Annotated[
        list[str] | None, typer.Option(metavar="CARDS", help="The cards that are out. Twice for a double board.")
    ] = None,
    dead: Annotated[list[str] | None, typer.Option(metavar="CARDS", help="Cards that cannot come; repeatable.")] = None,
    folded: Folded = None,
    game: GameName = None,
    players: Annotated[
        str | None, typer.Option(metavar="N", help="Seats that stay, such as 6 or 2-9. Further ones are random.")
    ] = None,
    runs: Annotated[int | None, typer.Option(metavar="N", help="Run the rest of the board 2 or 3 times.")] = None,
    deals: Annotated[float | None, typer.Option(metavar="N", help="Sample this many deals.")] = None,
    target_se: Annotated[float | None, typer.Option(metavar="E", help="Sample until the error is this small.")] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="Fixes the sampled deals.")] = 0,
    output: Annotated[str | None, typer.Option(metavar="DIR|URI", help="Also store the table, for `report`.")] = None,
    sort: Annotated[list[str] | None, typer.Option(metavar="COLUMN[:asc|:desc]", help="As for `show`.")] = None,
    top: Annotated[int | None, typer.Option(metavar="N", help="Print the first N rows.")] = None,
    csv: Annotated[bool, typer.Option("--csv", help="Print the whole table as CSV.")] = False,
    workers: Workers = None,
    address: RayAddress = None,
    overwrite: Overwrite = False,
    extend: Extend = False,
) -> None:
    """How often, and with what equity, by any facts of a deal."""
    from pipeline.questions.question import with_files_read

    hands, folded = hands and with_files_read(hands), folded and with_files_read(folded)
    seats = {"games": game, "hands": hands, "players": players, "folded": folded}
    facts = {"by": by, "where": _wanted("--where", where), "count": _wanted("--count", count)}
    job = api.breakdown_job(seed, **seats, **facts, board=board, dead=dead, runs=runs, deals=deals, target_se=target_se)
    with api.output_or_scratch(output) as place:
        api.run(job, place, workers=workers, address=address, overwrite=overwrite, extend=extend)
        show(place, csv=csv, sort=sort, top=top)


def _wanted(option: str, texts: list[str] | None) -> dict[str, list[str]]:
    wanted: dict[str, list[str]] = {}
    for text in texts or ():
        fact, _, value = text.partition("=")
        if not value.strip() or fact.rstrip().endswith(("<", ">", "!")):
            raise InputError(f"{option} {quoted(text)} is not FACT=VALUE. Write flop_suits=2,3 or made=flush+.")
        wanted.setdefault(fact.strip(), []).append(value)
    return wanted
