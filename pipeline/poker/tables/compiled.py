"""The index arithmetic of the rules and the tables, compiled for kernels. Each formula is written once, elsewhere."""

import numpy as np

from pipeline.native.jit import inlined
from pipeline.native.lanes import Vector
from pipeline.poker.rules import card_sets
from pipeline.poker.tables import board_classes, hand_classes, multisets
from pipeline.poker.tables.strengths import OFF_SUIT

card_bit = inlined(card_sets.card_bit)
ranks_in_suit = inlined(card_sets.ranks_in_suit)
whole_rank = inlined(card_sets.whole_rank)
whole_suit = inlined(card_sets.whole_suit)
place_value = inlined(multisets.place_value)
crossed_column = inlined(board_classes.crossed_column)
grid_class = inlined(hand_classes.grid_class)


@inlined
def pair_row(low: Vector, high: Vector) -> Vector:
    """The row of a strength table for two rising ranks, as vectors or as plain integers."""
    return low + place_value(high, 1)


@inlined
def unsuited_row(card: int, other: int) -> int:
    return pair_row(np.int64(min(card, other) >> 2), np.int64(max(card, other) >> 2))


@inlined
def flush_row(card: int, other: int, suit: int) -> int:
    ranks = _suited_rank(card, suit), _suited_rank(other, suit)
    return pair_row(min(ranks), max(ranks))


@inlined
def _suited_rank(card: int, suit: int) -> np.int64:
    return np.int64(card >> 2) if card & 3 == suit else np.int64(OFF_SUIT)
