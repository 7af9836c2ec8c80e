"""Columns that say who held each hand: `dead_accounts` and `opponent_accounts`.

Names stand between bars, and a bar or a backslash in a name has a backslash before it.
"""

import csv
import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.inputs.tables.columns import Marks, matches
from pipeline.inputs.tables.rows import EMPTY_CELLS

_NAMES = pa.list_(pa.string())
_BETWEEN = "\x1f"  # names, once a bar may be part of one
_NO_NAME = pa.array(["NULL", "null", "nan", "<NA>", "\\N"])  # as programs write it among others
_BRACKETED = r"""^\[(".*"|'.*')\]$|^\{.*\}$"""


def holders_text(lists: pa.ListArray) -> pa.Array:
    names, starts = lists.flatten(), lists.offsets.to_numpy()
    if any(pc.any(pc.match_substring(names, mark)).as_py() for mark in "|\\"):
        names = pc.replace_substring_regex(names, r"([\\|])", r"\\\1")
    return pc.binary_join(pa.ListArray.from_arrays(starts - starts[0], names), "|")


def exact_holders(texts: pa.Array) -> pa.ListArray:
    """The reverse, in which every name stands as it is."""
    return _split(texts, np.zeros(len(texts), bool), ~matches(texts, "(?s)."))


def listed_holders(lists: pd.Series) -> pa.ListArray:
    """The names in cells that are lists already."""
    if isinstance(lists.dtype, pd.ArrowDtype) and lists.dtype.pyarrow_dtype == _NAMES:
        typed = pa.chunked_array(pa.array(lists)).combine_chunks()
        counts = pc.list_value_length(typed).fill_null(0).to_numpy()
        return pa.ListArray.from_arrays(np.append(0, counts.cumsum()).astype(np.int32), typed.flatten().fill_null(""))

    def name(item: Any) -> str:
        return "" if pd.isna(item) else str(int(item) if isinstance(item, float) and item.is_integer() else item)

    names = [list(map(name, cell)) if pd.api.types.is_list_like(cell) else [] for cell in lists.tolist()]
    return pa.array(names, _NAMES)


def typed_holders(texts: pa.Array, are_several: Marks, accounts: pa.Array) -> pa.ListArray:
    """The names in text from any program. The name of one of `accounts` is never taken for a list, or for no name."""
    texts = pc.utf8_trim_whitespace(texts)
    is_account, is_bracketed = _is_in(texts, accounts), matches(texts, _BRACKETED)
    says_nothing = (_is_in(pc.ascii_lower(texts), pa.array(EMPTY_CELLS)) & ~is_account) | ~matches(texts, ".")
    says_nothing |= matches(texts, r"^(\[\]|\{\})$")
    # One name may well be in brackets. It is a list of one only where the other cells are lists too.
    is_list_of_one = is_bracketed & ~is_account & (says_nothing | matches(texts, r"^[\[{].*[\]}]$")).all()
    is_listed = ~matches(texts, r"\|") & ~says_nothing & (are_several | is_list_of_one)
    split = _split(texts, is_listed, says_nothing)
    names = pc.utf8_trim_whitespace(split.values)
    return pa.ListArray.from_arrays(
        split.offsets, pc.if_else(_is_in(names, _NO_NAME) & ~_is_in(names, accounts), "", names)
    )


def _split(texts: pa.Array, is_listed: Marks, says_nothing: Marks) -> pa.ListArray:
    separated = pc.replace_substring(texts, "|", _BETWEEN)
    for is_other, split in ((matches(texts, r"\\") & ~is_listed, _unescaped), (is_listed, _listed)):
        others = pa.array(map(split, texts.filter(is_other).to_pylist()), pa.string())
        separated = pc.replace_with_mask(separated, is_other, others)
    lists = pc.split_pattern(pc.if_else(says_nothing, None, separated), _BETWEEN)
    return pa.ListArray.from_arrays(lists.offsets, lists.values)


def _is_in(texts: pa.Array, known: pa.Array) -> Marks:
    return pc.is_in(texts, known).to_numpy(zero_copy_only=False)


def _unescaped(text: str) -> str:
    return re.sub(r"\\([\\|])|\|", lambda found: found[1] or _BETWEEN, text)


def _listed(text: str) -> str:
    """Names with no bars: as a database or a program writes a list, or with commas or spaces between them."""
    inner = text[1:-1] if text[0] + text[-1] in ("[]", "{}") else text
    inner = re.sub(r"(^|, )None(?=,|$)", r"\1", inner) if text[0] == "[" else inner  # as Python prints a list
    inner, quote = " ".join(inner.splitlines()), "'" if inner.lstrip(", ").startswith("'") and inner != text else '"'
    delimiter = next((mark for mark in ",;" if mark in inner), "," if text[0] == "{" else " ")
    return _BETWEEN.join(next(csv.reader([inner], delimiter=delimiter, quotechar=quote, skipinitialspace=True), []))
