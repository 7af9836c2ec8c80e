"""Hold'em's public equities before the flop, kept as they are met.

There are few matchups up to suits, so after some thousand deals only the real equities are left to compute.
The values are exact counts: what a process has seen before changes its speed and never its results.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.jit import inlined
from pipeline.poker.multisets import multiset_count
from pipeline.poker.pairs import pair_multiset

UNKNOWN = np.iinfo(np.int32).min
_RANK_PAIRS = multiset_count(2)
_SUIT_PATTERNS = 64  # a bit for each two of the four cards


@cache
def public_memo() -> NDArray[np.int32]:
    """Net wins, by `matchup_key`."""
    return np.full(_RANK_PAIRS * _RANK_PAIRS * _SUIT_PATTERNS, UNKNOWN, np.int32)


@inlined
def matchup_key(hand: NDArray[np.uint8], other: NDArray[np.uint8]) -> int:
    """The two hands' ranks, and which of their cards share a suit."""
    a, b = np.int64(min(hand[0], hand[1])), np.int64(max(hand[0], hand[1]))
    c, d = np.int64(min(other[0], other[1])), np.int64(max(other[0], other[1]))
    key = pair_multiset(a >> 2, b >> 2) * _RANK_PAIRS + pair_multiset(c >> 2, d >> 2)
    for differences in (a ^ b, a ^ c, a ^ d, b ^ c, b ^ d, c ^ d):
        key = 2 * key + (differences & 3 == 0)
    return key
