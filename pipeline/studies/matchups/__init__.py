"""Win, tie and equity of every two-card hand against every other, and against every two, with no sampling error."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb
from typing import ClassVar, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.job.settings import Settings
from pipeline.job.study import Cell, CellTally, DealStudy, Partition, Shard, Tally, Workload, schema
from pipeline.poker.counting.rank_matchups import MOST_SEATS, class_names, matchup_ranks, rank_matchup_count
from pipeline.poker.rules.catalog import GAMES
from pipeline.poker.rules.game import BOARD
from pipeline.poker.tables.hand_classes import class_count, has_grid

_USE_SAMPLING = "Use [starting_hands], which samples deals and takes ranges, or `dealsim equity` for one matchup."
_SHARD_MATCHUPS = 8000
_MATCHUP_SECONDS = {2: 4.5e-5, 3: 1.6e-4}  # by players
_ROW_BYTES = 42  # with the sums


@dataclass(frozen=True)
class Matchups(DealStudy):
    name: ClassVar[str] = "matchups"
    unit: ClassVar[str] = "rank matchups"
    tables: ClassVar[dict[str, pa.Schema]] = {
        "matchups": schema(hand=str, opponents=str, combos=int, win_rate=float, tie_rate=float, equity=float)
    }

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        if not all(has_grid(GAMES[name]) for name in settings.games()):
            raise settings.refuse("games", f"matchups are counted for Hold'em and the short decks. {_USE_SAMPLING}")
        too_many = f"matchups are counted for 2 and 3 players. {_USE_SAMPLING}"
        return cls(settings.games(), settings.players_up_to(MOST_SEATS, too_many))

    def workload(self, cell: Cell) -> Workload:
        game, opponents = GAMES[cell.game], cell.players - 1
        matchups = rank_matchup_count(game, cell.players)
        rows = class_count(game) * comb(class_count(game) + opponents - 1, opponents)
        return Workload(matchups, _SHARD_MATCHUPS, matchups * _MATCHUP_SECONDS[cell.players], rows * _ROW_BYTES)

    def simulate(self, shard: Shard) -> Tally:
        """A row for each seat of each matchup. No other shard has that row, as its ranks fix the rank matchup.

        Its key has the classes as digits: first the seat's own, and then its opponents', from the higher down.
        """
        from pipeline.poker.counting.matchup_counts import count_matchups

        game, seats = GAMES[shard.cell.game], shard.cell.players
        ranks = matchup_ranks(game, seats, range(shard.first_trial, shard.first_trial + shard.trials))
        classes, combos, wins, ties, sixths = count_matchups(game, ranks)
        opponents = np.stack([np.sort(np.delete(classes, seat, axis=1)) for seat in range(seats)], axis=1)
        keys = np.dstack([opponents, classes]) @ len(class_names()) ** np.arange(seats)  # [matchup, seat]
        _, distinct = np.unique(keys, return_index=True)
        columns = {"key": keys, "combos": combos.repeat(seats), "wins": wins, "ties": ties, "sixths": sixths}
        return Tally(rows={"counts": pa.table({name: values.ravel()[distinct] for name, values in columns.items()})})

    def summarize(self, cell: Cell, tally: CellTally) -> Iterator[Partition]:
        counts = pa.concat_tables(tally.rows("counts")).sort_by([("key", "descending")])
        yield Partition("matchups", cell, (self._rows(cell, batch) for batch in counts.to_batches(100_000)))

    def _rows(self, cell: Cell, counts: pa.RecordBatch) -> pa.Table:
        keys, combos, wins, ties, sixths = (column.to_numpy() for column in counts.columns)
        names = pa.array(class_names())
        hand, *opponents = np.unravel_index(keys, (len(names),) * cell.players)
        deals = combos * comb(GAMES[cell.game].deck_size - 2 * cell.players, BOARD)
        # Two opponents of one class make the same deal in either order.
        orders = 1 + (opponents[0] == opponents[1]) if len(opponents) == 2 else 1
        columns = {
            "hand": names.take(hand),
            "opponents": pc.binary_join_element_wise(*map(names.take, opponents), " "),
            "combos": combos // orders,
            "win_rate": wins / deals,
            "tie_rate": ties / deals,
            "equity": sixths / (6 * deals),
        }
        return pa.table(columns, schema=self.tables["matchups"])
