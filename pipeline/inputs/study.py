"""What the studies of users' files share: the key `files`, and shards that are pieces of those files."""

from __future__ import annotations

import os
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from pipeline.errors import InputError
from pipeline.job.settings import Settings
from pipeline.job.study import EVERY_TABLE, Cell, Shard, Study, Workload
from pipeline.support.messages import redact, remember_secrets

if TYPE_CHECKING:
    from pipeline.inputs.files import Finder, PassedOver
    from pipeline.inputs.rooms.pieces import HandsPiece
    from pipeline.inputs.survey import Kinds, Piece, Survey
    from pipeline.inputs.tables.pieces import TablePiece

_LISTED_FILES = 10


class Whole(NamedTuple):
    """What a shard needs to know of the others, to word an error."""

    has_other_shards: bool = False
    has_several_files: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class FileStudy(Study):
    reads_tables: ClassVar[bool] = True  # and so DataFrames too
    results_table: ClassVar[str] = ""  # that it reads, if it is given an output of dealsim's
    stored_bytes: ClassVar[int]  # for each of its units
    summary_seconds: ClassVar[float]

    files: tuple[Any, ...]  # paths, patterns and URIs; from Python, DataFrames too
    survey: Survey = field(default=None, kw_only=True)  # type: ignore[assignment]  # on the driver, once it is opened
    pieces: Sequence[Piece] = field(default=(), kw_only=True)  # on a worker: its shard's
    whole: Whole = field(default=Whole(), kw_only=True)

    @abstractmethod
    def kinds(self) -> Kinds:
        """What its files may hold."""

    @classmethod
    def read_files(cls, settings: Settings) -> tuple[Any, ...]:
        given = settings.get("files", example='["exports/", "s3://bucket/2026-*"]')
        is_one = isinstance(given, str | bytes) or _is_frame(given) or not hasattr(given, "__iter__")
        files = tuple(
            os.fspath(each) if isinstance(each, os.PathLike) else each for each in ([given] if is_one else given)
        )
        for each in files:
            if not (isinstance(each, str) or (_is_frame(each) and cls.reads_tables)):
                raise InputError(
                    f"{settings.heading} files holds a {type(each).__name__}. Give a path, or a list of paths."
                )
            if isinstance(each, str):
                remember_secrets(each)
        if not files or not all(each.strip() and "\0" not in each for each in files if isinstance(each, str)):
            raise settings.refuse("files", "must name a file or a folder, and no path may be empty.")
        return files

    def settings(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in self.keys()} | {"files": list(self.files)}

    def identity(self) -> dict[str, Any]:
        return self.settings() | {
            "files": [redact(each) if isinstance(each, str) else "DataFrame" for each in self.files]
        }

    def shard_identity(self) -> dict[str, Any]:
        return {}

    def only_adds(self, key: str, stored: Any, wanted: Any) -> bool:
        """The tables are those of the files that are named now, so to leave out a path would lose its rows."""
        return (
            key == "files"
            and isinstance(stored, list)
            and (set(stored) <= set(wanted) or set() < self.survey.earlier_files <= self.survey.entries.keys())
        )

    def finder(self, passed_over: PassedOver) -> Finder:
        from pipeline.inputs.files import HIDDEN_IN_HISTORIES, HIDDEN_IN_TABLES, Finder

        return Finder(passed_over, HIDDEN_IN_TABLES if self.reads_tables else HIDDEN_IN_HISTORIES, self.results_table)

    def _find(self, passed_over: PassedOver, output: str, tables: Sequence[str]) -> list[Any]:
        from pipeline.inputs.files import check_apart, shipped

        finder, found, locations = self.finder(passed_over), list[Any](), []
        for each in self.files:
            if not isinstance(each, str):
                found.append(each)
            elif (copies := shipped(self.name, each)) is not None:
                found += copies
            else:
                found += finder.find(each)
                locations.append(each)
        if output:
            check_apart(locations, finder.found, output, tables)
        return found

    def opened(self, output: str, tables: Sequence[str], known: Mapping[str, Any]) -> Self:
        from pipeline.inputs.files import PassedOver
        from pipeline.inputs.survey import Survey

        if self.survey:
            return self
        passed_over = PassedOver()
        survey = Survey(self._find(passed_over, output, tables), self.kinds(), known)
        if self.reads_tables:
            survey.tell_unread(passed_over)
        passed_over.tell()
        if not survey.shards:
            raise self.nothing_found(survey)
        return replace(self, survey=survey, whole=Whole(len(survey.shards) > 1, survey.has_several))

    def nothing_found(self, survey: Survey) -> InputError:
        from pipeline.inputs.rooms.formats import FORMAT_NAMES

        if (layout := self.kinds().table) and len(survey.unread) < len(survey.entries):
            return InputError(f"the {layout.name} has a header but no {layout.content}. Add a row for each.")
        listed = [f"\n  {file!r}: {cause}" for file, cause in survey.unread[:_LISTED_FILES]]
        listed += [f"\n  and {len(survey.unread) - len(listed):,} more"] * (len(survey.unread) > len(listed))
        forms = ["CSV, Parquet or Excel files"] * bool(layout) + [f"files of {FORMAT_NAMES}"] * self.kinds().has_hands
        return InputError(
            f"found no {layout.content if layout else 'hand histories'}.{''.join(listed)}\n"
            f"Give {', '.join(forms)}, or folders or archives of them."
        )

    def inputs(self) -> dict[str, Any]:
        return self.survey.entries

    def shard_keys(self) -> Sequence[str]:
        return self.survey.keys()

    def cells(self) -> list[Cell]:
        return [Cell("files", EVERY_TABLE)]

    def workload(self, cell: Cell) -> Workload:
        shards, size = len(self.survey.shards), self.survey.size
        work = Workload(shards, 1, self.survey.seconds(), self.stored_bytes * size, max(round(size / shards), 1))
        return work._replace(summary_seconds=self.summary_seconds * size)

    def shards(self) -> list[Shard]:
        return [Shard(0, self.name, self.cells()[0], trial, trial, 1) for trial in range(len(self.survey.shards))]

    def table_pieces(self) -> list[TablePiece]:
        from pipeline.inputs.tables.pieces import TablePiece

        return [piece for piece in self.pieces if isinstance(piece, TablePiece)]

    def hands_pieces(self) -> list[HandsPiece]:
        from pipeline.inputs.rooms.pieces import HandsPiece

        return [piece for piece in self.pieces if isinstance(piece, HandsPiece)]

    def for_shard(self, shard: Shard) -> Self:
        return replace(self, files=(), survey=None, pieces=self.survey.read(shard.index))  # type: ignore[arg-type]


def _is_frame(value: object) -> bool:
    return any(kind.__name__ == "DataFrame" and kind.__module__.startswith("pandas") for kind in type(value).__mro__)
