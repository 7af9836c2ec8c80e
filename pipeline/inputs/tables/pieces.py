"""A user's table is cut into pieces of a few seconds' work. The driver does this, and interprets no cell."""

import csv
import hashlib
import io
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain, pairwise
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.inputs.tables.layout import Header, Layout, column_places, find_header
from pipeline.inputs.unpacking import BadFile, Member, OtherFile
from pipeline.support.messages import quoted
from pipeline.support.text_files import NO_TEXT

BLOCK_ROWS = 20_000
MAX_LINE = 1_000_000  # characters
MAX_EMPTY_LINES = 2_000_000  # beyond two for each row. A spreadsheet may add a million
PIECE_SECONDS = 2.0
FRAME = "DataFrame"  # in place of a file's name

_SAMPLED_ROWS = 32  # of a block, to estimate its work
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_EMPTY_LINE = re.compile(r"\n[ \t,;|]*+(?=\n)")


class TablePiece(NamedTuple):
    file: str
    first_line: int  # in a text file; otherwise the row's number, from 1
    content: str | dict[str, pd.Series]  # lines, or the layout's columns
    header: Header | None  # of the lines
    constants: dict[str, str | None]  # the columns that folders such as `game=omaha` stand for
    size: int  # in rows
    seconds: float

    def digest(self) -> str:
        digest = hashlib.sha256(ascii((self.file, self.first_line, self.header, self.constants)).encode())
        if isinstance(self.content, str):
            digest.update(self.content.encode())
            return digest.hexdigest()
        for name, column in self.content.items():
            digest.update(f"{name} {column.dtype}".encode())
            try:
                _digest_values(digest.update, pa.chunked_array(pa.array(column)).combine_chunks())
            except (pa.ArrowException, UnicodeError, OverflowError, TypeError):  # cells of mixed kinds
                digest.update(ascii(column.tolist()).encode())
        return digest.hexdigest()


