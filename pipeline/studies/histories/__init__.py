"""`dealsim histories`: every hand of some hand histories, with its all-ins and cash outs priced."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self

import pyarrow as pa

from pipeline.inputs.rooms.tables import ALL_INS, HANDS, OFFERS, SKIPPED
from pipeline.inputs.study import FileStudy
from pipeline.job.settings import Settings
from pipeline.job.study import Cell, CellTally, Partition, Shard, Tally
from pipeline.runner.piles import sample_of

if TYPE_CHECKING:
    from pipeline.inputs.survey import Kinds


@dataclass(frozen=True, eq=False, repr=False)
class Histories(FileStudy):
    name: ClassVar[str] = "histories"
    unit: ClassVar[str] = "hands"
    tables: ClassVar[dict[str, pa.Schema]] = {
        "history_hands": HANDS,
        "history_all_ins": ALL_INS,
        "history_offers": OFFERS,
        "history_skipped": SKIPPED,
    }
    reads_tables: ClassVar[bool] = False
    stored_bytes: ClassVar[int] = 30
    summary_seconds: ClassVar[float] = 3e-6

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        return cls(cls.read_files(settings))

    def kinds(self) -> "Kinds":
        from pipeline.inputs.survey import Kinds

        return Kinds(None, has_hands=True)

    def simulate(self, shard: Shard) -> Tally:
        from pipeline.inputs.rooms.records import read_records

        records = read_records(self.hands_pieces())
        return Tally(rows=records._asdict() | {"sample": sample_of(records.marks, ["identity"])})

    def summarize(self, cell: Cell, tally: CellTally) -> Iterator[Partition]:
        from pipeline.studies.histories.summary import summarize_hands

        return summarize_hands(tally, self.survey.unread)
