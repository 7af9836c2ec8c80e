"""Tables of starting hands, and what their errors let one say of them.

They are read a cell at a time: all cells of six-card Omaha together would take gigabytes.
"""

from collections.abc import Callable, Iterator
from itertools import groupby
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from pipeline.poker.rules.catalog import GAMES
from pipeline.poker.rules.game import Game
from pipeline.report.formats import LOW_NOTE, percent, with_commas
from pipeline.report.model import Column, words
from pipeline.store.results import Results
from pipeline.support.messages import counted

CHOSEN_HANDS = 200  # that a terminal lists for --hand, with no --top

_RANKS_NOTE = "A hand's plausible ranks hold its true rank at least 95% of the time, also at the ends of the list."
_TRUSTED_SEATS = 30
_ERROR_STEP = 1.02
_ROUNDING = 1e-12  # of exact figures
_NAMED_RIVALS = 4


class HandCell(NamedTuple):
    game: Game
    players: int
    hands: pd.DataFrame
    ranges: str = ""  # in words, if it is not for all hands against random ones
    table: str = ""  # where it is stored

    @property
    def is_exact(self) -> bool:
        return "dealt" not in self.hands

    @property
    def deals(self) -> int:
        return int(self.hands["dealt"].sum()) // (1 if self.ranges else self.players)


def stored_cells(results: Results, table: str) -> Iterator[tuple[Game, int, pa.Table]]:
    """Each game and table size with its rows. There are none if the output lacks the table."""

    def cell(part: pa.Table) -> tuple[str, int]:
        return part["game"][0].as_py(), part["players"][0].as_py()

    for (name, players), parts in groupby(results.parts(table) if table in results.tables else (), cell):
        yield GAMES[name], players, pa.concat_tables(parts)


def hand_cells(results: Results, table: str, ranges: str = "") -> Iterator[HandCell]:
    for game, players, rows in stored_cells(results, table):
        yield HandCell(game, players, rows.to_pandas(), ranges, table)


def best_first(hands: pd.DataFrame) -> pd.DataFrame:
    """The hands of one cell that were dealt, with their `rank`."""
    ranked = hands.dropna(subset="equity").sort_values("equity", ascending=False, kind="stable")
    return ranked.assign(rank=np.arange(1, len(ranked) + 1))


def with_undealt(hands: pd.DataFrame) -> pd.DataFrame:
    """Best first, and then those that have no rank."""
    return pd.concat([best_first(hands), hands[hands["equity"].isna()]])


def hand_columns(cell: HandCell) -> list[Column]:
    """The columns of a list of hands. A sample's rows need their `plausible_ranks`."""
    shares = {"equity": "equity", "error": "equity_se", "low": "low_equity", "win": "win_rate", "tie": "tie_rate"}
    columns = [
        words("rank", written=with_commas),
        words("hand"),
        *(Column(head, source, percent) for head, source in shares.items()),
        Column("dealt", "dealt", with_commas),
        Column("plausible ranks", "best_rank", of_row=_rank_range),
    ]
    left_out = ["error", "dealt", "plausible ranks"] * cell.is_exact + ["low"] * (not cell.game.low)
    return [column for column in columns if column.head not in left_out]


def _rank_range(hand: Any) -> str:
    if pd.isna(hand.equity):
        return "-"
    return f"{hand.best_rank:,}" + f" to {hand.worst_rank:,}" * (hand.worst_rank > hand.best_rank)


def list_notes(cell: HandCell) -> list[str]:
    """What the columns of a list of hands mean, and which of its figures to doubt."""
    return [_RANKS_NOTE] * (not cell.is_exact) + [LOW_NOTE] * bool(cell.game.low) + thin_notes(cell)


def safe_errors(hands: pd.DataFrame, column: str = "equity_se") -> pd.Series:
    """Errors to build a claim on. Those of few seats, or of seats that all fared alike, are often far too small."""
    if "dealt" not in hands:
        return pd.Series(0.0, hands.index)
    dealt = hands["dealt"].to_numpy()
    seats = np.where(dealt > 0, dealt, np.nan)
    # No share has a larger deviation than 0.5. Where n seats fared alike, up to 3 / n of further ones may not.
    own = np.maximum(hands[column].to_numpy(), 1.5 / seats)
    return pd.Series(np.where(dealt >= _TRUSTED_SEATS, own, 0.5 / np.sqrt(seats)), hands.index)


