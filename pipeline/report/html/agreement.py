"""A sampled table of hands against the exact one."""

from statistics import NormalDist

import numpy as np
import pandas as pd

from pipeline.poker.rules.catalog import HOLDEM
from pipeline.poker.rules.game import Game
from pipeline.report import agreement
from pipeline.report.formats import percent
from pipeline.report.html.model import Chart, Group, Item, Section, Table
from pipeline.report.html.style import INK, PAPER, PERCENT_AXIS, category, number
from pipeline.support.messages import counted

FURTHEST_HANDS = 5
_EDGES = np.arange(-4.5, 4.6, 0.5)  # of the bars, in standard errors; the outer bars take in all beyond


def agreement_section(game: Game, scores: pd.DataFrame) -> Section:
    prefix = "" if game == HOLDEM else f"{game.name}-"  # Hold'em's figure has a file name that users rely on
    by_size = Table(agreement.HEADERS, agreement.agreement_rows(scores), labels=2)
    items: list[Item] = [
        _spread(f"{prefix}agreement", scores["equity"].fillna(0)),
        by_size.titled("By table size", agreement.NOTE),
        _furthest(scores).titled("The hands that are furthest off"),
    ]
    lead = (
        f"The sampled equities miss the exact ones by {agreement.rms(scores['equity'])} standard errors (root mean "
        f"square), and {percent((scores['equity'].abs() < 2).mean(), 0)} lie within two. "
        "For a large sample, chance predicts 1 and 95%."
    )
    sizes = ", ".join(map(str, scores["players"].unique()))
    return Section(
        f"{prefix}sampled-and-exact",
        f"{game.title}, sampled against exact",
        agreement.verdict_in_words(scores),
        [Group([], items, lead)],
        f"{counted(len(scores), 'comparison')} from {counted(int(scores['dealt'].sum()), 'hand')} dealt",
        subject=f"{game.title} · {sizes} players",
    )


def _furthest(scores: pd.DataFrame) -> Table:
    furthest = scores.loc[scores["equity"].abs().nlargest(FURTHEST_HANDS).index]
    rows = [
        [
            row.hand,
            str(row.players),
            f"{row.dealt:,}",
            percent(row.sampled, 3),
            percent(row.exact, 3),
            f"{row.equity:+.2f}",
        ]
        for row in furthest.dropna(subset="equity").itertuples()
    ]
    return Table(["hand", "players", "dealt", "sampled equity", "exact", "gap, errors"], rows)


def _spread(name: str, scores: pd.Series) -> Chart:
    inner = _EDGES[1:-1]
    counts = np.bincount(inner.searchsorted(scores, "right"), minlength=len(inner) + 1)
    spans = [f"{low:g} to {low + 0.5:g}" for low in inner[:-1]]
    rows = pd.DataFrame({"low": _EDGES[:-1], "high": _EDGES[1:], "hands": counts}).assign(
        span=[f"under {inner[0]:g}", *spans, f"{inner[-1]:g} or more"],
        share=counts / len(scores),
        by_chance=np.diff([0, *map(NormalDist().cdf, inner), 1]),
    )
    tooltip = [
        category("span", "Standard errors"),
        number("hands", "Hands", format=","),
        number("share", "Share", format=".2%"),
        number("by_chance", "By chance", format=".2%"),
    ]
    across = number("low", "Sampled less exact equity, in standard errors", scale={"nice": False}, axis={"grid": False})
    bars = {
        "mark": {"type": "rect", "stroke": PAPER},
        "encoding": {"y": number("share", "Share of hands", axis=PERCENT_AXIS), "y2": {"datum": 0}},
    }
    by_chance = {
        "mark": {"type": "rule", "color": INK, "strokeWidth": 2},
        "encoding": {"y": number("by_chance", "Share of hands")},
    }
    spec = {"encoding": {"x": across, "x2": {"field": "high"}, "tooltip": tooltip}, "layer": [bars, by_chance]}
    note = "Bars count the hands, and lines are what chance predicts. The outer bars take in all that lie beyond."
    return Chart(name, "How far the sampled equities are off", spec, rows, note, 280)
