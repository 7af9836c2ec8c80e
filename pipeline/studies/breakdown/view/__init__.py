"""The view of a breakdown: charts that suit its facts, and a list of its rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from pipeline.poker.facts.catalog import name_parts
from pipeline.poker.rules.cards import RANK_NAMES
from pipeline.poker.rules.catalog import GAMES
from pipeline.report.formats import LOW_NOTE, with_commas
from pipeline.report.model import CELL, Column, Group, Listing, PageOnly, Section, View, words
from pipeline.report.picker import Picker
from pipeline.store.results import Results
from pipeline.studies.breakdown.view.charts import chart_groups
from pipeline.studies.breakdown.view.wording import (
    cell_summary,
    chance_errors,
    question_in_words,
    sample_of,
    share,
    value_text,
)
from pipeline.support.messages import counted

_WHOLE_IN_TERMINAL, _TERMINAL_ROWS = 200, 30


def view(results: Results) -> View:
    keys, rows = results.job["breakdown"], results.frame("breakdown")
    by, groups = keys["by"], list[PageOnly[Group]]()
    if len(rows):
        listing = _listing(keys, rows)

        def chosen(picker: Picker) -> Iterator[Listing]:
            some = picker.chosen(listing.rows)
            most = None if len(some) <= _WHOLE_IN_TERMINAL else _TERMINAL_ROWS
            yield picker.excerpt(replace(listing, rows=some, most=most))

        def for_page() -> list[Group]:
            charts, left_out = chart_groups(keys, rows)
            return [*charts, Group([], [replace(listing, title="Every group")], left_out)]

        groups.append(PageOnly(for_page, chosen))
    title = f"Breakdown by {', '.join(by)}" if by else "Breakdown"
    lead = " ".join([question_in_words(keys), *_empty_cells(results)])
    yield Section("breakdown", title, lead, groups, sample_of(rows), subject=question_in_words(keys).rstrip("."))


def _empty_cells(results: Results) -> list[str]:
    empty = [cell for cell, rows in results.cell_rows("breakdown").items() if not rows]
    cells = "; ".join(f"{GAMES[game].title}, {counted(int(players), 'player')}" for game, players in empty)
    return [f"No deal passed `where` in: {cells}."] if empty else []


def _listing(keys: dict[str, Any], rows: pd.DataFrame) -> Listing:
    varying = [name for name in CELL if rows[name].nunique() > 1]
    is_sampled, has_low = not rows["exact"].all(), any(GAMES[game].low for game in rows["game"].unique())
    by, ranked = keys["by"], [name for name in keys["by"] if name_parts(name)["fact"] in ("flop", "hand")]
    ranked = [name for name in ranked if rows[name].str.contains("(", regex=False).any()]
    rows = rows.assign(**{f"{name} ranks": _ranks(rows[name]) for name in ranked}, chance_se=chance_errors(rows))
    if len(by) > 1:
        rows["within"] = rows["frequency"] / rows.groupby([*CELL, by[0]])["frequency"].transform("sum")
    leading = "frequency" if by else "chance"  # a lone row's frequency is 1
    columns = [
        *(Column(name, name, is_words=name == "game") for name in varying),
        *(words(name, written=value_text) for name in by),
        *(words(f"{name} ranks") for name in ranked),
        *(Column(f"of its {name}", "within", share) for name in by[: len(by) > 1]),
        Column(leading, leading, share),
        *[Column("error", f"{leading}_se", share)] * is_sampled,
        *[Column("chance", "chance", share)] * bool(keys["where"] and by),
        *[Column("one in", "chance", _one_in)] * bool(keys["where"]),
        Column("win", "win_rate", share, is_optional=True),
        Column("tie", "tie_rate", share, is_optional=True),
        Column("equity", "equity", share, is_optional=True),
        *[Column("its error", "equity_se", share, is_optional=True)] * is_sampled,
        *[Column("low equity", "low_equity", share, is_optional=True)] * has_low,
        *[Column("deals", "deals", with_commas)] * is_sampled,
    ]
    notes = [] if varying else [cell_summary(rows)]
    notes += ["Wins, ties and equity are seat 1's."] * bool(varying and rows["equity"].count())
    notes += [LOW_NOTE] * bool(has_low and rows["equity"].count())
    notes += ["Frequency is among the deals that pass `where`, and chance among all."] * bool(keys["where"] and by)
    notes += ["Errors are standard errors."] * is_sampled
    cell = [GAMES[rows["game"].iloc[0]].title, counted(rows["players"].iloc[0], "player")]
    title = ", ".join([text for name, text in zip(CELL, cell, strict=True) if name not in varying] + [sample_of(rows)])
    searched = [*by, *(f"{name} ranks" for name in ranked), *varying] or [leading]
    return Listing(
        title, rows, columns, " ".join(filter(None, notes)), name="breakdown-rows", searched=searched, table="breakdown"
    )


def _ranks(classes: pd.Series) -> pd.Series:
    """Without the brackets, and highest first, as people search for them."""
    falling = RANK_NAMES[::-1]
    return classes.map({name: "".join(rank * name.count(rank) for rank in falling) for name in classes.unique()})


def _one_in(chance: float) -> str:
    return f"{1 / chance:,.{0 if chance < 0.01 else 1}f}"
