"""`dealsim audit`: the accounts that decide as if they could see the folded cards.

A shard reads and prices a piece of the log (`reading`). Workers then follow ranges of accounts through time
(`scoring`), weigh the suspects against each other (`suspects`), find who belongs together (`company`), test those as
one (`groups`), and write the tables (`summary`).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import pyarrow as pa

from pipeline.errors import InputError
from pipeline.inputs.study import FileStudy
from pipeline.job.settings import Settings
from pipeline.job.study import Cell, CellTally, Partition, Shard, Tally
from pipeline.studies.audit.tables import TABLES

if TYPE_CHECKING:
    from pipeline.inputs.survey import Kinds, Survey

_DECIMAL_MARKS = {"point": "point", "comma": "comma", ".": "point", ",": "comma"}


@dataclass(frozen=True, eq=False, repr=False)
class Audit(FileStudy):
    name: ClassVar[str] = "audit"
    unit: ClassVar[str] = "offers"
    tables: ClassVar[dict[str, pa.Schema]] = TABLES
    results_table: ClassVar[str] = "history_offers"
    stored_bytes: ClassVar[int] = 100
    summary_seconds: ClassVar[float] = 2e-5

    game: str | None
    alpha: float
    fdr: float
    fee: float
    skip_bad_rows: bool
    decimal: str | None

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        decimal = settings.get("decimal", None)
        if decimal not in (None, *_DECIMAL_MARKS):
            raise settings.refuse("decimal", "is no decimal mark. Write point or comma.")
        return cls(
            cls.read_files(settings),
            settings.game(),
            settings.chance("alpha", 0.001),
            settings.chance("fdr", 0.05),
            settings.share("fee", 0.01),
            settings.switch("skip_bad_rows", False),
            _DECIMAL_MARKS.get(decimal),
        )

    def kinds(self) -> "Kinds":
        from pipeline.inputs.survey import Kinds
        from pipeline.inputs.tables.offers import HISTORY_OFFERS, OFFER_LOG

        return Kinds(OFFER_LOG, has_hands=True, results=HISTORY_OFFERS)

    def nothing_found(self, survey: "Survey") -> InputError:
        from pipeline.studies.audit.summary import no_offers

        are_histories = any(self.results_table in file for file in survey.entries)
        return no_offers(are_histories) if are_histories else super().nothing_found(survey)

    def shard_identity(self) -> dict[str, Any]:
        return {"game": self.game, "decimal": self.decimal}

    def simulate(self, shard: Shard) -> Tally:
        from pipeline.studies.audit.reading import read_shard

        return read_shard(
            self.table_pieces(), self.hands_pieces(), self.game, self.decimal, self.skip_bad_rows, self.whole
        )

    def summarize(self, cell: Cell, tally: CellTally) -> Iterator[Partition]:
        from pipeline.studies.audit.scoring import Levels
        from pipeline.studies.audit.summary import summarize_log

        levels = Levels(self.alpha, self.fdr, self.fee)
        return summarize_log(tally, levels, self.game, self.decimal, self.skip_bad_rows, self.whole)