class Cutter:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._warned = layout, set[str]()  # a table of many files warns of each column once

    def of_frame(self, frame: pd.DataFrame) -> Iterator[TablePiece]:
        self._layout.check_size(len(frame))
        indices = [name for name in frame.index.names if name in self._layout.columns and name not in frame]
        frame = frame.reset_index(indices) if indices else frame
        places = column_places([str(name) for name in frame.columns], self._layout, self._warned)
        for first in range(0, len(frame), BLOCK_ROWS):
            columns = {name: _usual(frame.iloc[first : first + BLOCK_ROWS, at]) for name, at in places.items()}
            yield from self._of_columns(FRAME, first + 1, columns, {})

    def of_parquet(self, member: Member, data: io.BufferedReader) -> Iterator[TablePiece]:
        try:
            with ExitStack() as stack:
                if not isinstance(data.raw, io.FileIO | io.BytesIO | pa.NativeFile):  # it is slow to seek in
                    shutil.copyfileobj(data, copy := stack.enter_context(tempfile.TemporaryFile()))
                    data = copy  # type: ignore[assignment]
                # Through a small buffer, as one group of rows may be larger than memory.
                file = pq.ParquetFile(data, buffer_size=1 << 20, pre_buffer=False)
                self._layout.check_size(file.metadata.num_rows)
                stored, first = file.schema_arrow.names, 1
                places, constants = self._places(stored, member)
                wanted = [stored[at] for at in places.values()]
                for batch in file.iter_batches(BLOCK_ROWS, columns=wanted, use_threads=False):
                    columns = {name: _series(batch[stored[at]]) for name, at in places.items()}
                    yield from self._of_columns(member.label, first, columns, constants)
                    first += len(batch)
        except (pa.ArrowException, OSError) as error:
            raise BadFile(f"it is damaged Parquet ({quoted(error, 200)}). Export it again") from None

    def of_text(self, member: Member, blocks: Iterator[str]) -> Iterator[TablePiece]:
        blocks = _checked(blocks)
        line, delimiter, names, text = find_header(next(blocks, ""), self._layout)
        places, constants = self._places(names, member)
        header, line = Header(names, delimiter, places), line + 1
        # Quotes that open no cell are plain characters. What this leaves of a text is within quotes.
        closed = re.compile(rf'(?:[^"]++|(?<![{delimiter}\n ])(?<!^)"|"(?:[^"]++|"")*+")*+')
        spare_lines, carried = MAX_EMPTY_LINES, ""
        for block in chain([text], blocks, [None]):
            text = carried + (block or "")
            ends = [0]
            size, seconds = text.count("\n") + 1, self._seconds(_sampled_lines(text, header), constants)
            count = max(round(size * seconds / PIECE_SECONDS), 1)
            for end in (
                text.find("\n", part * len(text) // count - 1) + 1 or len(text) for part in range(1, count + 1)
            ):
                is_between_rows = text.find('"', ends[-1], end) < 0 or closed.fullmatch(text, ends[-1], end)
                if end > ends[-1] and (is_between_rows or (end == len(text) and (block is None or end > 2 * MAX_LINE))):
                    ends.append(end)
            for lines in (text[start:end] for start, end in pairwise(ends)):
                breaks, empty = lines.count("\n"), len(_EMPTY_LINE.findall(f"\n{lines}"))
                rows = breaks + (not lines.endswith("\n")) - empty
                if (spare_lines := spare_lines + 2 * rows - empty) < 0:
                    raise BadFile(f"by line {line + breaks} it has over {MAX_EMPTY_LINES:,} empty lines. Remove them")
                if rows:
                    yield TablePiece(member.label, line, lines, header, constants, rows, rows * seconds)
                line += breaks
            carried = text[ends[-1] :]

    def _places(self, names: Sequence[str], member: Member) -> tuple[dict[str, int], dict[str, str | None]]:
        """The layout's columns that the file has, and those that its folders give."""
        folders = dict(part.split("=", 1) for part in member.within.split("/")[:-1] if "=" in part)
        all_names = [*names, *(name for name in folders if name not in names)]
        places = column_places(all_names, self._layout, self._warned)
        values = {column: folders[all_names[at]] for column, at in places.items() if at >= len(names)}
        constants = {column: None if value == _NO_VALUE else unquote(value) for column, value in values.items()}
        return {column: at for column, at in places.items() if at < len(names)}, constants

    def _of_columns(
        self, file: str, first: int, columns: dict[str, pd.Series], constants: dict[str, str | None]
    ) -> Iterator[TablePiece]:
        size = max(map(len, columns.values()), default=0)
        chosen = np.arange(0, size, size // _SAMPLED_ROWS + 1)
        sampled = zip(*(map(str, column.array.take(chosen).tolist()) for column in columns.values()), strict=True)
        seconds = self._seconds([dict(zip(columns, cells, strict=True)) for cells in sampled], constants)
        for rows in np.array_split(np.arange(size), min(max(round(size * seconds / PIECE_SECONDS), 1), size or 1)):
            if len(rows):  # A slice would be sent with all that it is a slice of.
                some = {
                    name: pd.Series(column.array.take(rows), dtype=column.dtype) for name, column in columns.items()
                }
                yield TablePiece(file, first + int(rows[0]), some, None, constants, len(rows), len(rows) * seconds)

    def _seconds(self, rows: Sequence[Mapping[str, str]], constants: Mapping[str, str | None]) -> float:
        """The mean work of one of these rows."""
        given = {column: value or "" for column, value in constants.items()}
        return sum(self._layout.row_seconds({**row, **given}) for row in rows) / max(len(rows), 1)


def _checked(blocks: Iterator[str]) -> Iterator[str]:
    line = 1
    for number, block in enumerate(blocks):
        if "\0" in block:
            raise (BadFile if number else OtherFile)(NO_TEXT.removesuffix("."))
        line += block.count("\n")
        if len(block) - block.rfind("\n") > MAX_LINE:  # a block ends within a line only if that is so long
            raise BadFile(
                f"line {line} is too long: the limit is {MAX_LINE:,} characters. Put each row on its own line"
            )
        yield block.removesuffix("\x1a")


def _sampled_lines(text: str, header: Header) -> list[dict[str, str]]:
    starts = {text.rfind("\n", 0, at) + 1 for at in range(0, len(text), len(text) // _SAMPLED_ROWS + 1)}
    lines = (text[start : start + 2000].partition("\n")[0] for start in sorted(starts))
    rows = (next(csv.reader([line], delimiter=header.delimiter), []) for line in lines)
    return [{column: row[at] for column, at in header.places.items() if at < len(row)} for row in rows]


def _series(values: pa.Array) -> pd.Series:
    return _usual(pd.Series(pd.arrays.ArrowExtensionArray(values)))


def _usual(column: pd.Series) -> pd.Series:
    """pandas can hold Arrow's views of strings, which Polars writes, but can do little with them."""
    is_view = isinstance(column.dtype, pd.ArrowDtype) and pa.types.is_string_view(column.dtype.pyarrow_dtype)
    return pd.Series(pa.array(column).to_pylist(), dtype=pd.ArrowDtype(pa.string())) if is_view else column


def _digest_values(update: Callable[[Any], None], values: pa.Array) -> None:
    """The values alone, and nothing that lies unused in their buffers."""
    update(values.is_null().to_numpy(zero_copy_only=False).tobytes())
    if pa.types.is_list(values.type) or pa.types.is_large_list(values.type):
        _digest_values(update, pc.list_value_length(values))
        _digest_values(update, values.flatten())
    elif len(values := values.drop_null()) and (pa.types.is_primitive(values.type) and values.type != pa.bool_()):
        update(values.buffers()[1].slice(values.offset * values.type.byte_width, len(values) * values.type.byte_width))
    elif len(values):
        texts = values.cast(pa.large_string())
        ends = np.frombuffer(texts.buffers()[1], np.int64, len(texts) + 1, 8 * texts.offset)
        update(np.diff(ends).tobytes())
        update(texts.buffers()[2].slice(ends[0], ends[-1] - ends[0]) if ends[-1] else b"")
