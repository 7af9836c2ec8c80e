"""A breakdown's question and figures in words."""

from math import floor, log10
from typing import Any

import pandas as pd

from pipeline.report.model import CELL
from pipeline.support.messages import counted, printable, quoted, shortened


def share(value: float) -> str:
    """As a percentage, with two digits however small it is."""
    return f"{value:.{min(max(2, -1 - floor(log10(value))), 10) if value > 0 else 2}%}"


def value_text(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value).lower() if isinstance(value, bool) else str(value)


def question_in_words(keys: dict[str, Any]) -> str:
    def listed(texts: list[str]) -> str:
        return ", ".join(quoted(text, 80) for text in texts)

    def wanted(key: str) -> str:
        return " and ".join(f"{fact} is {shortened(' or '.join(values), 80)}" for fact, values in keys[key].items())

    hands, boards = keys["hands"], keys["board"]
    others = ", then random ones" * (max(keys["players"]) > len(hands))
    parts = ["Random hands." if {*hands} == {"random"} else f"Hands from seat 1: {listed(hands)}{others}."]
    parts += [f"Folded: {listed(keys['folded'])}."] * bool(keys["folded"])
    if len(boards) > 1:
        parts.append(f"Two boards{f': {listed(boards)}' * any(boards)}.")
    elif boards[0]:
        parts.append(f"Board: {boards[0]}.")
    parts += [f"Dead: {keys['dead']}."] * bool(keys["dead"])
    parts += [f"Run {keys['runs']} times."] * (keys["runs"] > 1)
    parts += [f"`count` is of the seats whose {wanted('count')}."] * bool(keys["count"])
    parts += [f"Only deals where {wanted('where')}."] * bool(keys["where"])
    return printable(" ".join(parts))


def sample_of(rows: pd.DataFrame) -> str:
    """How the rows were found, in words. It counts all deals, whether or not they passed `where`."""
    if rows["exact"].all():
        return "exact" if len(rows) else "no deals"
    sums = rows[~rows["exact"]].groupby(CELL)[["deals", "chance"]].sum()
    deals = (sums["deals"] / sums["chance"]).round().astype(int)
    if len(deals) == 1 and not rows["exact"].any():
        return counted(deals.iloc[0], "sampled deal")
    fewest = f"{deals.min():,} to " * int(deals.min() < deals.max())
    return f"{fewest}{counted(deals.max(), 'sampled deal')} a table{', or exact' * int(rows['exact'].any())}"


def chance_errors(rows: pd.DataFrame) -> pd.Series:
    return rows["chance"] * (((1 - rows["chance"]) / rows["deals"]) ** 0.5).where(~rows["exact"], 0)


def cell_summary(rows: pd.DataFrame) -> str:
    passing, equity = rows["chance"].sum(), rows["frequency"] @ rows["equity"]
    parts = [f"{share(passing)} of all deals pass."] * int(passing < 1 - 1e-9)
    return " ".join(parts + [f"Over all rows, seat 1's equity is {share(equity)}."] * int(equity == equity))
