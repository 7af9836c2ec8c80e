"""The bankroll study in the terminal."""

import pandas as pd
from rich.console import Console

from pipeline.messages import counted
from pipeline.report.terminal.console import print_heading, print_note, print_table
from pipeline.report.wording import BANKROLL_COLUMNS, BANKROLL_NOTE, cell_title, scenario_rows


def print_bankroll(console: Console, summary: pd.DataFrame) -> None:
    headers = list(BANKROLL_COLUMNS)
    for (game, players), scenarios in summary.groupby(["game", "players"], sort=False):
        first = scenarios.iloc[0]
        size = f"{counted(first['hands'], 'hand')}, {counted(first['paths'], 'path')}"
        print_heading(console, f"{cell_title(game, players)}: a colluding team's profit in big blinds ({size})")
        for columns in (headers[:6], headers[6:]):  # two tables, to fit 80 columns
            print_table(console, ["scenario", *columns], scenario_rows(scenarios, columns))
            console.print()
        if capped := scenarios["capped_paths"].sum():
            console.print(f"{counted(capped, 'path')} stopped at a stack of 1e100, so their profit is a floor.\n")
    print_note(console, BANKROLL_NOTE)
