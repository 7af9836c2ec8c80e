"""What a study is. The runner knows studies through this contract alone."""

import dataclasses
import hashlib
import json
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.settings import Settings

QUANTILES = {"p05": 0.05, "p25": 0.25, "p50": 0.5, "p75": 0.75, "p95": 0.95}  # by column name


class Cell(NamedTuple):
    game: str
    players: int


class Workload(NamedTuple):
    trials: int
    # Fixes the random streams, so a change here changes results. Aim at a few seconds of work.
    shard_trials: int
    # Estimates for the whole cell, for --dry-run and the time left.
    cpu_seconds: float
    stored_bytes: float
    deals_per_trial: int = 1

    @property
    def shards(self) -> int:
        return -(-self.trials // self.shard_trials)


@dataclass(frozen=True)
class Shard:
    seed: int
    study: str
    cell: Cell
    index: int
    first_trial: int
    trials: int

    def random_seed(self, *purpose: int) -> np.random.SeedSequence:
        """This shard's own stream. Each `purpose` gives a further, independent one."""
        names = zlib.crc32(self.study.encode()), zlib.crc32(self.cell.game.encode())
        index = divmod(self.index, 1 << 32)  # always two words, so that no key is another's prefix
        return np.random.SeedSequence(self.seed, spawn_key=(*names, self.cell.players, *index, *purpose))


@dataclass
class Tally:
    """What a shard yields. Sums are integers, so they add up alike in any grouping. Rows keep shard order."""

    sums: dict[str, NDArray[np.integer[Any]]] = field(default_factory=dict)
    rows: dict[str, pa.Table] = field(default_factory=dict)


class CellTally(NamedTuple):
    """All shards of a cell. Rows are read piece by piece, as they may not fit in memory."""

    sums: dict[str, NDArray[np.int64]]
    rows: Callable[[str], Iterator[pa.Table]]


class Partition(NamedTuple):
    """The rows of one table for one game and player count."""

    table: str
    cell: Cell
    pieces: Iterable[pa.Table]


@dataclass(frozen=True)
class Study(ABC):
    """A subclass's fields are its keys in the job file."""

    name: ClassVar[str]
    tables: ClassVar[dict[str, pa.Schema]]

    games: tuple[str, ...]
    players: tuple[int, ...]

    @classmethod
    def keys(cls) -> list[str]:
        return [setting.name for setting in dataclasses.fields(cls)]

    @classmethod
    @abstractmethod
    def from_settings(cls, settings: Settings) -> Self: ...

    def cells(self) -> list[Cell]:
        return [Cell(game, players) for game in self.games for players in self.players]

    @abstractmethod
    def workload(self, cell: Cell) -> Workload: ...

    @abstractmethod
    def simulate(self, shard: Shard) -> Tally:
        """Pure, and run on a worker. Import kernels in here: the driver should not wait for Numba."""

    @abstractmethod
    def summarize(self, cell: Cell, tally: CellTally) -> Iterator[Partition]: ...

    def partition(self, table: str, cell: Cell, **columns: Any) -> Partition:
        return Partition(table, cell, [pa.table(columns, schema=self.tables[table])])


@dataclass(frozen=True)
class Job:
    seed: int
    studies: tuple[Study, ...]
    output: str

    def resolved(self) -> dict[str, Any]:
        """The job with every default filled in, as plain JSON values. Where it is stored is no part of it."""
        studies = {study.name: dataclasses.asdict(study) for study in self.studies}
        return json.loads(json.dumps({"seed": self.seed, **studies}))

    def fingerprint(self, code: str) -> str:
        return hashlib.sha256(json.dumps([self.resolved(), code], sort_keys=True).encode()).hexdigest()[:16]


def schema(**columns: type) -> pa.Schema:
    """Non-null columns, given as int, float, bool or str."""
    types = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), str: pa.string()}
    return pa.schema([pa.field(name, types[kind], nullable=False) for name, kind in columns.items()])
