"""Starting hands in the terminal: a grid for two cards, and the best and worst of larger hands."""

import sys

import numpy as np
import pandas as pd
from rich.text import Text

from pipeline.poker.rules.game import Game
from pipeline.poker.tables.hand_classes import hand_classes, has_grid
from pipeline.report import agreement
from pipeline.report.formats import LOW_NOTE, cell_title, percent
from pipeline.report.hand_tables import (
    RANKS_NOTE,
    HandCell,
    best_first,
    listed_shares,
    plausible_ranks,
    rank_range,
    thin_notes,
)
from pipeline.report.terminal.console import Terminal, print_heading, print_note, print_table
from pipeline.support.messages import counted

LISTED_HANDS = 8  # at each end
SORTED_HANDS = 20  # with --sort and no --top
_WIDE_CELL = 9  # a hand and its value side by side
# Blue, pale, orange: told apart by colour-blind readers too, and light enough for black text.
_COLOURS = np.array([(84, 150, 208), (244, 244, 238), (238, 134, 52)])


def print_hand_cell(console: Terminal, cell: HandCell) -> None:
    title = cell_title(cell.game.name, cell.players) + f", {cell.ranges}" * bool(cell.ranges)
    source = "exact" if cell.is_exact else f"from {counted(cell.deals, 'deal')}"
    if _is_listed(console, cell):
        _print_list(console, cell, title, source)
    elif has_grid(cell.game):
        print_heading(console, f"{title}: exact equity in %" if cell.is_exact else f"{title}: equity in %, {source}")
        print_grid(console, cell)
        if not cell.is_exact and (largest_error := cell.hands["equity_se"].max()):
            console.print(f"Standard errors are at most {100 * largest_error:.2g} points.")
    else:
        print_heading(console, f"{title}: best and worst hands, {source}")
        _print_extremes(console, cell)
    for note in thin_notes(cell):
        console.print(note)
    console.print()


def print_agreement(console: Terminal, game: Game, scores: pd.DataFrame) -> None:
    print_heading(console, f"{game.title}: the sampled table against the exact one")
    console.print(agreement.verdict_in_words(scores))
    print_table(console, agreement.HEADERS, agreement.agreement_rows(scores), labels=2)
    print_note(console, agreement.NOTE)


def print_grid(console: Terminal, cell: HandCell) -> None:
    players, side, names = cell.players, cell.game.deck_ranks, hand_classes(cell.game).names
    equities = cell.hands.set_index("hand")["equity"].reindex(names).to_numpy()
    scale = [min(np.nanmin(equities), 1 / players - 1e-9), 1 / players, max(np.nanmax(equities), 1 / players + 1e-9)]
    wide = console.width >= side * _WIDE_CELL and sys.stdout.isatty()
    for row in range(side):
        upper, lower = Text(), Text()
        for place in range(row * side, (row + 1) * side):
            dealt = not np.isnan(equities[place])
            value = f"{100 * equities[place]:.{0 if equities[place] > 0.9995 else 1}f}" if dealt else "-"
            colour = ",".join(str(int(np.interp(equities[place], scale, band))) for band in _COLOURS.T) if dealt else ""
            style = f"#000000 on rgb({colour})" if dealt else ""
            upper.append(f"{names[place]:<3} {value:>4} " if wide else f" {names[place]:<5}", style)
            lower.append(f" {value:<5}", style)
        console.print(upper if wide else upper + "\n" + lower, no_wrap=True)
    console.print(f"Suited hands are above the diagonal. A fair share is {100 / players:.1f}%.")


def _is_listed(console: Terminal, cell: HandCell) -> bool:
    """--top, or a --sort that hands can follow, asks for a list in place of the grid or the extremes."""
    return bool(console.listing.order_in_words([*cell.hands, "rank"], _heads(cell)) or console.listing.top)


def _heads(cell: HandCell) -> dict[str, str]:
    return {head: column for column, head in listed_shares(cell.game).items()}


def _print_list(console: Terminal, cell: HandCell, title: str, source: str) -> None:
    ranked = best_first(cell.hands)
    listed = console.listing.pick(ranked, SORTED_HANDS, _heads(cell))
    order = console.listing.order_in_words(ranked.columns, _heads(cell)) or "best first"
    print_heading(console, f"{title}: {len(listed):,} of {counted(len(ranked), 'hand')}, {order}, {source}")
    _print_hands(console, cell, listed)


def _print_extremes(console: Terminal, cell: HandCell) -> None:
    ranked = best_first(cell.hands)
    listed = ranked[(ranked["rank"] <= LISTED_HANDS) | (ranked["rank"] > len(ranked) - LISTED_HANDS)]
    _print_hands(console, cell, listed, gap_after=LISTED_HANDS if len(listed) < len(ranked) else 0)


def _print_hands(console: Terminal, cell: HandCell, listed: pd.DataFrame, gap_after: int = 0) -> None:
    game, columns = cell.game, {"rank": listed["rank"].map("{:,}".format), "hand": listed["hand"]}
    columns |= {head: listed[column].map(percent) for column, head in listed_shares(game).items() if column in listed}
    if not cell.is_exact:
        ends = plausible_ranks(cell.hands, listed)
        columns["dealt"] = listed["dealt"].map("{:,}".format)
        columns["plausible ranks"] = list(map(rank_range, ends["best_rank"], ends["worst_rank"]))
    print_table(console, list(columns), zip(*columns.values(), strict=True), labels=2, gap_after=gap_after)
    if not has_grid(game):
        console.print("Cards in brackets share a suit.")
    if not cell.is_exact:
        console.print(RANKS_NOTE)
    if game.low:
        console.print(LOW_NOTE)
