"""Ranges at one table. A deal's chance is the product of its hands' weights, over the deals with no card twice."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import InputError
from pipeline.poker.ranges.range import Range
from pipeline.poker.rules.card_sets import ranks_held, whole_rank
from pipeline.poker.rules.cards import RANK_NAMES
from pipeline.support.messages import quoted

IMPOSSIBLE = "these ranges cannot all be dealt at once"
WIDEN = "Widen one of them, or give fewer players."

_PAIRINGS = 30_000_000  # tried at a time while deals are listed


def seated(ranges: Sequence[Range], gone: int) -> list[Range]:
    """Without the combos that the card set `gone`, or another seat's only hand, rules out. Random seats stay so."""
    without_gone = {hands: hands if hands.is_random else hands.without(gone) for hands in {*ranges}}
    live = [without_gone[hands] for hands in ranges]
    sizes = list(map(len, live))
    for hands, size in zip(live, sizes, strict=True):
        if not size:
            raise InputError(
                f"every hand of the range {quoted(hands.text)} holds a card that is on the board, dead or exposed. "
                "Widen it, or check those cards."
            )
    for seat in range(len(live)):
        if sizes[seat] == 1:
            taken = int(live[seat].combos[0])
            live = [
                hands if other == seat or hands.is_random else hands.without(taken) for other, hands in enumerate(live)
            ]
            sizes = list(map(len, live))
    if not all(sizes):
        raise InputError(f"{IMPOSSIBLE}: they need the same cards. {WIDEN}")
    _check_ranks([hands.listed[0] for hands in live if hands.listed], gone)
    return live


def _check_ranks(ranges: list[NDArray[np.int64]], gone: int) -> None:
    """That there are enough cards of each rank that every combo of a range holds. Its two ends rule out most."""
    suspects = 0
    for combos in ranges:
        suspects |= ranks_held(combos.item(0)) & ranks_held(combos.item(-1))
    for rank in (rank for rank in range(suspects.bit_length()) if suspects >> rank & 1):
        needed = sum(int(np.bitwise_count(combos & whole_rank(rank)).min()) for combos in ranges)
        if needed > (left := (whole_rank(rank) & ~gone).bit_count()):
            raise InputError(
                f"{IMPOSSIBLE}: they need {needed} cards of rank {RANK_NAMES[rank]}, and {left} are left. {WIDEN}"
            )


class ListedDeals(NamedTuple):
    combos: NDArray[np.int64]  # [deal, seat]
    weights: NDArray[np.float64]  # [deal]; the largest is 1, so that many small ones do not vanish
    scale: float  # by which they were divided


def list_deals(ranges: Sequence[Range], gone: int, most: float = inf) -> ListedDeals | None:
    """None if there are more than `most`, or nearly so."""
    order = sorted(range(len(ranges)), key=lambda seat: len(ranges[seat]))
    deals, used, weights, scale = np.zeros((1, 0), np.int64), np.zeros(1, np.int64), np.ones(1), 1.0
    for seat in order:
        if len(used) * len(ranges[seat]) > _PAIRINGS:
            return None
        hands = ranges[seat].without(gone)
        fits = used[:, None] & hands.combos == 0
        if np.count_nonzero(fits) > most:
            return None
        deal, combo = fits.nonzero()
        if not len(deal):
            raise InputError(f"{IMPOSSIBLE}: some card is always needed twice. {WIDEN}")
        deals, used = np.column_stack([deals[deal], hands.combos[combo]]), used[deal] | hands.combos[combo]
        weights = weights[deal] * hands.weights[combo]
        weights, scale = weights / weights.max(), scale * weights.max() * hands.scale
    return ListedDeals(deals[:, np.argsort(order).astype(int)], weights, scale)
