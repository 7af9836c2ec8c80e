"""What the views of hands share: their sections, and the pieces of a grid of two-card hands."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from pipeline.poker.ranges import many_cards, two_cards
from pipeline.poker.ranges.combos import combo_count
from pipeline.poker.ranges.percentages import combos_ahead, has_order
from pipeline.poker.rules.game import Game
from pipeline.poker.tables.hand_classes import hand_classes, has_grid
from pipeline.report.hands.cells import HandCell
from pipeline.report.model import Control, Group, Section, Spec
from pipeline.report.style import heat_colour
from pipeline.support.messages import counted

EXACT_SAMPLE = "exact, over every possible deal"
GRID_NOTE = "Pairs lie on the diagonal, suited hands above it and offsuit hands below."
COLOUR_SCALE = Control("spacing", "Colour scale", {"linear": "Linear", "log": "Log"}, caption="{} colours")
# Transforms from a row's `value` to its `shade` on that scale. A log scale has no zero, so a zero takes the colour of
# the least value above it.
SHADE_OF_VALUE = [
    {"calculate": "datum.value > 0 ? datum.value : null", "as": "positive"},
    {"joinaggregate": [{"op": "min", "field": "positive", "as": "least"}]},
    {"calculate": "spacing == 'log' ? datum.positive || datum.least || 1 : datum.value", "as": "shade"},
]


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


def section_name(cell: HandCell) -> str:
    return cell.game.name + "-exact" * cell.is_exact


def cell_sample(cell: HandCell) -> str:
    return EXACT_SAMPLE if cell.is_exact else counted(cell.deals, "deal")


def hands_section(cell: HandCell, deals: Sequence[int], groups: Sequence[Group], data: dict[str, Any]) -> Section:
    """A game's section, from any one of its cells and the deals of each: `target_se` stops each at its own number."""
    game, ranges = cell.game.title, f", {cell.ranges}" * bool(cell.ranges)
    sample = cell_sample(cell)
    if len(deals) > 1:
        sample = f"{min(deals):,} to " * (min(deals) < max(deals)) + f"{counted(max(deals), 'deal')} a table size"
    lead = "A hand's equity is its mean share of the pot when all the players go to a showdown."
    title = f"{game}: starting hands{', exact' * cell.is_exact}{ranges}"
    return Section(section_name(cell), title, lead, groups, sample, data, subject=game + ranges)


def hand_names(game: Game, names: Sequence[str]) -> dict[str, Any]:
    """What readRange of ranges.js needs to pick from these classes."""
    examples = (two_cards if has_grid(game) else many_cards).EXAMPLES
    table = {"names": " ".join(names), "holeCards": game.hole_cards, "examples": examples, "combos": combo_count(game)}
    if has_order(game):
        table["ahead"] = pd.Series(combos_ahead(game), hand_classes(game).names)[list(names)].tolist()
    return table
