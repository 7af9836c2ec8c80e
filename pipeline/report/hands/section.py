"""What the sections with a grid and with a list of hands share."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from pipeline.poker.ranges import many_cards, two_cards
from pipeline.poker.ranges.combos import combo_count
from pipeline.poker.ranges.percentages import combos_ahead, has_order
from pipeline.poker.rules.game import Game
from pipeline.poker.tables.hand_classes import hand_classes, has_grid
from pipeline.report.hands.cells import HandCell
from pipeline.report.model import Group, Section
from pipeline.support.messages import counted

EXACT_SAMPLE = "exact, over every possible deal"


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
