"""Matchups in the terminal: one hand against the grid of all others."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.poker.rules.game import Game
from pipeline.poker.tables.hand_classes import class_count
from pipeline.report.formats import cell_title, percent
from pipeline.report.hand_tables import HandCell, stored_cells
from pipeline.report.matchups import USUAL_HAND, by_opponent
from pipeline.report.terminal.console import Terminal, print_heading, print_table
from pipeline.report.terminal.hands import SORTED_HANDS, print_grid
from pipeline.store.results import Results
from pipeline.support.messages import counted

LISTED_PAIRS = 5  # of opponents, at each end
_HEADS = {"equity": "equity", "win": "win_rate", "tie": "tie_rate"}


def print_matchups(console: Terminal, results: Results) -> None:
    for game, players, rows in stored_cells(results, "matchups"):
        order = console.listing.order_in_words(rows.column_names, _HEADS)
        if order or console.listing.top:
            listed = console.listing.pick_stored([rows], SORTED_HANDS, _HEADS).to_pandas()
            count = f"{len(listed):,} of {counted(len(rows), 'matchup')}"
            print_heading(console, f"{cell_title(game.name, players)}: {count}, {order or 'high cards first'}, exact")
            _print_rows(console, listed)
            continue
        hands = pc.unique(rows["hand"]).to_pylist()
        is_chosen = len(hands) < class_count(game)
        for hand in hands if is_chosen else [USUAL_HAND]:
            _print_hand(console, game, players, hand, rows.filter(pc.equal(rows["hand"], hand)))
        if not is_chosen:
            console.print("Choose another hand with --hand.\n")


def _print_hand(console: Terminal, game: Game, players: int, hand: str, rows: pa.Table) -> None:
    title = cell_title(game.name, players)
    others = "each hand" if players == 2 else "each hand and a random one"
    print_heading(console, f"{title}: exact equity in % of {hand} against {others}")
    opponents = by_opponent(game, players, rows)
    print_grid(console, HandCell(game, players, opponents.assign(hand=opponents["opponent"])))
    console.print()
    if players > 2:
        ranked = rows.sort_by([("equity", "descending")]).to_pandas()
        print_heading(console, f"{title}: the best and worst of {len(ranked):,} pairs of opponents for {hand}")
        _print_rows(console, pd.concat([ranked.head(LISTED_PAIRS), ranked.tail(LISTED_PAIRS)]), LISTED_PAIRS)


def _print_rows(console: Terminal, listed: pd.DataFrame, gap_after: int = 0) -> None:
    headers = ["hand", "opponents", *_HEADS, "combos"]
    rows = [
        [row["hand"], row["opponents"], *(percent(row[rate]) for rate in _HEADS.values()), f"{row['combos']:,}"]
        for row in listed.to_dict("records")
    ]
    print_table(console, headers, rows, labels=2, gap_after=gap_after)
    console.print()
