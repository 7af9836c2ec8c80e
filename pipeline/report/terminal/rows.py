"""A table's own rows: the first few to look at, or all as CSV."""

import sys
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from pipeline.report.picker import Picker
from pipeline.report.terminal.console import legible
from pipeline.store.results import Results
from pipeline.support.messages import counted, printable_lines

LISTED_ROWS = 200
_CSV_ROWS_AT_ONCE = 100_000


def print_rows(results: Results, table: str, picker: Picker) -> None:
    sizes = []

    def counted_parts() -> Iterator[pa.Table]:
        for part in picker.chosen_parts(results.parts(table)):
            sizes.append(len(part))
            yield part

    rows = picker.pick_stored(parts := counted_parts(), LISTED_ROWS)  # it may leave later files unread
    total = sum(sizes) + sum(map(len, parts)) if picker.hands else results.row_count(table)
    picker.require_followed()
    frame = rows.to_pandas().map(lambda cell: legible(cell) if isinstance(cell, str) else cell)
    print(frame.to_string(index=False, na_rep="-") if len(frame) else " ".join(frame.columns))
    if (more := total - len(frame)) > 0 and not picker.top:
        print(
            f"and {counted(more, 'more row')}. Choose with --game, --players, --sort and --top, or add --csv for all."
        )


def print_csv(results: Results, table: str | None, picker: Picker) -> None:
    """A file or a pipe gets the data, in UTF-8. A terminal gets text that cannot steer it."""

    def parts() -> Iterator[pa.Table]:
        return picker.chosen_parts(results.parts(table))

    picked = [picker.pick_stored(parts())] if picker.keys or picker.top else None
    # This first pass also checks every file, so that a damaged one cannot leave half a table behind.
    is_ascii = all([_is_ascii(part) for part in picked or parts()])  # noqa: C419 (no short cut)
    picker.require_followed()
    is_terminal = sys.stdout.isatty()
    if not is_ascii and not is_terminal:
        sys.stdout.buffer.write(b"\xef\xbb\xbf")  # without this mark, Excel misreads UTF-8
    for lines in _csv_lines(picked or parts()):
        if is_terminal:
            sys.stdout.write(printable_lines(lines.decode()))
        else:
            sys.stdout.buffer.write(lines)


def _csv_lines(parts: Iterable[pa.Table]) -> Iterator[bytes]:
    for number, part in enumerate(parts):
        if number == 0:  # Arrow would quote the names, and an older one cannot be told not to
            yield ",".join(part.column_names).encode() + b"\n"
        for rows in part.to_batches(_CSV_ROWS_AT_ONCE):
            text = pa.BufferOutputStream()
            safe = pa.table([_for_spreadsheets(column) for column in rows.columns], part.column_names)
            csv.write_csv(safe, text, csv.WriteOptions(include_header=False))
            yield text.getvalue().to_pybytes()


def _is_ascii(rows: pa.Table) -> bool:
    texts = (column for column in rows.columns if column.type == pa.string())
    return all(pc.all(pc.string_is_ascii(column), min_count=0).as_py() for column in texts)


def _for_spreadsheets(column: pa.Array) -> pa.Array:
    """Text that would be taken for a formula gets an apostrophe in front."""
    if column.type == pa.string():
        return pc.replace_substring_regex(column, r"^(\s*[=+\-@＝＋－＠]|[\t\r\n])", r"'\1", max_replacements=1)
    return column
