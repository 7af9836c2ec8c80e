"""`15%`: whole classes, best first, until they hold that share of all combos.

The order is equity at a table of four. Each file in `orders/` lists one game's classes, and the jobs
configs/range-orders*.toml make them.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import InputError
from pipeline.poker.ranges.combos import Places, all_combos, combo_cards, combo_count
from pipeline.poker.rules.game import Game
from pipeline.poker.tables.hand_classes import classes_of, hand_classes

ORDERS = Path(__file__).parent / "orders"


def band(game: Game, better: float, worse: float) -> Places:
    """The best `worse` percent of hands, without the best `better` percent."""
    ahead, combos = _percent_ahead(game), combo_count(game)
    is_held = ahead < worse * combos
    return (is_held & (ahead >= better * combos) if better else is_held).nonzero()[0].astype(np.int32).tobytes()


def has_order(game: Game) -> bool:
    return (ORDERS / f"{game.name}.txt").exists()


def combos_ahead(game: Game) -> NDArray[np.int64]:
    """[class]: the combos of all better classes."""
    path, classes = ORDERS / f"{game.name}.txt", hand_classes(game)
    if not has_order(game):
        ordered = ", ".join(sorted(path.stem for path in ORDERS.glob("*.txt")))
        raise InputError(f"{game.name} has no order of hands for a percentage; {ordered} do. List the hands instead.")
    numbers = {name: number for number, name in enumerate(classes.names.tolist())}
    best_first = [numbers[name] for name in path.read_text("ascii").split()]
    ahead = np.empty(len(best_first), np.int64)
    ahead[best_first] = classes.combos[best_first].cumsum() - classes.combos[best_first]
    return ahead


@cache
def _percent_ahead(game: Game) -> NDArray[np.floating]:
    """[combo]: the percentage of combos in better classes, times the number of all, so that nothing is rounded."""
    return 100.0 * combos_ahead(game)[classes_of(game, combo_cards(all_combos(game), game.hole_cards))]
