"""A bundle: the merged tallies of some shards of one cell, as they travel and as they are stored.

The shards need not be neighbours. Sums add up in any order, and rows carry the trial at which they begin.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

KEYED = "by key: "  # starts the name of a sparse sum
_NARROW_TYPES = (np.uint8, np.uint16, np.int32)


class Rows(NamedTuple):
    first_trial: int
    kind: str
    data: bytes  # an Arrow stream, which the driver need not open until it summarises

    @classmethod
    def of(cls, first_trial: int, kind: str, table: pa.Table, codec: str | None = "zstd") -> Self:
        stream, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression=codec, use_threads=False)
        with pa.ipc.new_stream(stream, table.schema, options=options) as writer:
            writer.write_table(table.combine_chunks())
        return cls(first_trial, kind, stream.getvalue().to_pybytes())


def unpack_rows(data: bytes) -> pa.Table:
    return pa.ipc.open_stream(data, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()


@dataclass
class Bundle:
    spans: list[range] = field(default_factory=list)  # of trials
    sums: dict[str, NDArray[Any]] = field(default_factory=dict)
    rows: list[Rows] = field(default_factory=list)
    cpu_seconds: float = 0.0

    def add(self, other: "Bundle") -> None:
        """Add to a bundle that began empty, as only its sums are wide enough."""
        self.spans += other.spans
        self.rows += other.rows
        self.cpu_seconds += other.cpu_seconds
        for name, values in other.sums.items():
            if name.startswith(KEYED):
                self.sums[name] = _added_by_key(self.sums.get(name, np.zeros((2, 0), np.int64)), values)
            elif name in self.sums:
                self.sums[name] += values
            else:
                self.sums[name] = values.astype(np.int64, order="C", casting="safe")  # it refuses floats, as it should

    def packed(self) -> "Bundle":
        """The same in fewer bytes."""
        sums = {name: _narrowed(values) for name, values in self.sums.items()}
        return Bundle(joined(self.spans), sums, self.rows, self.cpu_seconds)

    def row_bytes(self) -> int:
        return sum(len(rows.data) for rows in self.rows)

    def to_bytes(self) -> bytes:
        """A line of JSON, then each sum compressed, then the rows."""
        packed = self.packed()
        sums = {name: pa.compress(values.tobytes(), "zstd", asbytes=True) for name, values in packed.sums.items()}
        header = {
            "spans": [(span.start, span.stop) for span in packed.spans],
            "cpu_seconds": self.cpu_seconds,
            "sums": [(name, values.dtype.str, values.shape, len(sums[name])) for name, values in packed.sums.items()],
            "rows": [(rows.first_trial, rows.kind, len(rows.data)) for rows in self.rows],
        }
        return b"".join([json.dumps(header).encode(), b"\n", *sums.values(), *(rows.data for rows in self.rows)])

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        line = data[: data.index(b"\n") + 1]
        header, body = json.loads(line), pa.BufferReader(memoryview(data)[len(line) :])
        bundle = cls([range(*ends) for ends in header["spans"]], cpu_seconds=header["cpu_seconds"])
        for name, kind, shape, size in header["sums"]:
            raw = pa.decompress(body.read(size), np.dtype(kind).itemsize * int(np.prod(shape)), "zstd", asbytes=True)
            bundle.sums[name] = np.frombuffer(raw, kind).reshape(shape)
        bundle.rows = [Rows(first_trial, kind, body.read(size)) for first_trial, kind, size in header["rows"]]
        return bundle


def joined(spans: Iterable[range]) -> list[range]:
    """In order, with neighbours as one."""
    result: list[range] = []
    for span in sorted(filter(None, spans), key=lambda span: span.start):
        if result and result[-1].stop == span.start:
            span = range(result.pop().start, span.stop)
        result.append(span)
    return result


def _added_by_key(total: NDArray[np.int64], more: NDArray[Any]) -> NDArray[np.int64]:
    places = total[0].searchsorted(more[0])
    is_new = total[0].searchsorted(more[0], "right") == places
    total[1, places[~is_new]] += more[1, ~is_new]
    return np.insert(total, places[is_new], more[:, is_new], axis=1)


def _narrowed(values: NDArray[Any]) -> NDArray[Any]:
    low, high = values.min(initial=0), values.max(initial=0)
    fitting = (kind for kind in _NARROW_TYPES if np.iinfo(kind).min <= low and high <= np.iinfo(kind).max)
    return values.astype(next(fitting, np.int64), copy=False)
