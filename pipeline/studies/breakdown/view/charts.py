"""Charts by the shape of a breakdown: a grid of hands, bars for one fact, a heat map for two, a curve for a long list.

Facts that a chart has no axis for become its controls. Figures in its rows are percentages.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from pipeline.poker.facts.catalog import FACTS, Scope, column_named, name_parts
from pipeline.poker.rules.cards import RANK_NAMES
from pipeline.poker.rules.catalog import GAMES
from pipeline.poker.tables.hand_classes import has_grid
from pipeline.report.hands.grid import COLOUR_SCALE, GRID_NOTE, SHADE_OF_VALUE, grid_axes, grid_places, scaled_colour
from pipeline.report.model import CELL, Chart, Control, Group, Spec, Varying, cell_controls
from pipeline.report.style import INK, category, heat_layers, number
from pipeline.studies.breakdown.view.wording import cell_summary, chance_errors, sample_of, value_text

MOST_MARKS = 40_000  # in a chart, over all settings of its controls

_LONG_FACTS = ("hand", "combo", "flop")  # with too many values for an axis
_MEASURES = {"frequency": "Frequency", "chance": "Chance among all deals", "equity": "Seat 1's equity"}
_MOST_LABELLED = 15  # columns of a heat map whose cells have room for their figures
_SHOWN = [
    {"calculate": "datum[measure]", "as": "value"},
    {"calculate": "datum[measure + '_se']", "as": "error"},
    {"calculate": "format(datum.value, '.5~r') + '%'", "as": "precise"},
    {"calculate": "datum.error ? '± ' + format(datum.error, '.2r') + '%' : 'none'", "as": "margin"},
]
_SHADED = [
    *SHADE_OF_VALUE,
    {
        "calculate": "datum.positive && datum.value < 0.005 ? '<0.01' : "
        "format(datum.value, datum.value < 0.995 ? '.2f' : datum.value < 99.95 ? '.1f' : '.0f')",
        "as": "label",
    },
]

Draw = Callable[[pd.DataFrame, list[str]], Group]  # from rows and facts


def chart_groups(keys: dict[str, Any], rows: pd.DataFrame) -> tuple[list[Group], str]:
    """The charts that fit the page, and a sentence that names any others."""
    groups, too_large = [], []
    for draw, some, facts in _by_shape(keys["by"], rows):
        if len(some) > MOST_MARKS:
            too_large.append(f"The chart by {' and '.join(facts)} is left out: it would have {len(some):,} marks.")
        elif len(some):
            groups.append(draw(some, facts))
    # Where given hands meet on kinds of board, charts open with the equity.
    is_of_boards = all(name != "count" and FACTS[name_parts(name)["fact"]].reads == "board" for name in keys["by"])
    if keys["by"] and is_of_boards and {*keys["hands"]} != {"random"}:
        for control in (control for group in groups for control in group.controls):
            if control.name == "measure" and "equity" in control.options:
                control.value = "equity"
    mend = f"The limit is {MOST_MARKS:,}. To get under it, run fewer facts, games or table sizes, or add a `where`."
    return groups, " ".join([*too_large, mend]) if too_large else ""


def _by_shape(by: list[str], rows: pd.DataFrame) -> Iterator[tuple[Draw, pd.DataFrame, list[str]]]:
    """Each chart that suits the facts, with its rows, one for each mark, and its own facts."""
    long = [name for name in by if name_parts(name)["fact"] in _LONG_FACTS]
    short = [name for name in by if name not in long]
    if len(long) == 1 and name_parts(long[0])["fact"] == "hand":
        on_grid = rows[rows["game"].isin([name for name, game in GAMES.items() if has_grid(game)])]
        for facts in [[*long, name] for name in short] or [long]:
            yield _grid, _summed(on_grid, facts) if len(short) > 1 else on_grid, facts
    if not by and rows["players"].nunique() > 1:
        yield _bars, rows, ["players"]
    if long and not short:
        yield _curve, rows.dropna(subset="equity"), long
    if long and short:
        rows = _summed(rows, short)
    if len(short) == 1:
        yield _bars, rows, short
        if rows["players"].nunique() > 1:
            yield _heat_map, rows, ["players", *short]
    elif short:
        yield _heat_map, rows, short


def _summed(rows: pd.DataFrame, facts: list[str]) -> pd.DataFrame:
    """A row for each group of these facts, summed over the others. It has no equities."""
    sums = rows.groupby([*CELL, *facts, "exact"], sort=False)[["frequency", "chance", "deals"]].sum().reset_index()
    return sums.assign(frequency_se=_error_within(sums, CELL, sums["frequency"]), equity=np.nan, equity_se=np.nan)


def _error_within(rows: pd.DataFrame, part: list[str], shares: pd.Series) -> pd.Series:
    return np.sqrt(shares * (1 - shares) / rows.groupby(part)["deals"].transform("sum")).where(~rows["exact"], 0)


def _marks(rows: pd.DataFrame, facts: list[str], within: str = "") -> pd.DataFrame:
    """Facts as text, each with its `_place` in their order. `within` is the share among the rows alike in that fact."""
    marks = rows[[*dict.fromkeys([*CELL, *facts])]].copy()
    rows = rows.assign(chance_se=chance_errors(rows))
    is_telling = {
        "frequency": rows["frequency"].min() < 1 or rows["chance"].min() == 1,
        "chance": not np.allclose(rows["chance"], rows["frequency"]),
        "equity": rows["equity"].count(),
    }
    for measure in filter(is_telling.get, _MEASURES):
        marks[[measure, f"{measure}_se"]] = 100 * rows[[measure, f"{measure}_se"]]
    if within:
        shares = rows["frequency"] / rows.groupby([*CELL, within])["frequency"].transform("sum")
        marks["within"], marks["within_se"] = 100 * shares, 100 * _error_within(rows, [*CELL, within], shares)
    for name in facts:
        marks[f"{name}_place"] = rows.groupby("game")[name].transform(lambda each, name=name: _places(each, name))
        if name != "players":
            marks[name] = rows[name].map(value_text)
    return marks


def _places(values: pd.Series, name: str) -> pd.Series:
    """Each value's place in the order of the fact `name`. `values.name` is their game."""
    if pd.api.types.is_numeric_dtype(values) or name_parts(name)["fact"] in _LONG_FACTS:
        return values.rank(method="dense")
    game = GAMES[str(values.name)]
    known = column_named(name, Scope(game, game.max_players, 1)).values
    return values.map({value: place for place, value in enumerate(known.take(np.arange(len(known))))})


