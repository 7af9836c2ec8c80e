"""Starting hands of two cards, sampled or exact, and the pieces of their grid that other views use too."""

from collections.abc import Iterable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from pipeline.poker.rules.cards import RANK_NAMES
from pipeline.poker.rules.game import Game
from pipeline.report.hands.cells import HandCell, errors_to_differ, extremes, safe_errors, thin_notes
from pipeline.report.hands.section import cell_sample, hand_names, hands_section, section_name
from pipeline.report.model import Chart, Control, Group, Section, Spec, Varying, players_control
from pipeline.report.style import category, heat_colour, heat_layers, number, players_axis
from pipeline.support.messages import counted

# By column: its label, its name in a sentence, and the column of its standard errors.
MEASURES = {
    "equity": ("Equity", "equity", "equity_se"),
    "win_rate": ("Win", "chance to win", "win_se"),
    "win_or_tie": ("Win or tie", "chance to win or tie", "win_or_tie_se"),
    "tie_rate": ("Tie", "chance to tie", "tie_se"),
    "fair_shares": ("Equity over 1/n", "equity", "equity_se"),
}
SUITS = {"": "All", "s": "Suited only", "o": "Offsuit only"}
FOLLOWED_HANDS = 24  # as many as colours and shapes together tell apart
GRID_NOTE = "Pairs lie on the diagonal, suited hands above it and offsuit hands below."
COLOUR_SCALE = Control("spacing", "Colour scale", {"linear": "Linear", "log": "Log"}, caption="{} colours")
# Transforms from a row's `value` to its `shade` on that scale. A log scale has no zero, so a zero takes the colour of
# the least value above it.
SHADE_OF_VALUE = [
    {"calculate": "datum.value > 0 ? datum.value : null", "as": "positive"},
    {"joinaggregate": [{"op": "min", "field": "positive", "as": "least"}]},
    {"calculate": "spacing == 'log' ? datum.positive || datum.least || 1 : datum.value", "as": "shade"},
]

_LABELS = {column: label for column, (label, _, _) in MEASURES.items()}
_MEASURE_TITLE = {"signal": f"{_LABELS}[measure] + (measure == 'fair_shares' ? '' : ', %')"}
_ERROR_COLUMNS = {column: error for column, (_, _, error) in MEASURES.items()}
_VALUE = [
    {"calculate": "measure == 'fair_shares' ? datum.players : 100", "as": "factor"},
    {"calculate": "measure == 'fair_shares' ? ' fair shares' : '%'", "as": "unit"},
    {"calculate": "datum[measure == 'fair_shares' ? 'equity' : measure] * datum.factor", "as": "value"},
    {"calculate": "format(datum.value, '.3f') + datum.unit", "as": "precise"},
    {"calculate": f"'± ' + format(datum[{_ERROR_COLUMNS}[measure]] * datum.factor, '.2r') + datum.unit", "as": "error"},
]
_FAIR_SHARE_NOTE = "A fair share is 1/n of the pot, for n players."


def grid_section(game: Game, cells: Iterable[HandCell]) -> Section:
    by_players = {cell.players: cell._replace(hands=_for_the_grid(cell.hands)) for cell in cells}
    first, ranks = next(iter(by_players.values())), [*RANK_NAMES[game.lowest_rank :][::-1]]
    name, hands = section_name(first), pd.concat(cell.hands for cell in by_players.values()).dropna(subset="equity")
    sample = Varying(["players"], {(players,): cell_sample(cell) for players, cell in by_players.items()})
    groups = [_heat_map(name, by_players, hands, ranks, sample)]
    if len(pairs := _suited_pairs(hands)):
        groups.append(_suited_worth(name, pairs, ranks, sample))
    best_first = hands.groupby("hand")["equity"].mean().sort_values(ascending=False).index.tolist()
    if len(by_players) > 1:
        groups.append(_filling_table(name, hands, best_first, ranks))
    deals = [cell.deals for cell in by_players.values() if not cell.is_exact]
    return hands_section(first, deals, groups, {name: hand_names(game, best_first)})


def scaled_colour(title: Any) -> Spec:
    """For a heat map that follows COLOUR_SCALE."""
    return heat_colour(title, type="$spacing", nice=False)


def grid_places(names: pd.Series) -> dict[str, pd.Series]:
    high, low, suit = names.str[0], names.str[1], names.str[2:]
    return {"suit": suit, "row": high.where(suit != "o", low), "column": low.where(suit != "o", high)}


def grid_axes(columns: Any, rows: Any) -> Spec:
    """For marks that have a `column` and a `row`, from the domain of each side."""
    return {
        axis: {"field": field, "type": "ordinal", "scale": {"domain": domain}, "axis": None}
        for axis, field, domain in (("x", "column", columns), ("y", "row", rows))
    }


