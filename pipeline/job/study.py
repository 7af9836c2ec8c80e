"""What a study is. The runner knows studies through this contract alone."""

import dataclasses
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol, Self, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.errors import InputError
from pipeline.job.settings import Settings

QUANTILES = {"p05": 0.05, "p25": 0.25, "p50": 0.5, "p75": 0.75, "p95": 0.95}  # by column name
SMALL_SECONDS = 8.0  # of CPU; below it, starting Ray would take longer than it saves
POSITION = "position"  # the column in which a shard of a user's files numbers its rows, from 0
EVERY_TABLE = 0  # the players of a cell whose one pass serves all table sizes


class Cell(NamedTuple):
    game: str
    players: int  # or EVERY_TABLE

    def __str__(self) -> str:
        return self.game if self.players == EVERY_TABLE else f"{self.game} {self.players}"


class Workload(NamedTuple):
    trials: int
    # Fixes the random streams, so a change here changes results. Aim at a few seconds of work.
    shard_trials: int
    # Estimates for the whole cell, for --dry-run and the time left.
    cpu_seconds: float
    stored_bytes: float
    units_per_trial: int = 1  # of Study.unit
    # For a study that has `error`: the forecast is unit_error / sqrt(trials), and `target_se` first looks by it.
    unit_error: float | None = None
    target_se: float | None = None  # stop once the error is under it; `trials` is then the most
    summary_seconds: float = 0  # an estimate of the CPU time that `summarize` takes on workers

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

    def random_words(self, shape: tuple[int, ...], *purpose: int) -> NDArray[np.uint64]:
        """NumPy keeps a bit generator's raw stream the same in every version, but not what a Generator makes of it."""
        return np.random.PCG64(self.random_seed(*purpose)).random_raw(shape)


def as_fractions(words: NDArray[np.uint64]) -> NDArray[np.float64]:
    """From 0 up to but not including 1."""
    return (words >> 11) / 2**53


@dataclass
class Tally:
    """What a shard yields. Sums are integers, so they add up alike in any grouping. Rows keep shard order.

    A sum whose name starts with `store.bundles.KEYED` is sparse: a row of rising keys, above a row of their values.
    """

    sums: dict[str, NDArray[np.integer[Any]]] = field(default_factory=dict)
    rows: dict[str, pa.Table] = field(default_factory=dict)


Result = TypeVar("Result")


class OnWorkers(Protocol):
    """Calls a function of a module with each tuple of arguments, on workers, and gives the results in order."""

    def __call__(self, function: Callable[..., Result], arguments: Iterable[tuple[Any, ...]]) -> Iterator[Result]: ...


class CellTally(NamedTuple):
    """All shards of a cell. Rows are read piece by piece, as they may not fit in memory."""

    sums: dict[str, NDArray[np.int64]]
    rows: Callable[[str], Iterator[pa.Table]]
    trials: int  # fewer than the workload's, if `target_se` was met
    packed: Callable[[str], Iterator[Any]]  # the same rows unopened, for `runner.piles`
    on_workers: OnWorkers
    # JSON that the manifest keeps for the study, and that --extend hands on. It may be changed, and decides no table.
    memo: dict[str, Any]


class Partition(NamedTuple):
    """The rows of one table for one game and player count, or with no cell, all its rows."""

    table: str
    cell: Cell | None
    pieces: Iterable[pa.Table] = ()
    files: Iterable[tuple[bytes, int]] = ()  # in place of pieces: Parquet that workers made, with its rows