def _group(rows: pd.DataFrame, chart: Chart, chosen: list[str], *more: Control, within: str = "") -> Group:
    """Gives a chart of the rows' `_marks` its controls: the cell, the `chosen` facts and the measure."""
    marks = chart.rows
    cell = [control for control in cell_controls(rows) if control.name in chart.figure_per]
    for control in (control for control in cell if 1 in control.options):
        control.caption = "Players: {}"
    measures = {measure: label for measure, label in _MEASURES.items() if measure in marks}
    measures |= {"within": f"Share of each {within}"} if within else {}
    first = "within" if chart.height is None else None
    usual = marks.loc[rows["frequency"].idxmax()]
    facts = [
        Control(name, name, {value: value for value in marks.sort_values(f"{name}_place")[name]}, usual[name])
        for name in chosen
    ]
    filters = [{"filter": f"datum.{name} == {name}"} for name in chosen]
    chart.spec["transform"] = [*filters, *_SHOWN, {"filter": "isValid(datum.value)"}, *chart.spec.get("transform", [])]
    chart.sample = Varying.of(rows, chart.figure_per, sample_of)
    lead = Varying.of(rows, CELL, cell_summary) if len(cell) == len(CELL) else ""
    return Group([*cell, *facts, Control("measure", "Measure", measures, first, "{}"), *more], [chart], lead)


def _tooltip(facts: list[str]) -> list[Spec]:
    return [
        *(category(name, name) for name in facts),
        category("precise", "Value"),
        category("margin", "Standard error"),
    ]


def _axis(name: str, order: str, **axis: Any) -> Spec:
    sort = {"field": f"{name}_place", "op": "min", "order": order}
    return category(name, name, sort=sort, axis={"ticks": False, "domain": False, **axis})