def _for_the_grid(hands: pd.DataFrame) -> pd.DataFrame:
    hands = hands.drop(columns=["game", "low_equity", "ranks", "suits"]).assign(**grid_places(hands["hand"]))
    hands["win_or_tie"] = hands["win_rate"] + hands["tie_rate"]
    if "dealt" in hands:  # wins and ties of a seat exclude each other, so their errors do not simply add
        overlap = 2 * hands["win_rate"] * hands["tie_rate"] / hands["dealt"]
        hands["win_or_tie_se"] = np.sqrt((hands["win_se"] ** 2 + hands["tie_se"] ** 2 - overlap).clip(lower=0))
    return hands


def _value_tooltip(hands: pd.DataFrame) -> list[Spec]:
    return [category("precise", "Value"), *[category("error", "Standard error")] * ("dealt" in hands)]


def _written(measure: str, players: int, share: float) -> str:
    if measure == "fair_shares":
        return f"{share * players:.2f} fair shares"
    return f"{share:.{2 if share < 0.09995 else 1}%}"  # as the cells have it


def _heat_map_leads(cells: dict[int, HandCell]) -> Varying:
    leads = Varying(["players", "measure", "suits"], {})
    for (players, cell), suit in product(cells.items(), SUITS):
        hands = cell.hands[(cell.hands["suit"] == suit) | (suit == "")].set_index("hand")
        shown = counted(len(hands), {"": "hand", "s": "suited hand", "o": "offsuit hand"}[suit])
        for measure, (_, words, error) in MEASURES.items():
            values = hands["equity" if measure == "fair_shares" else measure]
            found = extremes(values, safe_errors(hands, error), words, partial(_written, measure, players))
            leads.texts[players, measure, suit] = f"Among {shown} at a table of {players}, {found}"
    return leads


def _heat_map_note(cell: HandCell, measure: str) -> str:
    notes = [GRID_NOTE]
    notes += ["A blank is a hand with no figure."] * int(cell.hands["equity"].count() < cell.game.deck_ranks**2)
    notes += [_FAIR_SHARE_NOTE] * (measure == "fair_shares")
    if not cell.is_exact:
        largest = safe_errors(cell.hands, MEASURES[measure][2]).max()
        factor, unit = (cell.players, "fair shares") if measure == "fair_shares" else (100, "points")
        notes += [f"Standard errors are at most {factor * largest:.2g} {unit}.", *thin_notes(cell)]
    return " ".join(notes).replace("`", "")


def _heat_map(name: str, cells: dict[int, HandCell], hands: pd.DataFrame, ranks: list[str], sample: Varying) -> Group:
    suits = {suit: label for suit, label in SUITS.items() if not suit or suit in {*hands["suit"]}}
    controls = [
        players_control(hands),
        Control("measure", "Measure", _LABELS, caption="{}"),
        Control("suits", "Hands", suits, caption="{}"),
        Control("span", "Colour range", {"": "This view", "fixed": "All player counts"}),
        COLOUR_SCALE,
    ]
    counts = [number(count, count.capitalize(), format=",") for count in ("dealt", "wins", "ties") if count in hands]
    tooltip = [category("hand", "Hand"), *_value_tooltip(hands), number("combos", "Combos"), *counts]
    transform = [
        {"filter": "suits == '' || datum.suit == suits"},
        *_VALUE,
        *SHADE_OF_VALUE,
        {
            "calculate": "format(datum.value, datum.value < 9.995 ? '.2f' : datum.value < 99.95 ? '.1f' : '.0f')",
            "as": "label",
        },
        {"filter": "span == 'fixed' || datum.players == players"},
    ]
    colour = scaled_colour(_MEASURE_TITLE)
    # Marks of no size, which stretch the colour scale over every row that is left.
    ends = {
        "transform": [
            {"aggregate": [{"op": end, "field": "shade", "as": end} for end in ("min", "max")]},
            {"calculate": "datum.max > datum.min ? datum.max : datum.max + 1", "as": "max"},
            {"fold": ["min", "max"], "as": ["end", "shade"]},
        ],
        "mark": {"type": "square", "size": 0, "opacity": 1, "aria": False},
        "encoding": {"color": colour},
    }
    view = {
        "transform": [{"filter": "datum.players == players"}],
        "encoding": {**grid_axes(ranks, ranks), "tooltip": tooltip},
        "layer": heat_layers(colour, "hand"),
    }
    notes = {key: _heat_map_note(cells[key[0]], key[1]) for key in product(cells, MEASURES)}
    chart = Chart(
        f"{name}-heat-map",
        "Starting hands",
        {"transform": transform, "layer": [ends, view]},
        hands,
        Varying(["players", "measure"], notes),
        height=None,
        figure_per=["players"],
        picks_own_rows=True,
        sample=sample,
    )
    return Group(controls, [chart], _heat_map_leads(cells))