def errors_to_differ(figures: int = 2) -> float:
    """Two of so many figures differ if their gap is over this many errors of the gap: 1.96, if there are just two.

    Each is compared with all the others, and the luckiest get the attention, so the comparisons share the 5%.
    """
    return NormalDist().inv_cdf(1 - 0.025 / max(figures - 1, 1))


def plausible_ranks(hands: pd.DataFrame, listed: pd.DataFrame) -> pd.DataFrame:
    """`listed`, some dealt hands of a cell, with the `best_rank` and `worst_rank` left by those that differ."""
    dealt, apart = hands.dropna(subset="equity"), errors_to_differ(len(hands))
    equities, errors = listed["equity"].to_numpy(), safe_errors(listed).to_numpy()
    best, worst = np.ones(len(listed), int), np.full(len(listed), len(hands))
    # The others' errors are rounded up a little, so that all with one error are counted by a search.
    steps = np.ceil(np.log(safe_errors(dealt).clip(lower=_ROUNDING)) / np.log(_ERROR_STEP))
    for step, others in dealt["equity"].groupby(steps):
        rising, margin = np.sort(others), apart * np.hypot(errors, _ERROR_STEP**step)
        best += len(rising) - rising.searchsorted(equities + margin, "right")
        worst -= rising.searchsorted(equities - margin, "left")
    return listed.assign(best_rank=best, worst_rank=worst)


def extremes(
    values: pd.Series, errors: pd.Series, measure: str, written: Callable[[float], str], noun: str = "hand"
) -> str:
    """The end of a sentence: which are highest and lowest, as far as the errors tell.

    Both series are indexed by name, with NaN for what was never dealt.
    """
    if values.count() < 2:
        dealt = [f"only {name} has a figure, {written(value)}." for name, value in values.dropna().items()]
        return dealt[0] if dealt else "none was dealt."

    names, figures, spreads = values.index, values.to_numpy(), errors.to_numpy()
    apart = errors_to_differ(len(values))

    def end(sign: int, word: str) -> str:
        surest = np.nanargmax(sign * figures - apart * spreads)
        is_beaten = sign * (figures[surest] - figures) > apart * np.hypot(spreads, spreads[surest]) + _ROUNDING
        rivals = np.flatnonzero(~is_beaten)
        if len(rivals) == 1:
            return f"{names[surest]} has the {word}, {written(figures[surest])}"
        if not spreads.any():
            return f"{counted(len(rivals), noun)} share the {word}, {written(figures[surest])}"
        if len(rivals) > _NAMED_RIVALS or np.isnan(figures[rivals]).any():
            return f"the sample cannot tell which of {counted(len(rivals), noun)} has the {word}"
        *first, last = (
            f"{names[at]} ({written(figures[at])})" for at in sorted(rivals, key=lambda at: -sign * figures[at])
        )
        return f"{', '.join(first)} and {last} are too close to tell which has the {word}"

    return f"{end(1, f'highest {measure}')}; {end(-1, 'lowest')}."


def thin_notes(cell: HandCell) -> list[str]:
    """Notes on the hands that a sample dealt too seldom."""
    notes: list[str] = []
    if cell.is_exact:
        return notes
    if rare := int(cell.hands["dealt"].between(1, _TRUSTED_SEATS - 1).sum()):
        notes.append(f"Dealt under {_TRUSTED_SEATS} times: {counted(rare, 'hand')}, whose errors mean little.")
    if never_dealt := int((cell.hands["dealt"] == 0).sum()):
        mend = "Raise `deals` to see them" + ", unless the opponents hold their cards" * bool(cell.ranges) + "."
        notes.append(f"Never dealt: {never_dealt:,} of {len(cell.hands):,} hands. {mend}")
    return notes
