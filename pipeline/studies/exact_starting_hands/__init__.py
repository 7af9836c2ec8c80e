"""Win, tie and equity of every starting hand with no sampling error."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.job.settings import Settings
from pipeline.job.study import EVERY_TABLE, Cell, CellTally, DealStudy, Partition, Shard, Tally, Workload, schema
from pipeline.poker.counting.omaha_hands import hand_counts
from pipeline.poker.rules.catalog import GAMES
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.tables.hand_classes import class_count, example_hands, hand_classes, has_grid
from pipeline.poker.tables.multisets import multiset_count

MAX_PLAYERS = 10
_USE_SAMPLING = "Use [starting_hands], which samples deals."
# By hole cards: the multisets of the board in a shard, and the CPU seconds of one. With two cards, neighbouring
# multisets pose many of the same problems, so a shard takes a run of them.
_SHARDS = {2: (250, 0.012), 4: (500, 0.0015), 5: (100, 0.014), 6: (20, 0.11)}
_ROW_BYTES = 42  # with the sums


@dataclass(frozen=True)
class ExactStartingHands(DealStudy):
    name: ClassVar[str] = "exact_starting_hands"
    unit: ClassVar[str] = "multisets"
    tables: ClassVar[dict[str, pa.Schema]] = {
        "exact_starting_hands": schema(
            hand=str, combos=int, win_rate=float, tie_rate=float, equity=float, low_equity=float, ranks=str, suits=str
        )
    }

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        games = [GAMES[name] for name in settings.games()]
        if any(game.low for game in games):
            raise settings.refuse("games", f"the exact table cannot count hi-lo. {_USE_SAMPLING}")
        if all(map(has_grid, games)):
            most, limit = MAX_PLAYERS, f"the exact table stops at {MAX_PLAYERS} players."
        else:
            most, limit = 2, "the exact table counts Omaha heads-up only, with players = 2."
        return cls(settings.games(), settings.players_up_to(most, f"{limit} {_USE_SAMPLING}"))

    def cells(self) -> list[Cell]:
        return [Cell(game, EVERY_TABLE if has_grid(GAMES[game]) else 2) for game in self.games]

    def workload(self, cell: Cell) -> Workload:
        game = GAMES[cell.game]
        multisets, (per_shard, seconds) = multiset_count(BOARD, game.deck_ranks), _SHARDS[game.hole_cards]
        stored_bytes = _ROW_BYTES * class_count(game) * len(self.players)
        return Workload(multisets, per_shard, cpu_seconds=multisets * seconds, stored_bytes=stored_bytes)

    def simulate(self, shard: Shard) -> Tally:
        game, multisets = GAMES[shard.cell.game], range(shard.first_trial, shard.first_trial + shard.trials)
        if has_grid(game):
            from pipeline.poker.counting.exact_table import weighted_matchings

            # These sums are floats, so they travel as rows and are added in shard order.
            return Tally(rows={"totals": pa.table({"value": weighted_matchings(game, multisets).ravel()})})
        from pipeline.poker.counting.omaha_sweep import count_showdowns

        unsuited, changes = count_showdowns(game, multisets)
        return Tally(sums={"unsuited": unsuited, "changes": changes})

    def summarize(self, cell: Cell, tally: CellTally) -> Iterator[Partition]:
        game = GAMES[cell.game]
        classes = hand_classes(game)
        by_players = _two_card_rates(game, tally, self.players) if has_grid(game) else [_omaha_rates(game, tally)]
        for players, (win_rate, tie_rate, equity) in zip(self.players, by_players, strict=True):
            yield self.partition(
                "exact_starting_hands",
                Cell(cell.game, players),
                hand=classes.names,
                combos=classes.combos,
                win_rate=win_rate,
                tie_rate=tie_rate,
                equity=equity,
                low_equity=np.zeros_like(equity),
                ranks=classes.ranks,
                suits=classes.suits,
            )


def _two_card_rates(game: Game, tally: CellTally, table_sizes: Iterable[int]) -> list[NDArray[np.float64]]:
    from pipeline.poker.counting.exact_table import rates, totals_shape

    by_shard = np.concatenate([rows["value"].to_numpy() for rows in tally.rows("totals")])
    totals = by_shard.reshape(-1, *totals_shape(game)).sum(axis=0)
    return [rates(game, totals, hand_classes(game).combos, players) for players in table_sizes]


def _omaha_rates(game: Game, tally: CellTally) -> NDArray[np.float64]:
    deals, wins, ties = hand_counts(game, example_hands(game), tally.sums["unsuited"], tally.sums["changes"])
    return np.array([wins, ties, wins + ties / 2]) / deals
