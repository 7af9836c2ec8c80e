"""How often each starting hand wins or ties, from random deals."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import comb, inf, sqrt
from typing import ClassVar, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.job.settings import Settings
from pipeline.job.study import Cell, CellTally, DealStudy, Partition, Shard, Tally, Workload, schema
from pipeline.poker.ranges.lineup import Lineup
from pipeline.poker.rules.cards import SUITS
from pipeline.poker.rules.catalog import GAMES
from pipeline.poker.rules.game import Game
from pipeline.poker.rules.outcomes import pot_shares
from pipeline.poker.tables.hand_classes import class_count, hand_classes
from pipeline.studies.starting_hands.counts import Counts, Rows, as_sums
from pipeline.studies.starting_hands.lineup import class_weights, lineup, read_ranges

MAX_DEALS = 10**17  # times 23 seats, still within int64
FEWEST_SEATS = 30  # of a class, before its error is believed

_SHARD_WORK = 9_600_000_000  # seats x hole cards squared x parts of the pot. It fixes the random streams
_SHARD_DEALING_SECONDS = 2.0  # of hands from ranges; likewise


@dataclass(frozen=True)
class StartingHands(DealStudy):
    name: ClassVar[str] = "starting_hands"
    tables: ClassVar[dict[str, pa.Schema]] = {
        "starting_hands": schema(
            hand=str,
            combos=int,
            dealt=int,
            wins=int,
            ties=int,
            win_rate=float,
            tie_rate=float,
            equity=float,
            win_se=float,
            tie_se=float,
            equity_se=float,
            low_equity=float,
            ranks=str,
            suits=str,
        )
    }

    deals: int
    target_se: float | None
    # With either of these ranges, the first seat alone is counted.
    hands: str | None
    opponents: str | None

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        games = settings.games()
        players, deals = settings.players(games), settings.count("deals", most=MAX_DEALS)
        target_se = settings.chance("target_se", 0.0001) if "target_se" in settings.values else None
        return cls(games, players, deals, target_se, *read_ranges(settings, games, players))

    def workload(self, cell: Cell) -> Workload:
        game = GAMES[cell.game]
        shard_deals = _SHARD_WORK // (game.hole_cards**2 * game.pot_parts) // cell.players
        seconds, classes = _deal_seconds(game, cell.players), class_count(game)
        unit_error = _unit_error(game, cell.players)
        if seats := self._lineup(cell):
            shard_deals = min(shard_deals // 2, int(_SHARD_DEALING_SECONDS / max(seats.seconds, 1e-9)))
            weights = class_weights(game, self.hands)
            seconds, classes = seconds + seats.seconds, int(np.count_nonzero(weights))
            unit_error = sqrt(_strong_variance(cell.players) * weights.sum() / weights[weights > 0].min())
        return Workload(
            trials=self.deals,
            shard_trials=shard_deals,
            cpu_seconds=self.deals * seconds,
            stored_bytes=5000 + 60 * classes,
            unit_error=unit_error,
            target_se=self.target_se,
        )

    def error(self, cell: Cell, sums: Mapping[str, NDArray[np.int64]]) -> float:
        """The largest `equity_se`. Where n seats all fared alike, up to 3 / n of further ones may well not."""
        counts = Counts.from_sums(sums, self._rows(cell))
        if (fewest := int(counts.dealt.min())) < FEWEST_SEATS:
            return inf
        return max(float(counts.error(pot_shares(GAMES[cell.game], cell.players).whole).max()), 3 / fewest)

    def simulate(self, shard: Shard) -> Tally:
        game = GAMES[shard.cell.game]
        if seats := self._lineup(shard.cell):
            from pipeline.poker.sampling.range_showdowns import count_first_seat

            counts = count_first_seat(seats, shard.trials, shard.random_seed())
        else:
            from pipeline.poker.sampling.showdowns import count_showdowns

            counts = count_showdowns(game, shard.cell.players, shard.trials, shard.random_seed())
        return Tally(sums=as_sums(counts))

    def summarize(self, cell: Cell, tally: CellTally) -> Iterator[Partition]:
        game, rows = GAMES[cell.game], self._rows(cell)
        counts, classes, shares = Counts.from_sums(tally.sums, rows), hand_classes(game), pot_shares(game, cell.players)
        yield self.partition(
            "starting_hands",
            cell,
            hand=classes.names[rows],
            combos=classes.combos[rows],
            dealt=counts.dealt,
            wins=counts.seats_where(shares.is_win),
            ties=counts.seats_where(shares.is_tie),
            win_rate=counts.mean(shares.is_win),
            tie_rate=counts.mean(shares.is_tie),
            equity=counts.mean(shares.whole),
            win_se=counts.error(shares.is_win),
            tie_se=counts.error(shares.is_tie),
            equity_se=counts.error(shares.whole),
            low_equity=counts.mean(shares.low),
            ranks=classes.ranks[rows],
            suits=classes.suits[rows],
        )

    def _lineup(self, cell: Cell) -> Lineup | None:
        return (
            lineup(GAMES[cell.game], cell.players, self.hands, self.opponents) if self.hands or self.opponents else None
        )

    def _rows(self, cell: Cell) -> Rows:
        """The classes that the table lists."""
        return np.flatnonzero(class_weights(GAMES[cell.game], self.hands)) if self.hands else slice(None)


def _deal_seconds(game: Game, players: int) -> float:
    """A million classes do not fit the processor's caches."""
    seat = 0.85 * game.hole_cards + 0.7 * game.pot_parts - 1.15 + 1.1e-6 * class_count(game)
    return (0.7 + players * seat) / 1e9


def _unit_error(game: Game, players: int) -> float:
    """The largest error is a rare class's: a strong one of four combos, or with four cards the one combo of AAAA."""
    quads = 2 / players**2 if game.hole_cards == SUITS else 0  # its equity, roughly
    variance = max(_strong_variance(players) / 4, quads * (1 - quads))
    return sqrt(variance * comb(game.deck_size, game.hole_cards) / players)


def _strong_variance(players: int) -> float:
    equity = min(1.7 / players, 0.5)
    return equity * (1 - equity)
