"""The column `dead_accounts`: who held each folded hand. A bar or a backslash in a name has a backslash before it."""

import csv
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.logs.columns import Marks, matches
from pipeline.logs.rows import EMPTY_CELLS
from pipeline.support.messages import counted

_BETWEEN = "\x1f"  # names, once a bar may be part of one


def read_holders(
    texts: pa.Array, dead_cards: NDArray[np.int64], hand_sizes: NDArray[np.int64]
) -> tuple[pa.ListArray, dict[int, str]]:
    """A name for each hand, or none at all. Also, by row, the faults of cells that do not fit the dead cards."""
    hands, odd_cards = np.divmod(dead_cards, hand_sizes.clip(1))
    texts = pc.utf8_trim_whitespace(texts)
    says_nothing = _is_empty(texts) | matches(texts, r"^(\[\]|\{\})$")
    separated = pc.replace_substring(texts, "|", _BETWEEN)
    # One name may well be in brackets, but then it has no quotes.
    is_listed = ~matches(texts, r"\|") & ((hands > 1) | matches(texts, r"""^\[(".*"|'.*')\]$|^\{.*\}$"""))
    for is_other, split in ((matches(texts, r"\\") & ~is_listed, _unescaped), (is_listed & ~says_nothing, _listed)):
        others = pa.array(map(split, texts.filter(is_other).to_pylist()), pa.string())
        separated = pc.replace_with_mask(separated, is_other, others)
    split_up = pc.split_pattern(pc.if_else(says_nothing, None, separated), _BETWEEN)
    names = pc.if_else(_is_empty(split_up.values), "", split_up.values)
    counts, faults = np.diff(split_up.offsets), {}
    for row in np.flatnonzero(~says_nothing & ((counts != hands) | (odd_cards != 0))).tolist():
        faults[row] = (
            f"its dead_accounts has {counted(counts[row], 'name')} for {counted(dead_cards[row], 'dead card')}. "
            f"Give one for each hand of {hand_sizes[row]}, in the order of `dead`, with bars between them."
        )
    return pa.ListArray.from_arrays(split_up.offsets, names), faults


def _is_empty(texts: pa.Array) -> Marks:
    is_empty = pc.is_in(pc.ascii_lower(pc.utf8_trim_whitespace(texts)), pa.array(EMPTY_CELLS))
    return is_empty.to_numpy(zero_copy_only=False)


def _unescaped(text: str) -> str:
    return re.sub(r"\\([\\|])|\|", lambda found: found[1] or _BETWEEN, text)


def _listed(text: str) -> str:
    """Several names with no bars: as a database or a program writes a list, or with commas or spaces between them."""
    inner = text[1:-1] if text[0] + text[-1] in ("[]", "{}") else text
    inner, quote = " ".join(inner.splitlines()), "'" if inner.startswith("'") and inner != text else '"'
    delimiter = next((mark for mark in ",;" if mark in inner), " ")
    return _BETWEEN.join(next(csv.reader([inner], delimiter=delimiter, quotechar=quote, skipinitialspace=True), []))
