"""`dealsim price`: equities for a table of spots of hands or ranges, in any mix of games, streets and player counts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pyarrow as pa

from pipeline.errors import InputError
from pipeline.inputs.facts import Facts
from pipeline.inputs.study import FileStudy
from pipeline.job.settings import Settings
from pipeline.job.study import POSITION, Cell, CellTally, Partition, Shard, Tally
from pipeline.runner.piles import TRIAL_ROWS, in_steps, table_files, unpacked
from pipeline.store.bundles import Rows
from pipeline.store.parts import Part
from pipeline.studies.price.columns import EQUITIES, carried_texts, layout, read_keep, whole_schema, with_types

if TYPE_CHECKING:
    from pipeline.inputs.survey import Kinds


@dataclass(frozen=True, eq=False, repr=False)
class Price(FileStudy):
    name: ClassVar[str] = "price"
    unit: ClassVar[str] = "spots"
    tables: ClassVar[dict[str, pa.Schema]] = {"spot_equities": EQUITIES}
    stored_bytes: ClassVar[int] = 70
    summary_seconds: ClassVar[float] = 1e-6

    game: str | None
    keep: tuple[str, ...] | None

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        return cls(cls.read_files(settings), settings.game(), read_keep(settings))

    def kinds(self) -> "Kinds":
        from pipeline.inputs.survey import Kinds

        return Kinds(layout(self.keep), has_hands=False)

    def shard_identity(self) -> dict[str, Any]:
        return {"game": self.game, "keep": self.keep}

    def simulate(self, shard: Shard) -> Tally:
        from pipeline.inputs.tables.rows import read_chunk
        from pipeline.inputs.tables.spots import read_spots
        from pipeline.studies.price.pricing import price_table, range_pricer

        facts, columns = Facts(), layout(self.keep)
        chunks = [read_chunk(piece, columns) for piece in self.table_pieces()]
        spots, ranged = read_spots(chunks, self.game, facts, self.whole, range_pricer(shard.seed))
        rows, count = price_table(spots, ranged), sum(len(chunk.lines) for chunk in chunks)
        for name, texts in carried_texts(chunks, columns, facts).items():
            rows = rows.append_column(name, texts.take(rows[POSITION]))
        return Tally(rows={"hands": rows, "facts": facts.table(), "spots": pa.table({"count": [count]})})

    def summarize(self, cell: Cell, tally: CellTally) -> Iterator[Partition]:
        columns = self._checked_schema(Facts(tally.rows("facts")))
        counts = np.concatenate([rows["count"].to_numpy() for rows in tally.rows("spots")])
        firsts = counts.cumsum() - counts
        steps = (
            (rows, firsts[rows[0].first_trial : rows[-1].first_trial + 1], columns)
            for rows in in_steps(tally.packed("hands"))
        )
        yield Partition("spot_equities", None, files=chain.from_iterable(tally.on_workers(_numbered_files, steps)))

    def priced_here(self) -> pa.Table:
        """The same table, for one who wants no output."""
        tallies = [self.for_shard(shard).simulate(shard) for shard in self.shards()]
        columns = self._checked_schema(Facts(tally.rows["facts"] for tally in tallies))
        firsts = np.cumsum([0, *(tally.rows["spots"]["count"][0].as_py() for tally in tallies)])
        tables = [tally.rows["hands"] for tally in tallies]
        spots = np.concatenate(
            [table[POSITION].to_numpy() + first for table, first in zip(tables, firsts, strict=False)]
        )
        return with_types(pa.concat_tables(tables, promote_options="default").append_column("spot", [spots]), columns)

    def _checked_schema(self, facts: Facts) -> pa.Schema:
        from pipeline.inputs.tables.spots import tell_of_spots

        if not facts.count("spots"):
            raise InputError("the table has a header but no spots. Add a row for each.")
        tell_of_spots(facts, self.game)
        return whole_schema(layout(self.keep), facts)


def _numbered_files(rows: list[Rows], first_spots: np.ndarray[Any, Any], columns: pa.Schema) -> list[Part]:
    table = unpacked(rows)
    trials, spots = np.divmod(table[POSITION].to_numpy(), TRIAL_ROWS)
    table = table.append_column("spot", [first_spots[trials - rows[0].first_trial] + spots])
    return table_files(with_types(table, columns), columns)
