"""The terms of three two-card hands' public shares before the flop, kept as they are met.

Whole matchups of three hands are too many to meet twice. But a share is a sum of five *terms*: the unsuited share, and
a correction for each suit. A term depends only on the hands' ranks and on which of their cards are of that suit.
The values are exact counts, so what a process has met changes its speed and never a result. A full memo takes 59 MB.
"""

from functools import cache
from math import comb

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import inlined
from pipeline.poker.equity.sixths import Three
from pipeline.poker.rules.cards import RANKS, SUITS
from pipeline.poker.rules.game import Game
from pipeline.poker.tables.compiled import pair_row, place_value

UNSUITED = SUITS  # in place of a term's suit
KNOWN = 1 << 30  # added to a term's first value, so that the memo starts as zeros and takes memory only as it fills

# A card's *kind* is its rank, plus 13 if it is of the term's suit. A term's key numbers the multiset of the three
# hands, each a multiset of two kinds. The keys of unsuited terms follow those of the corrections.
_CORRECTION_KEYS, _UNSUITED_KEYS = (comb(comb(kinds + 1, 2) + 2, 3) for kinds in (2 * RANKS, RANKS))


@cache
def term_memo(game: Game) -> NDArray[np.int32]:
    """Sixths by [key, first or second hand in the key's order]. It is empty for larger hands."""
    return np.zeros((_CORRECTION_KEYS + _UNSUITED_KEYS if game.hole_pairs == 1 else 0, 2), np.int32)


@inlined
def term_key(hands: NDArray[np.uint8], seats: NDArray[np.int64], suit: int) -> tuple[int, Three]:
    """With the places in the key's order. Of larger hands, only two cards are looked at."""
    low, middle, high = _marked(hands, seats, 0, suit), _marked(hands, seats, 1, suit), _marked(hands, seats, 2, suit)
    low, middle = min(low, middle), max(low, middle)
    middle, high = min(middle, high), max(middle, high)
    low, middle = min(low, middle), max(low, middle)
    key = (low >> 2) + place_value(middle >> 2, 1) + place_value(high >> 2, 2)
    return key + (suit == UNSUITED) * _CORRECTION_KEYS, (low & 3, middle & 3, high & 3)


@inlined
def _marked(hands: NDArray[np.uint8], seats: NDArray[np.int64], place: int, suit: int) -> int:
    """4 x the number of a hand's two kinds + its place."""
    card, other = np.int64(hands[seats[place], 0]), np.int64(hands[seats[place], 1])
    kinds = (card >> 2) + RANKS * (card & 3 == suit), (other >> 2) + RANKS * (other & 3 == suit)
    return 4 * pair_row(min(kinds), max(kinds)) + place