def _bars(rows: pd.DataFrame, facts: list[str]) -> Group:
    (name,), marks = facts, _marks(rows, facts)
    ends = [
        {"calculate": "max(datum.value - 2 * datum.error, 0)", "as": "from"},
        {"calculate": "min(datum.value + 2 * datum.error, 100)", "as": "to"},
    ]
    label = {"type": "text", "align": "left", "dx": 4, "fontSize": 11, "text": {"expr": "format(datum.value, '.3~r')"}}
    spec = {
        "transform": ends,
        "encoding": {"y": _axis(name, "descending"), "tooltip": _tooltip([name])},
        "layer": [
            {"mark": "bar", "encoding": {"x": number("value", "%")}},
            {"mark": {"type": "rule", "color": INK}, "encoding": {"x": number("from", "%"), "x2": {"field": "to"}}},
            {"mark": label, "encoding": {"x": number("to", "%")}},
        ],
    }
    note = "" if rows["exact"].all() else "Lines reach two standard errors to each side."
    per = [each for each in CELL if each != name]
    height = 24 * marks.groupby(per).size().max()
    return _group(rows, Chart("breakdown-bars", f"By {name}", spec, marks, note, int(height), figure_per=per), [])


def _shaded(axes: Spec, facts: list[str], name: str = "") -> Spec:
    layers = heat_layers(scaled_colour("%"), name)
    return {"transform": _SHADED, "encoding": axes | {"tooltip": _tooltip(facts)}, "layer": layers}


def _heat_map(rows: pd.DataFrame, facts: list[str]) -> Group:
    """The first fact's values are its rows, unless that would leave the second's too little room."""
    within = "" if facts[0] == "players" else facts[0]
    marks, (down, across) = _marks(rows, facts, within), facts[:2]
    if not within or marks[across].nunique() > max(marks[down].nunique(), _MOST_LABELLED):
        down, across = across, down
    slant = 0 if marks[across].astype(str).str.len().max() <= 3 else -40
    spec = _shaded({"x": _axis(across, "ascending", labelAngle=slant), "y": _axis(down, "descending")}, facts[:2])
    spec["layer"] = spec["layer"][: 1 + (marks[across].nunique() <= _MOST_LABELLED)]
    note = "Percentages. A blank did not occur." + " Tooltips have the errors." * (not rows["exact"].all())
    height, per = 28 * marks[down].nunique(), [name for name in CELL if name not in facts]
    chart = Chart("breakdown-heat-map", f"By {facts[0]} and {facts[1]}", spec, marks, note, height, figure_per=per)
    return _group(rows, chart, facts[2:], COLOUR_SCALE, within=within)


def _grid(rows: pd.DataFrame, facts: list[str]) -> Group:
    name, *others = facts
    within = name if others else ""
    marks = _marks(rows, facts, within).assign(**grid_places(rows[name]))
    sides = {name: [*RANK_NAMES[game.lowest_rank :][::-1]] for name, game in GAMES.items() if has_grid(game)}
    ranks = {"expr": f"{sides}[game] || []"}
    note = f"Percentages. {GRID_NOTE} A blank did not occur." + " Tooltips have the errors." * (not rows["exact"].all())
    spec, title = _shaded(grid_axes(ranks, ranks), [name], name), f"By {' and '.join(facts)}"
    chart = Chart("-".join(["breakdown-grid", *others]), title, spec, marks, note, height=None, figure_per=CELL)
    return _group(rows, chart, others, COLOUR_SCALE, within=within)


def _curve(rows: pd.DataFrame, facts: list[str]) -> Group:
    rows = rows.sort_values("equity", ascending=False, kind="stable")
    reached = rows.groupby(CELL)["frequency"].cumsum() - rows["frequency"] / 2
    marks = _marks(rows, facts).filter(regex="^(?!frequency|chance)").assign(reached=100 * reached)
    spec = {
        "mark": {"type": "circle", "size": 24, "opacity": 0.8},
        "encoding": {
            "x": number("reached", "Deals, from the best group down, %", scale={"domain": [0, 100]}),
            "y": number("value", "Equity, %", scale={"zero": False}),
            "tooltip": _tooltip(facts),
        },
    }
    title = f"Equity by {', '.join(facts)}, from best to worst"
    note = "Each dot is a group. They lie apart by their frequencies."
    return _group(rows, Chart("breakdown-curve", title, spec, marks, note, figure_per=CELL), [])
