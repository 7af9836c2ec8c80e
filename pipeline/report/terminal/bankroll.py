"""The bankroll study in the terminal."""

from pipeline.report.formats import cell_title
from pipeline.report.scenarios import TABLES, capped_note, scenario_summary
from pipeline.report.terminal.console import Terminal, print_heading, print_note, print_table
from pipeline.store.results import Results
from pipeline.support.messages import counted

# By printed head. Of two alike the first table's holds, and a share with its interval has a short name.
_SORTED_BY = {column.head: column.name for table in reversed(TABLES) for column in table.columns}
_SORTED_BY |= {"loses": "loss_chance", "caught": "caught_share"}


def print_bankroll(console: Terminal, results: Results) -> None:
    """Each table's note follows the last cell alone."""
    cells = scenario_summary(results).groupby(["game", "players"], sort=False)
    for number, ((game, players), scenarios) in enumerate(cells, 1):
        first = scenarios.iloc[0]
        size = f"{counted(first['hands'], 'hand')}, {counted(first['paths'], 'path')}"
        print_heading(console, f"{cell_title(game, players)}: a colluding team's profit in big blinds ({size})")
        figures = scenarios.select_dtypes(exclude=object).assign(scenario=scenarios["scenario"])
        picked = scenarios.loc[console.listing.pick(figures, None, _SORTED_BY).index]
        for table in TABLES:
            heads, rows = table.of(picked)
            if rows and (table.note or number == len(cells)):
                console.print(table.title)
                print_table(console, heads, rows, ends_in_words=table.ends_in_words)
                print_note(console, table.note) if table.note and number == len(cells) else console.print()
        if note := capped_note(scenarios):
            print_note(console, note)
