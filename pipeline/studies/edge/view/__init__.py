"""The view of the information edge."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from pipeline.poker.rules.catalog import GAMES
from pipeline.report.formats import WHEN, cell_title, percent
from pipeline.report.model import (
    Column,
    Control,
    Group,
    Item,
    Listing,
    PageOnly,
    Panels,
    Section,
    Varying,
    View,
    cell_controls,
    words,
)
from pipeline.report.picker import Picker
from pipeline.store.results import Results
from pipeline.studies.edge.view.charts import BY_STREET, histogram_chart, means_chart
from pipeline.studies.edge.view.deals import most_mispriced
from pipeline.studies.edge.view.terms import EDGE_MEANING, EdgeTerms
from pipeline.support.messages import counted

_ENOUGH_DEALS = 100  # for quantiles, and for the mean's interval
_LEAST_ERRORS_FROM_ZERO = 15
_MARGIN_NOTE = "After ± is the 95% interval, in points. There is none where few deals have an edge."


def view(results: Results) -> View:
    summary = results.frame("edge_summary").assign(margin=mean_margins)
    terms, deals = EdgeTerms.of(summary), counted(summary["deals"].iloc[0], "deal")
    groups = PageOnly(
        lambda: [_means(summary, terms), _spread(results, summary, terms, deals)], partial(_quantiles, summary, deals)
    )
    lead = EDGE_MEANING + f" These figures are for {terms.in_words}." * bool(terms.in_words)
    sample = f"{deals} a table size and street"
    yield Section("edge", "The information edge", lead, [groups], sample, subject=terms.in_words)


def _means(summary: pd.DataFrame, terms: EdgeTerms) -> Group:
    chart = means_chart(summary, terms)
    texts = summary.assign(text=list(map(_mean_text, summary.itertuples())))
    rows = texts.pivot_table("text", ["game", "players"], "street", "first", sort=False)
    title = words("game", of_row=lambda row: cell_title(row.game, row.players))
    listing = Listing(
        "Mean edge", rows.reset_index(), [title, *(Column(street, street) for street in rows)], _MARGIN_NOTE
    )
    if chart.figure_per:
        return Group([_street_control(summary)], [chart, listing], Varying.of(summary, ["street"], _means_lead))
    return Group([], [chart, listing], _means_lead(summary))


def _spread(results: Results, summary: pd.DataFrame, terms: EdgeTerms, deals: str) -> Group:
    items: list[Item] = [histogram_chart(results.frame("edge_histogram"), deals, terms)]
    if drawn := most_mispriced(results):
        kept = f"of the {counted(results.row_count('edge_samples') // len(summary), 'deal')} whose cards were kept"
        items.append(Panels("The most mispriced deals", "deals", BY_STREET, drawn, sample=kept))
    controls = [*cell_controls(summary, 3), _street_control(summary)]
    return Group(controls, items, Varying.of(summary, BY_STREET, _spread_lead))


def _quantiles(summary: pd.DataFrame, deals: str, picker: Picker) -> Iterator[Listing]:
    """The figures of both charts, for each game."""
    columns = [
        words("street"),
        Column("players", "players"),
        Column("mean", "mean", percent),
        Column("error", "mean_se", partial(percent, digits=3)),
        *(Column(head, source, percent) for head, source in {"p05": "p05", "median": "p50", "p95": "p95"}.items()),
    ]
    for game, cells in summary.groupby("game", sort=False):
        rows = pd.concat(of_street for _, of_street in cells.groupby("street", sort=False))
        title = [f"{GAMES[game].title}: the information edge", EdgeTerms.of(cells).in_words, f"from {deals} a row"]
        yield picker.excerpt(Listing(", ".join(filter(None, title)), rows, columns))


def mean_margins(summary: pd.DataFrame) -> pd.Series:
    """Half of each mean's 95% interval. NaN where few deals have an edge, as the mean is then too skewed for one."""
    from scipy.special import stdtrit

    holds = (summary["deals"] >= _ENOUGH_DEALS) & (summary["mean"] > _LEAST_ERRORS_FROM_ZERO * summary["mean_se"])
    return summary["mean_se"].where(holds) * stdtrit(summary["deals"] - 1, 0.975)


def _street_control(summary: pd.DataFrame) -> Control:
    return Control("street", "Street", {street: street.capitalize() for street in summary["street"]}, caption="{}")


def _mean_text(row: Any) -> str:
    """With its 95% interval, if it has one."""
    return percent(row.mean) + (f"\u00a0±\u00a0{100 * row.margin:.2f}" if row.margin == row.margin else "")


def _means_lead(summary: pd.DataFrame) -> str:
    street = summary["street"].iloc[0]
    sentences = []
    for game, rows in summary[summary["street"] == street].groupby("game", sort=False):
        ends = rows.iloc[[0, -1]].drop_duplicates("players")
        figures = " and ".join(f"{_mean_text(row)} with {row.players} players" for row in ends.itertuples())
        sentences.append(f"In {GAMES[game].title} {WHEN[street]}, the mean edge is {figures}.")
    return " ".join(sentences)


def _spread_lead(cell: pd.DataFrame) -> str:
    (row,) = cell.itertuples()
    lead = f"In {counted(row.deals, 'deal')} {WHEN[row.street]}, the mean edge is {_mean_text(row)}."
    if row.deals >= _ENOUGH_DEALS:
        lead += f" Half of them are over {percent(row.p50, 1)}, and one in twenty over {percent(row.p95, 1)}."
    return lead
