"""The bankroll study in the terminal."""

import pandas as pd
from rich.console import Console

from pipeline.messages import counted
from pipeline.report.console import cell_title, money, percent, print_heading, print_table

_PROFIT = {
    "p05": ("p05", money),
    "median": ("median", money),
    "p95": ("p95", money),
    "mean": ("mean", money),
    "loses": ("loss_chance", lambda share: percent(share, 1)),
    "bought in": ("median_bought_in", money),
}
_TERMS = {
    "bb/100": ("median_bb_per_100", money),
    "played": ("played_share", lambda share: percent(share, 0)),
    "rake": ("mean_rake_paid", money),
    "house": ("mean_house_cash_out_result", money),
    "even edge": ("break_even_edge", percent),
    "even fee": ("break_even_fee", lambda share: percent(share, 1)),
}


def print_bankroll(console: Console, summary: pd.DataFrame) -> None:
    for (game, players), scenarios in summary.groupby(["game", "players"], sort=False):
        first = scenarios.iloc[0]
        size = f"{counted(first['hands'], 'hand')}, {counted(first['paths'], 'path')}"
        print_heading(console, f"{cell_title(game, players)}: a colluding team's profit in big blinds ({size})")
        for columns in (_PROFIT, _TERMS):
            rows = [
                [row["scenario"], *(show(row[column]) for column, show in columns.values())]
                for _, row in scenarios.iterrows()
            ]
            print_table(console, ["scenario", *columns], rows)
            console.print()
        if capped := scenarios["capped_paths"].sum():
            console.print(f"{counted(capped, 'path')} stopped at a stack of 1e100, so their profit is a floor.\n")
    console.print(
        "Trust the quantiles: with stacks that carry over, a few paths make the mean.\n"
        "Bought in, and bb/100 per player, are medians. Rake and the house's cash-out\n"
        "result are means. Even edge and even fee are where a hand at the buy-in breaks even.\n"
    )
