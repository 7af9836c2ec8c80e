"""Sums of money as people write them: 1234.5, 1.234,50 €, $1,234.50, CHF 1'234."""

import math
import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.errors import InputError
from pipeline.inputs.facts import Facts
from pipeline.inputs.tables.columns import matches
from pipeline.inputs.tables.rows import Chunk, cell_text

MAX_POT = 1e15
_MARKS = {"point": ".", "comma": ","}
_WORDS = {"pot": "pot", "paid": "sum paid"}  # by column

_UNIT = r"[A-Z]{0,3}[$€£¥₹₽₩₪₺₿]|[A-Z]{3}|bb|BB|kr\.?|zł|Kč"
_AMOUNT = re.compile(rf"({_UNIT})? ?([-+−]?) ?({_UNIT})? ?([\d.,](?:[\d.,'’ ]*[\d.,])?)([eE][-+]?\d+)? ?({_UNIT})?")
# By decimal mark. Digits are grouped in threes, or in twos above the thousands as in India.
_NUMBERS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{other}'’ ]\d{{2,3}})*[{other}'’ ]\d{{3}})([{mark}]\d*)?")
    for mark, other in (".,", ",.")
}


class Amounts(NamedTuple):
    """A column. Its decimal mark may only be told once the whole log is read, so it has both readings."""

    with_point: NDArray[np.float64]  # NaN where the decimal mark cannot be a point, or the cell is empty
    with_comma: NDArray[np.float64]
    units: pa.Array


def read_amounts(chunk: Chunk, name: str, facts: Facts) -> tuple[Amounts, dict[int, str]]:
    """A column's amounts, and by row the faults of cells that are no amount."""
    texts, column = chunk.texts(name), chunk.columns.get(name, pd.Series(dtype=float))
    is_numeric = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
    is_tidy = matches(texts, r"^\d+(\.\d+)?$" if is_numeric else r"^\d+$")
    has_point = ~is_tidy & matches(texts, r"^\d+\.(\d\d?|\d{4,})$") & (column.dtype != object)
    point = pc.if_else(is_tidy | has_point, texts, "nan").cast(pa.float64()).to_numpy().copy()
    comma, units, faults = np.where(is_tidy, point, np.nan), np.full(len(texts), "", object), {}
    rows, parse = np.flatnonzero(~is_tidy & ~has_point & matches(texts, r"\S")), cache(parse_amount)
    for row, cell in zip(rows.tolist(), column.iloc[rows].tolist(), strict=True):
        try:
            if cell_text(cell):
                point[row], comma[row], units[row] = (parse if isinstance(cell, str) else parse_amount)(cell)
        except InputError as error:
            faults[row] = f"the {_WORDS[name]} {error}"
    named = list(filter(None, pd.unique(units)))
    for unit in named:
        facts.note("unit", unit)
    for mark, (one, other) in {".": (point, comma), ",": (comma, point)}.items():
        facts.note("decimal mark", mark, (~np.isnan(one) & np.isnan(other)).sum())
    is_plain = chunk.delimiter in ("", ",") and not (point > comma).any() and set(named) <= {"$", "£"}
    facts.note("no plain CSV", count=not is_plain)
    return Amounts(point, comma, pa.array(units, pa.string())), faults


class Money:
    """What settles an amount such as 1.234: the option, the log's other amounts, or the custom of plain CSV."""

    def __init__(self, decimal: str | None, facts: Facts) -> None:
        proved = "".join(facts.values("decimal mark"))
        self._mark = _MARKS.get(decimal or "") or proved or "." * (not facts.count("no plain CSV"))
        self.unit = next(iter(facts.values("unit")), "")

    def values(self, amounts: Amounts, name: str) -> tuple[NDArray[np.float64], dict[int, str]]:
        """The amounts as the whole log reads them, with NaN for an empty cell, and by row the faults."""
        point, comma, units = amounts
        mark = self._mark
        is_known, word = len(mark) == 1, _WORDS[name]
        values = (point if mark == "." else comma) if is_known else np.fmax(point, comma)
        is_foreign = ~pc.is_in(units, pa.array(["", self.unit])).to_numpy(zero_copy_only=False)
        checks: list[tuple[NDArray[np.bool], Callable[[int], str]]] = [
            (
                (values < 0) | (values > MAX_POT) | (values == 0) & (name == "pot"),
                lambda row: f"is {values[row]:g}. It must be above 0, and at most {MAX_POT:g}.",
            ),
            (
                np.isnan(values) & ~np.isnan(np.fmax(point, comma)),
                lambda row: f"is not written with the decimal mark {mark!r}. Mend it, or change --decimal.",
            ),
            (
                ((point < comma) | (point > comma)) & (not is_known),
                lambda row: (
                    f"is ambiguous: it may be {point[row]:g} or {comma[row]:g}. "
                    "Pass --decimal point or --decimal comma."
                ),
            ),
            (is_foreign, lambda row: f"is in {units[row]}, and earlier ones are in {self.unit}. Use one currency."),
        ]
        return values, {
            row: f"the {word} {say(row)}" for is_bad, say in checks for row in np.flatnonzero(is_bad).tolist()
        }


def parse_amount(cell: Any) -> tuple[float, float, str]:
    """Its value if the decimal mark is a point, and if it is a comma, or NaN where it cannot be. Then its unit."""
    text = " ".join(unicodedata.normalize("NFKC", str(cell)).split())
    if not isinstance(cell, str | bool):
        try:
            return float(cell), float(cell), ""
        except (TypeError, ValueError, OverflowError):
            pass
    if (found := _AMOUNT.fullmatch(text)) and re.search(r"\d", found[4]):
        digits, exponent, sign = found[4], found[5] or "", -1 if found[2] in ("-", "−") else 1
        point, comma = (
            math.copysign(float(re.sub(rf"[^\d{mark}]", "", digits).replace(mark, ".") + exponent), sign)
            if number.fullmatch(digits)
            else math.nan
            for mark, number in _NUMBERS.items()
        )
        if not (math.isnan(point) and math.isnan(comma)):
            return point, comma, found[1] or found[3] or found[6] or ""
    raise InputError(f"{text[:30]!r} is not an amount. Write a number, such as 197.50.")
