"""`--hand`, `--sort` and `--top`: which rows of a list are printed, and in which order."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.errors import InputError
from pipeline.support.messages import counted, quoted, suggestion

if TYPE_CHECKING:
    import pandas as pd

    from pipeline.report.hands.chosen import ChosenHands
    from pipeline.report.model import Listing

_DIRECTIONS = {"asc": "ascending", "ascending": "ascending", "desc": "descending", "descending": "descending", "": None}
# Numbers that give a place and not a size, and so are read from the lowest up.
_PLACES = {"rank", "players", "spot", "seat", "deal", "path", "offer", "line", "hand"}


class SortKey(NamedTuple):
    name: str
    direction: str | None  # None: the highest figure first, text from A to Z, and places from the first


class Picker:
    def __init__(self, sort: Iterable[str] = (), top: int | None = None) -> None:
        if top is not None and top < 1:
            raise InputError(f"--top is {top}. Give a number of rows from 1 up.")
        self.keys = [_sort_key(text) for option in sort for text in option.split(",")]
        self.top = top
        self.hands: ChosenHands | None = None
        self._offered: dict[str, None] = {}  # the names that the lists so far can be sorted by, in order
        self._has_sorted = False

    def chosen(self, rows: "pd.DataFrame") -> "pd.DataFrame":
        """Those of a table of hands that --hand leaves."""
        if not self.hands:
            return rows
        return rows[self.hands.marks(pa.Table.from_pandas(rows.filter(["game", "hand", "combo"])))]

    def chosen_parts(self, parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
        return (part.filter(self.hands.marks(part)) if self.hands else part for part in parts)

    def excerpt(self, listing: "Listing") -> "Listing":
        """With just the rows to print. Its title says so if they are not all, or not in their own order."""
        rows = self.pick(listing.rows, listing.most, listing.sort_names)
        order = self.order_in_words(listing.rows.columns, listing.sort_names)
        if len(rows) == len(listing.rows) and not order:
            return replace(listing, rows=rows)
        part = [f"{len(rows):,} of {counted(len(listing.rows), listing.noun)}", order or listing.order]
        return replace(listing, rows=rows, title=f"{listing.title}: {', '.join(filter(None, part))}")

    def asks_for_list(self, columns: Iterable[str], heads: Mapping[str, str]) -> bool:
        """Whether there is a --top, or a --sort that these columns can follow. A grid then gives way to a list."""
        return bool(self.order_in_words(columns, heads) or self.top)

    def pick(self, rows: "pd.DataFrame", most: int | None, heads: Mapping[str, str]) -> "pd.DataFrame":
        """The rows that a view should print: `most` of them, in their own order, unless the options say otherwise.

        `heads` gives the column behind each printed head that is not a column's name.
        """
        if columns := self._sort_columns(rows.columns, heads):
            sortable = pa.table({column: pa.array(rows[column]) for column in columns})
            rows = rows.iloc[self._order(sortable, columns).to_numpy()]
        return rows.iloc[: self.top or most]

    def pick_stored(
        self, parts: Iterable[pa.Table], most: int | None = None, heads: Mapping[str, str] | None = None
    ) -> pa.Table:
        """The same over a table's files. With a limit, it holds one file at a time."""
        most, kept, columns = self.top or most, [], []
        for part in parts:
            kept.append(part)
            columns = self._sort_columns(part.column_names, heads)
            if most and sum(map(len, kept)) >= most:
                kept = [self._first(kept, columns, most)]
                if not columns:
                    break
        return self._first(kept, columns, most)

    def order_in_words(self, columns: Iterable[str], heads: Mapping[str, str]) -> str:
        """For a heading, such as "by luck". It is empty if --sort leaves this list alone."""
        names = [key.name + f" ({key.direction})" * bool(key.direction) for key in self.keys]
        return "by " + " and ".join(names) if self._sort_columns(columns, heads) else ""

    def require_followed(self) -> None:
        """Refuse a --hand or --sort that no list could follow. Call it after the last list, and before printing."""
        if self.hands:
            self.hands.require_chosen()
        if self._has_sorted or not self.keys:
            return
        if not self._offered:
            raise InputError("there is no list here to sort. Name a table with --table.")
        for key in self.keys:
            if key.name not in self._offered:
                raise InputError(f"no column {quoted(key.name)} to sort by. {suggestion(key.name, self._offered)}")
        raise InputError("no one list has all the columns of --sort. Sort by fewer, or name a table with --table.")

    def _sort_columns(self, columns: Iterable[str], heads: Mapping[str, str] | None) -> list[str]:
        """The column for each key of --sort, or none if this list lacks one of them."""
        named = {column: column for column in columns}
        named |= {_spelled(head): column for head, column in (heads or {}).items() if column in named}
        self._offered |= dict.fromkeys(named)
        if not all(key.name in named for key in self.keys):
            return []
        self._has_sorted = True
        return [named[key.name] for key in self.keys]

    def _first(self, parts: list[pa.Table], columns: list[str], most: int | None) -> pa.Table:
        rows = pa.concat_tables(parts)
        most = min(most or len(rows), len(rows))
        return rows.take(self._order(rows, columns)[:most]) if columns else rows.slice(0, most)

    def _order(self, rows: pa.Table, columns: list[str]) -> pa.Array:
        """Equal rows keep their order, and a figure that does not exist comes last in either direction."""
        values, directions = {}, []
        for place, (key, column) in enumerate(zip(self.keys, columns, strict=True)):
            is_text = rows[column].type in (pa.string(), pa.large_string())
            values[str(place)] = pc.utf8_lower(rows[column]) if is_text else rows[column]
            usual = "ascending" if is_text or column in _PLACES else "descending"
            directions.append((str(place), key.direction or usual))
        return pc.sort_indices(pa.table(values), directions)


def _sort_key(text: str) -> SortKey:
    name, _, direction = map(_spelled, text.partition(":"))
    if direction not in _DIRECTIONS or name[:1] in ("", "-", "+"):
        raise InputError(f"cannot sort by {quoted(text)}. Give a column, such as equity, equity:asc or equity:desc.")
    return SortKey(name, _DIRECTIONS[direction])


def _spelled(head: str) -> str:
    return "_".join(head.lower().split())
