"""What all terminal views share."""

import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pipeline.support.messages import printable

if TYPE_CHECKING:
    from pipeline.report.terminal.listing import Listing

_PIPE_WIDTH = 160  # a file or a pipe has no edge to wrap at


class Terminal(Console):
    """The console of `show`. A view passes each of its lists through `listing.pick`, to follow --sort and --top."""

    def __init__(self, listing: "Listing") -> None:
        super().__init__(**_plain_text())
        self.listing = listing


def open_console() -> Console:
    return Console(**_plain_text())


def _plain_text() -> dict[str, Any]:
    return {"markup": False, "emoji": False, "highlight": False, "width": None if sys.stdout.isatty() else _PIPE_WIDTH}


def print_heading(console: Console, text: str) -> None:
    console.print(legible(text), style="bold")


def print_note(console: Console, text: str) -> None:
    for paragraph in text.split("\n"):
        console.print(textwrap.fill(legible(paragraph), min(console.width, 100)))
    console.print()


def print_table(
    console: Console,
    headers: Sequence[str],
    rows: Iterable[Sequence[str]],
    labels: int = 1,
    ends_in_words: bool = False,
    gap_after: int = 0,
) -> None:
    """The first `labels` columns hold words, as may the last. Dots stand for the rows left out after `gap_after`."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column, header in enumerate(headers):
        is_words = column < labels or (ends_in_words and column == len(headers) - 1)
        table.add_column(legible(header), justify="left" if is_words else "right", overflow="fold")
    for number, row in enumerate(rows, 1):
        table.add_row(*(Text(legible(cell)) for cell in row))
        if number == gap_after:
            table.add_row("...")
    console.print(table)


def legible(text: str) -> str:
    """With its code for each character that would steer the terminal, or that the encoding lacks.

    Columns stay in line only if this is done before they are measured.
    """
    return printable(text).encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding)
