"""How soon the tests catch cheats, and how often they are wrong."""

import numpy as np
import pandas as pd
from scipy import stats

from pipeline.report import cheats
from pipeline.report.formats import as_given
from pipeline.report.html.model import Chart, Control, Group, Item, Panels, Section, Table, Varying, cell_controls
from pipeline.report.html.style import PERCENT_AXIS, category, marker, names_axis, number, whole_names
from pipeline.store.results import Results

_CURVE_POINTS = 60
_VIEW = ["game", "players", "folds"]


def detection_section(results: Results) -> Section:
    summary = cheats.with_kinds(results.frame("detection_summary"))
    folds = {kind: cheats.FOLDS[kind] for kind in summary["folds"].unique()}
    tests = {test: title for test, title in cheats.TESTS.items() if (summary["test"] == test).any()}
    controls = [
        *cell_controls(summary),
        Control("folds", "Players fold", folds, "weak", "folding {}"),
        Control("test", "Test", tests, caption="{}"),
    ]
    by_test = {key: Table(*cheats.cheat_table(cell), 2) for key, cell in summary.groupby([*_VIEW, "test"])}
    honest = {key: Table(*cheats.honest_table(cell)) for key, cell in summary.groupby(_VIEW)}
    items: list[Item] = [
        Panels("Each cheat", "table", [*_VIEW, "test"], by_test, cheats.CHEATS_MEANING),
        _caught(summary, results.frame("detection_curve")),
        Panels("Honest accounts that each test flags", "table", _VIEW, honest, cheats.HONEST_MEANING),
        _false_alarms(summary),
    ]
    lead = f"Simulated accounts are looked at after every offer, and flagged at alpha {summary['alpha'].iloc[0]:g}."
    group = Group(controls, items, Varying.of(summary, [*_VIEW, "test"], _lead))
    return Section("detection", "How soon cheats are caught", lead, [group], cheats.study_size(summary))


def _lead(cell: pd.DataFrame) -> str:
    cheating, honest = cell[cell["colluding_share"] > 0], cell[cell["colluding_share"] == 0]
    hardest, worst = cheating.loc[cheating["flagged"].idxmin()], honest.loc[honest["flagged"].idxmax()]
    fewest = f"at least {cheats.flagged_of(hardest)} accounts of each cheat"
    if missed := ", ".join(f"“{kind}”" for kind in cheating.loc[cheating["flagged"] == 0, "kind"]):
        fewest = f"none of the {hardest['accounts']:,} accounts of {missed}"
    text = f"{cheats.TESTS[worst['test']]} flagged {fewest}. "
    if worst["flagged"]:
        text += f"Of the honest habits it flagged “{worst['kind']}” most: {cheats.flagged_of(worst)}"
    else:
        text += f"It flagged none of the {worst['accounts']:,} accounts of any honest habit"
    text += f", for a true share of {cheats.interval(worst)} (95% interval)."
    # Of several habits the worst is picked, so its interval alone would accuse a sound test too often.
    chance = stats.binom.sf(worst["flagged"] - 1, worst["accounts"], worst["alpha"]) * len(honest)
    return text + " That is more than alpha allows." * bool(chance < 0.025)


def _caught(summary: pd.DataFrame, curve: pd.DataFrame) -> Chart:
    policies = summary.query("colluding_share > 0")[["policy", "folds", "kind", "honest_offers"]].drop_duplicates()
    rows = curve.merge(policies).assign(offers=lambda rows: rows["offers"] - rows["honest_offers"])
    ends = rows.groupby("policy")["offers"].transform("max")
    steps = np.geomspace(1, curve["offers"].max(), _CURVE_POINTS).round()
    shown = rows["offers"].isin(steps) | (rows["offers"] == ends)
    rows, kinds = rows.loc[shown, [*_VIEW, "test", "kind", "offers", "flagged_share"]], list(policies["kind"].unique())
    legend = whole_names() | {
        "symbolType": "stroke",
        "symbolStrokeWidth": 3,
        "columns": {"expr": "width < 480 ? 2 : 5"},
    }
    ticks = {"values": [each * 10**power for power in range(5) for each in (1, 2, 5)], "format": ",d"}
    line = {
        "color": category("kind", scale={"domain": kinds}, legend=legend),
        "strokeDash": category("kind", scale={"domain": kinds, "range": _dashes(kinds)}, legend=legend),
    }
    tooltip = [
        category("kind", "Cheat"),
        number("offers", "Offers", format=",d"),
        number("flagged_share", "Caught", format=".1%"),
    ]
    spec = {
        "encoding": {
            "x": number("offers", "Offers from the first cheat", scale={"type": "log", "nice": False}, axis=ticks),
            "y": number("flagged_share", "Caught", axis=PERCENT_AXIS, scale={"domain": [0, 1]}),
        },
        "layer": [
            {"mark": "line", "encoding": line},
            {"mark": {"type": "circle", "opacity": 0, "size": 120}, "encoding": {"tooltip": tooltip}},
        ],
    }
    note = "A line for each cheat: the share of its accounts that are flagged by then. Dashed ones pick their deals."
    return Chart("detection-caught", "Cheats caught", spec, rows, note, 380, figure_per=[*_VIEW, "test"])


def _dashes(kinds: list[str]) -> list[list[int]]:
    return [[6, 3] if kind.startswith("colluding") else [1, 0] for kind in kinds]


def _false_alarms(summary: pd.DataFrame) -> Chart:
    alpha, shares = float(summary["alpha"].iloc[0]), ["flagged_share", "flagged_share_low", "flagged_share_high"]
    rows = summary.loc[summary["colluding_share"] == 0, [*_VIEW, "test", "kind", "flagged", *shares]]
    ticks = {
        "values": [0, *(10.0**power for power in range(-4, 1) if 10.0**power >= min(alpha / 2, 0.1))],
        **PERCENT_AXIS,
    }
    scale = {"type": "symlog", "constant": alpha / 2, "domain": [0, 1], "nice": False}
    title = "Honest accounts flagged"
    dots = {
        "encoding": {"y": category("kind", "Cashes out", sort=list(rows["kind"].unique()), axis=names_axis())},
        "layer": [
            {
                "mark": "rule",
                "encoding": {"x": number(shares[1], title, scale=scale, axis=ticks), "x2": {"field": shares[2]}},
            },
            {
                "mark": {"type": "point", "filled": True, "opacity": 1, "size": 55},
                "encoding": {
                    "x": number(shares[0], title),
                    "tooltip": [
                        category("kind", "Habit"),
                        number("flagged", "Flagged", format=",d"),
                        *(number(*each, format=".2%") for each in zip(shares, ("Share", "From", "To"), strict=True)),
                    ],
                },
            },
        ],
    }
    spec = {"layer": [dots, *marker("x", alpha, f"alpha: {as_given(alpha)}")]}
    note = "A dot is the share of an honest habit's accounts that were flagged, and its line the exact 95% interval."
    return Chart("detection-false-alarms", "False alarms", spec, rows, note, 240, figure_per=[*_VIEW, "test"])
