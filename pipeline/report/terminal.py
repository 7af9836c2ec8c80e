"""`dealsim show`: each table that has a view, in the terminal."""

from collections.abc import Collection

from pipeline.errors import InputError
from pipeline.messages import counted
from pipeline.report.console import open_console
from pipeline.report.terminal_bankroll import print_bankroll
from pipeline.report.terminal_detection import print_audit, print_detection
from pipeline.report.terminal_edge import print_edge
from pipeline.report.terminal_hands import print_starting_hands
from pipeline.settings import game_named
from pipeline.store.results import Results

VIEWS = {
    "starting_hands": print_starting_hands,
    "edge_summary": print_edge,
    "bankroll_summary": print_bankroll,
    "detection_summary": print_detection,
    "audit_accounts": print_audit,
}


def print_results(output: str, game: str | None, players: Collection[int]) -> None:
    results, game = Results(output), game and game_named(game)
    results.verify()
    shown = [table for table in VIEWS if results.files(table, game, players)]
    if not shown:
        raise InputError(f"{results.folder.label} has no such game or player count. Leave out --game and --players.")
    console = open_console()
    for table in shown:
        VIEWS[table](console, results.table(table, game, players).to_pandas())
    if "audit_skipped" in results.tables and (skipped := len(results.table("audit_skipped"))):
        console.print(f"Left out: {counted(skipped, 'row')} of the log. The table audit_skipped lists them.")
