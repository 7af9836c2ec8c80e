"""Digests of the tables that users give, which tell a finished run whether its input has changed."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc


def digest_table(update: Callable[[bytes], None], table: pa.Table) -> None:
    """Give a hash's `update` the values alone, which are the same in every version of Arrow."""
    for column in table.columns:
        update(_content(column))


def _content(values: pa.ChunkedArray) -> bytes:
    if pa.types.is_list(values.type):
        return _content(pc.list_value_length(values)) + _content(pc.list_flatten(values))
    if values.type in (pa.string(), pa.large_string()):
        return "\0".join(values.to_pylist()).encode()
    return values.to_numpy().tobytes()
