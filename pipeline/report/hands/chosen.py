"""`show --hand`: the rows of any table of hands that lie in a range."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.errors import InputError
from pipeline.poker.ranges.combos import combo_cards
from pipeline.poker.ranges.range import Range
from pipeline.poker.rules.card_columns import card_texts
from pipeline.poker.rules.catalog import GAMES
from pipeline.poker.tables.hand_classes import classes_of, hand_classes
from pipeline.store.results import Results
from pipeline.support.messages import quoted

_TABLES = ("starting_hands", "exact_starting_hands", "matchups", "breakdown")


class ChosenHands:
    """A class is chosen if the range holds any of its combos. A game in which the text means nothing has none."""

    def __init__(self, text: str) -> None:
        self.text, self._faults = text, list[InputError]()
        self._names, self._has_chosen = cache(self._read), False

    def narrow(self, results: Results, table: str | None) -> None:
        """Leave the results only their tables of hands, or just the named one."""
        tables = [name for name in _TABLES if name in results.tables and table in (None, name)]
        if "breakdown" in tables and not {"hand", "combo"} & {*results.job["breakdown"]["by"]}:
            tables.remove("breakdown")
        if not tables:
            raise InputError(
                "--hand chooses among starting hands, matchups and breakdowns by hand, and none are being shown. "
                "Leave it out."
            )
        results.tables = tables

    def require_chosen(self) -> None:
        """Refuse a text for which `marks` has found no row."""
        if not self._has_chosen:
            raise next(iter(self._faults), InputError(f"no stored hand is in {quoted(self.text)}. Widen --hand."))

    def marks(self, rows: pa.Table) -> np.ndarray:
        """By row: whether it is chosen."""
        column, is_chosen = "combo" if "combo" in rows.column_names else "hand", np.zeros(len(rows), bool)
        for game in rows["game"].unique().to_pylist():
            is_named = pc.is_in(rows[column].cast(pa.string()), self._names(game, column))
            is_chosen |= pc.and_(pc.equal(rows["game"], game), is_named).to_numpy()
        self._has_chosen |= bool(is_chosen.any())
        return is_chosen

    def _read(self, name: str, column: str) -> pa.Array:
        game = GAMES[name]
        try:
            hands = combo_cards(Range.from_text(game, self.text).combos, game.hole_cards)
        except InputError as fault:
            self._faults.append(fault)
            return pa.array([], pa.string())
        if column == "combo":
            return card_texts(np.sort(hands)[:, None, ::-1])
        return pa.array(hand_classes(game).names[np.unique(classes_of(game, hands))])
