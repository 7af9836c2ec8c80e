"""The first rows of a table of priced spots, as the terminal and the page both list them."""

import pyarrow as pa

from pipeline.report.formats import percent
from pipeline.store.results import Results
from pipeline.support.messages import counted

HEADERS = ["spot", "seat", "hand", "win", "tie", "equity", "public equity"]


def spot_rows(hands: pa.Table) -> list[list[str]]:
    return [
        [
            *(str(row[name]) for name in HEADERS[:3]),
            *(percent(row[events] / row["boards"]) for events in ("wins", "ties")),
            *(percent(row[name]) for name in ("equity", "public_equity")),
        ]
        for row in hands.to_pylist()
    ]


def listed_note(results: Results, listed: int) -> str:
    hands = counted(results.row_count("spot_equities"), "hand")
    spots = counted(results.manifest["job"]["price"]["spots"], "spot")
    return (
        f"These are {listed:,} of the {hands} in {spots}. The table spot_equities has them all. "
        "Public equity ignores the dead cards."
    )
