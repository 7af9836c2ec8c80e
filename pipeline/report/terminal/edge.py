"""The edge study in the terminal."""

import pandas as pd

from pipeline.poker.rules.catalog import GAMES
from pipeline.report.edge_terms import EDGE_MEANING, EdgeTerms
from pipeline.report.formats import percent
from pipeline.report.terminal.console import Terminal, print_heading, print_note, print_table
from pipeline.support.messages import counted


def print_edge(console: Terminal, summary: pd.DataFrame) -> None:
    for game, cells in summary.groupby("game", sort=False):
        deals = counted(cells["deals"].iloc[0], "deal")
        heading = [f"{GAMES[game].title}: the information edge", EdgeTerms.of(cells).in_words, f"from {deals} a row"]
        print_heading(console, ", ".join(filter(None, heading)))
        by_street = pd.concat(of_street for _, of_street in cells.groupby("street", sort=False))
        rows = [
            [row.street, str(row.players), percent(row.mean), percent(row.mean_se, 3)]
            + [percent(value) for value in (row.p05, row.p50, row.p95)]
            for row in console.listing.pick(by_street, None, {"error": "mean_se", "median": "p50"}).itertuples()
        ]
        print_table(console, ["street", "players", "mean", "error", "p05", "median", "p95"], rows)
        print_note(console, EDGE_MEANING)
