"""`dealsim show`: each table that has a view, in the terminal."""

from pipeline.report.agreement import z_scores
from pipeline.report.hand_tables import HAND_TABLES, hand_cells
from pipeline.report.terminal.audit import print_audit
from pipeline.report.terminal.bankroll import print_bankroll
from pipeline.report.terminal.console import Terminal
from pipeline.report.terminal.detection import print_detection
from pipeline.report.terminal.edge import print_edge
from pipeline.report.terminal.hands import print_agreement, print_hand_cell
from pipeline.report.terminal.histories import print_histories
from pipeline.report.terminal.listing import Listing
from pipeline.report.terminal.matchups import print_matchups
from pipeline.report.terminal.prices import print_prices
from pipeline.store.results import Results


def print_results(results: Results, listing: Listing | None = None) -> None:
    """Nothing is printed until every file has passed its check."""
    console = Terminal(listing or Listing())
    with console.capture() as views:
        _print_views(console, results)
    console.listing.require_sorted()
    results.verify()
    console.file.write(views.get())


def _print_views(console: Terminal, results: Results) -> None:
    for table in HAND_TABLES:
        for cell in hand_cells(results, table):
            print_hand_cell(console, cell)
    if "edge_summary" in results.tables:
        print_edge(console, results.frame("edge_summary"))
    if "bankroll_summary" in results.tables:
        print_bankroll(console, results)
    if "detection_summary" in results.tables:
        print_detection(console, results.frame("detection_summary"))
    for game, scores in z_scores(results):
        print_agreement(console, game, scores)
    print_matchups(console, results)
    if "spot_equities" in results.tables:
        print_prices(console, results)
    if "history_hands" in results.tables:
        print_histories(console, results)
    if "audit_accounts" in results.tables:
        print_audit(console, results)