@dataclass(frozen=True)
class Study(ABC):
    """A subclass's fields are its keys in a job file, but for those that are keyword-only."""

    name: ClassVar[str]
    tables: ClassVar[dict[str, pa.Schema]]
    unit: ClassVar[str] = "deals"  # what progress is counted in
    error_column: ClassVar[str] = "equity_se"  # what `error` bounds

    @classmethod
    def keys(cls) -> list[str]:
        return [setting.name for setting in dataclasses.fields(cls) if not setting.kw_only]

    @classmethod
    @abstractmethod
    def from_settings(cls, settings: Settings) -> Self: ...

    def schemas(self) -> dict[str, pa.Schema]:
        """Its `tables`, with any columns that its keys add."""
        return self.tables

    def settings(self) -> dict[str, Any]:
        """Its table in a job file, with every default filled in."""
        return dataclasses.asdict(self)

    def identity(self) -> dict[str, Any]:
        """The same without credentials, for the manifest. With the seed, input and code, it decides the results."""
        return self.settings()

    @abstractmethod
    def shard_identity(self) -> dict[str, Any]:
        """The part of that which `simulate` may read. Shards serve every job that has the same."""

    def completed(self, stored: Any) -> Any:
        """An identity from a manifest, read as a job file is. So a new key needs nothing but its default."""
        try:
            return self.from_settings(Settings("", stored, self.keys())).identity()
        except InputError:
            return stored

    @abstractmethod
    def only_adds(self, key: str, stored: Any, wanted: Any) -> bool:
        """Whether --extend may make this change to a key."""

    def opened(self, output: str, tables: Sequence[str], known: Mapping[str, Any]) -> Self:
        """Ready for a run that writes these tables, with its input found. `known` is the `inputs` of an earlier one."""
        return self

    def inputs(self) -> dict[str, Any]:
        """By file, what the manifest notes of it. Its `pieces` stand for its content."""
        return {}

    def shard_keys(self) -> Sequence[str]:
        """For a study with input, a digest of each shard's. A shard is then one trial, and is kept under its key."""
        return ()

    def warnings(self) -> list[str]:
        """About keys that are allowed but cannot do what they seem to. A run and a dry run begin with them."""
        return []

    def for_shard(self, shard: Shard) -> Self:
        """What is sent to the worker. A study that carries much input keeps just the shard's part."""
        return self

    @abstractmethod
    def cells(self) -> list[Cell]: ...

    @abstractmethod
    def workload(self, cell: Cell) -> Workload: ...

    @abstractmethod
    def simulate(self, shard: Shard) -> Tally:
        """Pure, and run on a worker. Import kernels in here: the driver should not wait for Numba."""

    @abstractmethod
    def summarize(self, cell: Cell, tally: CellTally) -> Iterator[Partition]: ...

    def error(self, cell: Cell, sums: Mapping[str, NDArray[np.int64]]) -> float:
        """What `target_se` is held against: infinite while the trials are too few to tell."""
        raise NotImplementedError

    def partition(self, table: str, cell: Cell | None, **columns: Any) -> Partition:
        return Partition(table, cell, [pa.table(columns, schema=self.tables[table])])


@dataclass(frozen=True)
class DealStudy(Study):
    """The keys that all studies of random or counted deals share."""

    budget: ClassVar[str] = "deals"  # the key that counts the trials, which --extend may raise

    games: tuple[str, ...]
    players: tuple[int, ...]

    def shard_identity(self) -> dict[str, Any]:
        """A shard knows its own cell and trials, and must not care what others there are."""
        extent = ("games", "players", self.budget, "target_se")
        return {key: value for key, value in self.identity().items() if key not in extent}

    def only_adds(self, key: str, stored: Any, wanted: Any) -> bool:
        if key in ("games", "players"):
            return isinstance(stored, list) and all(item in wanted for item in stored)
        if key == self.budget:
            return isinstance(stored, int) and wanted >= stored
        return key == "target_se" and not (isinstance(stored, float) and wanted is not None and wanted > stored)

    def cells(self) -> list[Cell]:
        return [Cell(game, players) for game in self.games for players in self.players]


def schema(**columns: type) -> pa.Schema:
    """Columns, given as int, float, bool or str. A study gives NaN for a missing float, and the store writes null."""
    types = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), str: pa.string()}
    return pa.schema([pa.field(name, types[kind], nullable=False) for name, kind in columns.items()])