def _suited_pairs(hands: pd.DataFrame) -> pd.DataFrame:
    """The same ranks suited and offsuit, with the gain in points and its error."""
    by_ranks = hands.assign(hand=hands["hand"].str[:2], error=safe_errors(hands).to_numpy())
    suited, offsuit = (by_ranks[by_ranks["suit"] == suit] for suit in "so")
    pairs = suited.merge(offsuit, on=["players", "hand"], suffixes=("", "_off"))
    return pairs[["players", "hand", "row", "column", "equity", "equity_off"]].assign(
        shade=100 * (pairs["equity"] - pairs["equity_off"]), error=100 * np.hypot(pairs["error"], pairs["error_off"])
    )


def _suited_lead(pairs: pd.DataFrame) -> str:
    gain, margin = pairs["shade"].mean(), errors_to_differ() * np.linalg.norm(pairs["error"]) / len(pairs)
    if margin and abs(gain) <= margin:
        return "The sample is too small to show what being suited is worth."
    lead = f"Being suited adds {gain:.2f}{f' ± {margin:.2f}' * bool(margin)} points of equity on average"
    sure = (pairs["shade"].abs() > errors_to_differ() * pairs["error"]).sum()
    return lead + f" (95% interval). The gap is beyond its errors in {sure} of {len(pairs)} cells" * bool(margin) + "."


def _suited_worth(name: str, pairs: pd.DataFrame, ranks: list[str], sample: Varying) -> Group:
    is_sampled = bool(pairs["error"].any())
    tooltip = [
        category("hand", "Hand"),
        number("equity", "Suited", format=".2%"),
        number("equity_off", "Offsuit", format=".2%"),
        number("shade", "Gap, points", format="+.2f"),
        *[number("error", "Standard error", format=".2r")] * is_sampled,
    ]
    label = f"abs(datum.shade) > {errors_to_differ()} * datum.error ? datum.gap : '(' + datum.gap + ')'"
    spec = {
        "transform": [{"calculate": "format(datum.shade, '+.1f')", "as": "gap"}, {"calculate": label, "as": "label"}],
        "encoding": {**grid_axes(ranks[1:], ranks[:-1]), "tooltip": tooltip},
        "layer": heat_layers(heat_colour("Points of equity"), "hand"),
    }
    note = "The equity of the suited hand, less that of the same ranks offsuit."
    note += " A gap in brackets may be chance." * is_sampled
    title = "What being suited is worth"
    chart = Chart(f"{name}-suited", title, spec, pairs, note, height=None, figure_per=["players"], sample=sample)
    return Group([players_control(pairs)], [chart], Varying.of(pairs, ["players"], _suited_lead))


def _filling_table(name: str, hands: pd.DataFrame, best_first: list[str], ranks: list[str]) -> Group:
    usual = ["AA", "AKs", "JTs", 2 * ranks[-1], f"{ranks[-6]}{ranks[-1]}o"]
    chosen = ", ".join([hand for hand in best_first if hand in usual] or best_first[: len(usual)])
    controls = [
        Control("chosen", "Hands to follow", {}, chosen, "{}", hands=name, most_hands=FOLLOWED_HANDS),
        Control("measure", "Measure", _LABELS, "fair_shares", "{}"),
    ]
    # Vega cannot lay out an empty legend.
    hand = category("hand", scale={"domain": {"expr": "split(chosen || 'No hand', ', ')"}}, legend={"columns": 5})
    points = {
        "mark": {"type": "point", "filled": True, "opacity": 1, "size": 70},
        "encoding": {
            "shape": hand,
            "tooltip": [category("hand", "Hand"), number("players", "Players"), *_value_tooltip(hands)],
        },
    }
    spec = {
        "transform": [{"filter": "indexof(split(chosen, ', '), datum.hand) >= 0"}, *_VALUE],
        "encoding": {
            "x": players_axis(hands["players"]),
            "y": number("value", axis={"title": _MEASURE_TITLE}),
            "color": hand,
        },
        "layer": [{"mark": "line"}, points],
    }
    note = Varying(["measure"], {("fair_shares",): _FAIR_SHARE_NOTE})
    rows = hands.drop(columns=["suit", "row", "column", "combos"])
    return Group(controls, [Chart(f"{name}-as-the-table-fills", "As the table fills", spec, rows, note)])
