"""The rows of a user's table, from a file as it was really saved or from a DataFrame. Nothing is interpreted here."""

import csv
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.errors import InputError
from pipeline.logs import table_files
from pipeline.logs.header import column_places, find_header
from pipeline.logs.table_files import Layout, read_table_file
from pipeline.support.messages import counted

LISTED_BAD_ROWS = 25
EMPTY_CELLS = {"", "-", "–", "—", "na", "n/a", "nan", "none", "null", "\\n"}  # in lower case

_HEADER_LINES = 100  # searched for the header

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame


class Chunk(NamedTuple):
    """Some rows."""

    lines: NDArray[np.int64]  # in a text file; otherwise the rows' numbers, from 1
    columns: dict[str, pd.Series]  # those of the layout that the table has
    faults: dict[int, str]  # in a row's shape, by its place in the chunk

    def texts(self, name: str) -> pa.Array:
        if name not in self.columns:
            return pa.repeat("", len(self.lines))
        column = self.columns[name]
        try:
            texts = pa.array(column, from_pandas=True).cast(pa.string())
        except (pa.ArrowException, UnicodeError, OverflowError):
            cells = zip(column.tolist(), column.isna(), strict=True)
            texts = pa.array([b"" if absent else _joined(cell).encode(errors="replace") for cell, absent in cells])
            texts = texts.cast(pa.string())
        return pc.fill_null(texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts, "")

    def is_empty(self) -> NDArray[np.bool]:
        lengths = [pc.utf8_length(pc.utf8_trim_whitespace(self.texts(name))).to_numpy() for name in self.columns]
        return np.sum(lengths, axis=0) == 0


class Rows(NamedTuple):
    chunks: Iterator[Chunk]
    place: str  # "line" or "row"
    delimiter: str = ","


class BadRow(NamedTuple):
    line: int
    cause: str


_Places = Callable[[Sequence[str]], dict[str, int]]  # from a header, where each of the layout's columns is


def read_rows(source: Source, layout: Layout) -> Rows:
    warned: set[str] = set()

    def places(header: Sequence[str]) -> dict[str, int]:
        return column_places(header, layout, warned)

    if isinstance(source, pd.DataFrame):
        layout.check_size(len(source))
        indices = [name for name in source.index.names if name in layout.columns and name not in source]
        frame, size = source.reset_index(indices) if indices else source, table_files.CHUNK_ROWS
        frames = (frame.iloc[first : first + size] for first in range(0, max(len(frame), 1), size))
        return Rows(_frame_chunks(frames, layout, places), "row")
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"the {layout.name} is a {type(source).__name__}. Give a path or a pandas DataFrame.")
    pieces: Iterator[Any] = read_table_file(source, layout, lambda names: [names[at] for at in places(names).values()])
    first = list(islice(pieces, 1))
    pieces = chain(first, pieces)
    if not first or isinstance(first[0], str):
        return _text_rows(pieces, layout, places)
    frames = (table.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True) for table in pieces)
    return Rows(_frame_chunks(frames, layout, places), "row")


def listed(bad_rows: Sequence[BadRow], place: str, count: int) -> str:
    """The first of `count` bad rows, a line each."""
    lines = [f"\n  {place} {line}: {cause}" for line, cause in bad_rows[:LISTED_BAD_ROWS]]
    if count > len(lines):
        lines.append(f"\n  and {count - len(lines):,} more")
    return f"{counted(count, 'bad row')}:{''.join(lines)}"


def cell_text(cell: Any) -> str:
    """Cards may also come as a list. What programs write for no value is empty."""
    text = cell if isinstance(cell, str) else " ".join(map(str, cell)) if isinstance(cell, Iterable) else str(cell)
    return "" if text.strip().lower() in EMPTY_CELLS else text


def _joined(cell: Any) -> str:
    return "|".join(map(cell_text, cell)) if pd.api.types.is_list_like(cell) else str(cell)


def _usual(column: pd.Series) -> pd.Series:
    """pandas can hold Arrow's views of strings, which Polars writes, but can do little with them."""
    is_view = isinstance(column.dtype, pd.ArrowDtype) and pa.types.is_string_view(column.dtype.pyarrow_dtype)
    return pd.Series(pa.array(column).to_pylist(), dtype=pd.ArrowDtype(pa.string())) if is_view else column


def _frame_chunks(frames: Iterable[pd.DataFrame], layout: Layout, places: _Places) -> Iterator[Chunk]:
    count = 0
    for frame in frames:
        columns = {
            name: _usual(frame.iloc[:, at]) for name, at in places([str(name) for name in frame.columns]).items()
        }
        layout.check_size(count + len(frame))
        if len(frame):
            yield Chunk(np.arange(count, count + len(frame)) + 1, columns, {})
        count += len(frame)


def _text_rows(lines: Iterator[str], layout: Layout, find_places: _Places) -> Rows:
    top = list(islice(lines, _HEADER_LINES))
    header_line, delimiter, header = find_header(top, layout)
    places = find_places(header)
    reader = csv.reader(chain(top[header_line:], lines), delimiter=delimiter, skipinitialspace=True)
    # Spreadsheets pad the header with empty cells, and some programs leave a row's last empty cells out.
    most = max(place for place, name in enumerate(header) if name.strip()) + 1
    fewest = max(places[name] for name in layout.required) + 1
    has_unnamed_columns = len(header) > most

    def fault_of(cells: list[str]) -> str:
        if sum(cell.count(delimiter) for cell in cells if "\n" in cell) >= max(fewest - 1, 1):
            last = header_line + reader.line_num
            return f"a quote that opens here takes in the rows up to line {last}. Close or remove it."
        if len(cells) < fewest or "".join(cells[len(header) if has_unnamed_columns else most :]).strip():
            mend = f" Put quotes around any cell that holds a {delimiter!r}." * (len(cells) > fewest)
            return f"it has {counted(len(cells), 'cell')}, and the header has {len(header)}.{mend}"
        return ""

    def rows() -> Iterator[tuple[Any, ...]]:
        """Each is its line, its fault and its cells."""
        line = header_line + 1
        try:
            for cells in reader:
                last, fault = header_line + reader.line_num, ""
                if "".join(cells).strip() and cells != header:
                    if len(cells) != most or last != line:
                        fault, cells = fault_of(cells), (cells + [""] * most)[:most]
                    yield line, fault, *cells
                line = last + 1
        except csv.Error as error:
            raise InputError(
                f"line {line} cannot be read ({error}). Check it for a quote that is not closed."
            ) from None

    def chunks(rows: Iterator[tuple[Any, ...]]) -> Iterator[Chunk]:
        count = 0
        while some := list(islice(rows, table_files.CHUNK_ROWS)):
            layout.check_size(count := count + len(some))
            numbers, faults, *cells = zip(*some, strict=True)
            columns = {name: pd.Series(cells[at], dtype=pd.ArrowDtype(pa.string())) for name, at in places.items()}
            yield Chunk(np.array(numbers), columns, {row: fault for row, fault in enumerate(faults) if fault})

    return Rows(chunks(rows()), "line", delimiter)
