"""The view of priced spots."""

import pyarrow.compute as pc

from pipeline.report.formats import percent
from pipeline.report.model import Column, Group, Section, View, words
from pipeline.report.stored import stored_rows
from pipeline.store.results import Results
from pipeline.studies.price.columns import EQUITIES
from pipeline.support.messages import counted

_COLUMNS = [
    words("spot"),
    Column("seat", "seat"),
    words("hand"),
    Column("win", "win_rate", percent),
    Column("tie", "tie_rate", percent),
    Column("equity", "equity", percent),
    Column("public equity", "public_equity", percent),
]


def view(results: Results) -> View:
    spots, is_exact = 0, True
    for part in results.parts("spot_equities"):
        spots += pc.sum(pc.equal(part["seat"], 0), min_count=0).as_py()
        is_exact &= pc.all(part["exact"], min_count=0).as_py()
    whole = f"{counted(results.row_count('spot_equities'), 'hand')} in {counted(spots, 'spot')}"
    note = "Spots are the rows of the input, which has their games and boards. Spots and seats count from 0."
    columns = [*_COLUMNS, *[Column("error", "equity_se", lambda error: percent(error, 3))] * (not is_exact)]
    heads, carried = (
        [column.head for column in columns],
        [name for name in part.column_names if name not in EQUITIES.names],
    )
    columns += [words(name + " (input)" * (name in heads), name) for name in carried]
    hands = stored_rows(results, "spot_equities", "prices-spots", "Priced hands", columns, note, whole=whole)
    lead = "The table spot_equities has every hand. Public equity ignores the dead cards."
    sample = "exact, over every possible board" if is_exact else "exact, or sampled where there is an error"
    yield Section("prices", "Equities of spots", lead, [Group([], [hands])], sample)
