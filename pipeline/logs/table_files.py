"""A user's table file, a piece at a time: lines of CSV or gzipped CSV, or rows of Parquet or a folder of Parquet."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.errors import InputError
from pipeline.store.parts import open_parquet
from pipeline.support.messages import quoted, rough_size
from pipeline.support.text_files import NO_TEXT, decoded_blocks, is_uri, opened, typed_path

CHUNK_ROWS = 100_000  # held at a time
MAX_BYTES = 20_000_000_000  # of text, once unpacked

_BLOCK_CHARACTERS = 1_000_000
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_NO_TABLE = {
    b"PK\x03\x04": "is a workbook or an archive. Save the sheet as CSV, or unpack it.",
    b"\xd0\xcf\x11\xe0": "is a workbook. Save the sheet as CSV.",
}


class Layout(NamedTuple):
    """A kind of table that users give."""

    name: str  # in messages
    content: str  # what its rows are
    required: tuple[str, ...]
    optional: tuple[str, ...]
    most_rows: int
    split_mend: str  # for one that is too large
    other_input: str = ""  # a sentence for what is likely to be given in its place, with a space in front

    @property
    def columns(self) -> tuple[str, ...]:
        return *self.required, *self.optional

    def check_size(self, rows: int) -> None:
        if rows > self.most_rows:
            raise InputError(f"the {self.name} is too large: it has over {self.most_rows:,} rows. {self.split_mend}")


Wanted = Callable[[Sequence[str]], list[str]]  # picks the columns to read from Parquet


def read_table_file(location: str | os.PathLike[str], layout: Layout, wanted: Wanted) -> Iterator[str | pa.Table]:
    """Either lines or tables."""
    if is_uri(os.fspath(location)):
        raise InputError(f"the {layout.name} must be on this machine. Give a path, not a URI.")
    path = typed_path(location)
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        for file in _parquet_files(path, layout):
            in_path = dict(part.split("=", 1) for part in file.relative_to(path).parent.parts if "=" in part)
            with opened(file, layout.name) as data:
                yield from _parquet_rows(file, data, wanted, in_path)
        return
    with opened(path, layout.name) as data:
        try:
            is_packed = data.peek(2).startswith(b"\x1f\x8b")
            unpacked: Any = io.BufferedReader(gzip.GzipFile(fileobj=data)) if is_packed else data
            if unpacked.peek(4).startswith(b"PAR1"):
                yield from _parquet_rows(path, unpacked, wanted, {}, is_packed)
            else:
                yield from _lines(path, unpacked, layout)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{path} is damaged gzip ({error}). Copy or compress it again.") from None


def _lines(path: Path, data: io.BufferedReader, layout: Layout) -> Iterator[str]:
    for signature, what in _NO_TABLE.items():
        if data.peek(4).startswith(signature):
            raise InputError(f"the {layout.name} {path} {what}")
    size = 0
    for block in decoded_blocks(data, _BLOCK_CHARACTERS):
        if "\0" in block:
            raise InputError(f"{path}: {NO_TEXT}")
        if (size := size + len(block)) > MAX_BYTES:
            raise InputError(f"{path} is too large: it has over {rough_size(MAX_BYTES)} of text. {layout.split_mend}")
        yield from io.StringIO(block.removesuffix("\x1a"), newline="\n")


def _parquet_files(path: Path, layout: Layout) -> list[Path]:
    """In the order of their names, with numbers by their value."""
    files = [
        file
        for file in path.rglob("*")
        if file.suffix.lower() in (".parquet", ".parq", ".pq") and file.is_file()
        if not any(part.startswith((".", "_")) for part in file.relative_to(path).parts)
    ]
    if not files:
        raise InputError(
            f"the folder {path} holds no Parquet file. Give the {layout.name} itself, or a folder of them."
            + layout.other_input
        )
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.as_posix()))


def _parquet_rows(
    path: Path, data: io.BufferedReader, wanted: Wanted, in_path: dict[str, str], is_packed: bool = False
) -> Iterator[pa.Table]:
    """Folders such as `game=omaha` are columns, given as `in_path`."""
    try:
        is_stream = is_packed or not data.seekable()
        with open_parquet(data.read()) if is_stream else _open_in_place(path) as file:
            stored = file.schema_arrow.names
            names = wanted([*stored, *(name for name in in_path if name not in stored)])
            columns = [name for name in names if name in stored]
            for batch in file.iter_batches(CHUNK_ROWS, columns=columns) if file.metadata.num_rows else [file.read()]:
                table = pa.table(batch)
                for name in (name for name in names if name not in stored):
                    value = None if in_path[name] == _NO_VALUE else unquote(in_path[name])
                    table = table.append_column(name, pa.repeat(pa.scalar(value, pa.string()), len(batch)))
                yield table
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is damaged Parquet ({quoted(error, 200)}). Export it again.") from None


def _open_in_place(path: Path) -> pq.ParquetFile:
    """Through a small buffer, as one group of rows may be larger than memory."""
    return pq.ParquetFile(pa.OSFile(os.fsencode(path)), buffer_size=1 << 20, pre_buffer=False)
