"""Rows become Parquet files, in memory and a bounded number at a time, and are read back."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import pyarrow as pa
import pyarrow.parquet as pq

GROUP_ROWS = 50_000
PART_GROUPS = 20


def parquet_parts(pieces: Iterable[pa.Table], schema: pa.Schema) -> Iterator[tuple[bytes, int]]:
    """Each file with its number of rows. The bytes do not depend on how the rows were cut into pieces."""
    groups = _row_groups(pieces, schema)
    for first_group in groups:
        sink, rows = pa.BufferOutputStream(), 0
        with pq.ParquetWriter(sink, schema, compression="zstd") as writer:
            for group in chain([first_group], islice(groups, PART_GROUPS - 1)):
                writer.write_table(group)
                rows += len(group)
        yield sink.getvalue().to_pybytes(), rows


def open_parquet(data: bytes) -> pq.ParquetFile:
    """From a copy that Arrow owns. If one of its threads lets go of Python's bytes during exit, the process aborts."""
    copy = pa.allocate_buffer(len(data))
    pa.FixedSizeBufferWriter(copy).write(data)
    return pq.ParquetFile(pa.BufferReader(copy))


def _row_groups(pieces: Iterable[pa.Table], schema: pa.Schema) -> Iterator[pa.Table]:
    """At least one, so that a table with no rows still has a file with its columns."""
    waiting, any_yielded = schema.empty_table(), False
    for piece in pieces:
        waiting = pa.concat_tables([waiting, piece])
        while len(waiting) >= GROUP_ROWS:
            yield waiting.slice(0, GROUP_ROWS).combine_chunks()
            waiting, any_yielded = waiting.slice(GROUP_ROWS), True
    if len(waiting) or not any_yielded:
        yield waiting.combine_chunks()
