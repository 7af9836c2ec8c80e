"""The table of matchups as a square: each hand against each opposing hand."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.errors import InputError
from pipeline.poker.ranges.combos import combo_cards
from pipeline.poker.ranges.range import Range
from pipeline.poker.rules.game import Game
from pipeline.poker.tables.hand_classes import classes_of, hand_classes
from pipeline.report.hand_tables import stored_cells
from pipeline.store.results import Results

USUAL_HAND = "AKs"  # shown until another is chosen
RATES = ["win_rate", "tie_rate", "equity"]


def keep_hands(results: Results, table: str | None, text: str) -> None:
    """Narrow the results to the matchups of the classes in a hand or a range. A game that lacks them is left out."""
    if "matchups" not in results.tables or table not in (None, "matchups"):
        raise InputError("--hand chooses among matchups, and none are being shown. Leave it out.")
    kept, faults = [], []
    for game, _, rows in stored_cells(results, "matchups"):
        try:
            classes = classes_of(game, combo_cards(Range.from_text(game, text).combos, game.hole_cards))
            kept.append(rows.filter(pc.is_in(rows["hand"], pa.array(hand_classes(game).names[classes]))))
        except InputError as fault:
            faults.append(fault)
    if not kept:
        raise faults[0]
    results.narrow_to("matchups", kept)


def by_opponent(game: Game, players: int, rows: pa.Table) -> pd.DataFrame:
    """A row for each `hand` and one `opponent`, both in the order of the grid. Any third player has a random hand."""
    names = hand_classes(game).names
    hands, opponents = (
        pc.index_in(column, pa.array(names)).to_numpy()
        for column in (rows["hand"], pc.list_flatten(pc.split_pattern(rows["opponents"], " ")))
    )
    # A row counts once for each of its opponents, so twice where they are of one class: either may be the chosen one.
    places, combos = hands.repeat(players - 1) * len(names) + opponents, rows["combos"].to_numpy()

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(places, values.repeat(players - 1), len(names) ** 2)

    ways = total(combos)
    found = np.flatnonzero(ways)
    hand, opponent = names[np.array(np.divmod(found, len(names)))]
    rates = {rate: total(combos * rows[rate].to_numpy())[found] / ways[found] for rate in RATES}
    return pd.DataFrame({"players": players, "hand": hand, "opponent": opponent, **rates})
