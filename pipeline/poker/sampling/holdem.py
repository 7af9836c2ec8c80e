"""The best five of seven cards, rated without tables, a vector of deals at a time.

Sets of ranks are 13-bit masks, with the deuce in bit 0. A strength is 32 bits that compare as hands do:
the category (3 bits), the ranks that make it (13), then the kickers (16).
"""

from typing import NamedTuple

import numpy as np

from pipeline.native.bits import without_lowest_bit
from pipeline.native.jit import inlined
from pipeline.native.lanes import Vector, convert, lane_bits, maximum, minimum, store, where, zeros
from pipeline.native.processor import REGISTER_LANES, joined_halves, rarely
from pipeline.poker.rules.cards import RANKS
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.rules.ranking import Category
from pipeline.poker.sampling.block import Block
from pipeline.poker.sampling.classes import find_grid_classes
from pipeline.poker.sampling.rank_masks import Deals, Held, deals_from, five_running, nothing_held, with_cards


class HoldemRater(NamedTuple):
    """Categories as the top bits of a strength. High card and one pair share 0: a high card has no making ranks."""

    two_pair: int
    trips: int
    straight: int
    flush: int
    full_house: int
    quads: int
    straight_flush: int
    low_ace: int  # its bit, among the ranks shifted up by one
    grid_side: int


def holdem_rater(game: Game) -> HoldemRater:
    above_pairs = [category for category in Category if game.high.beats(category, Category.PAIR)]
    codes = {category.name.lower(): game.high.categories.index(category) - 1 << RANKS for category in above_pairs}
    return HoldemRater(**codes, low_ace=game.high.ace_low_straight[0], grid_side=game.deck_ranks)


@inlined
def read_board(_rater: HoldemRater, block: Block, first: int) -> tuple[Deals, Held]:
    deals = deals_from(block.cards, first, False)
    return deals, with_cards(nothing_held(), deals, 0, BOARD)


@inlined
def rate_seat(rater: HoldemRater, block: Block, board: tuple[Deals, Held], seat: int) -> None:
    deals, shared = board
    store(block.strengths[0], (seat, deals.first), _strength(rater, with_cards(shared, deals, BOARD + 2 * seat, 2)))


@inlined
def classify(rater: HoldemRater, block: Block, seats: int) -> None:
    find_grid_classes(rater.grid_side, block, seats)


@inlined
def category_of(strength: Vector) -> Vector:
    """Its place among the game's categories."""
    return (strength >> 16 + RANKS) + convert(strength >> 16 != 0, np.uint32)


@inlined
def _strength(rater: HoldemRater, held: Held) -> Vector:
    """The best five of exactly seven cards."""
    made, kickers = _pairs_to_quads(rater, held)
    best = maximum(made, _straight_or_flush(rater, held))
    return joined_halves(best, where(best == made, kickers, 0))


@inlined
def _pairs_to_quads(rater: HoldemRater, held: Held) -> tuple[Vector, Vector]:
    """Each step overrides the weaker categories before it. Adding, unlike `|`, can be done under a mask."""
    ranks, pairs, trips, quads, _, _ = held
    lower_pairs, lower_trips = without_lowest_bit(pairs), without_lowest_bit(trips)
    making = where(without_lowest_bit(lower_pairs) == 0, pairs, lower_pairs)
    making = where(trips == 0, making, where(lower_trips == 0, trips, lower_trips))
    making = where(quads == 0, making, quads)

    is_full_house = (trips != 0) & (lower_pairs != 0) & (quads == 0)
    made = where(lower_pairs == 0, making, making + rater.two_pair)
    made = where(trips == 0, made, making + rater.trips)
    made = where(is_full_house, making + rater.full_house, made)
    made = where(quads == 0, made, making + rater.quads)
    return made, _kickers(where(is_full_house, pairs, ranks) ^ making)


@inlined
def _kickers(spare: Vector) -> Vector:
    """Two of seven cards never play, so the two lowest ranks go, but never the last one.

    Each mask is taken less 1. That keeps their order, and makes an empty one the largest.
    """
    fewer = without_lowest_bit(spare)
    return minimum(minimum(spare - 1, fewer - 1), without_lowest_bit(fewer) - 1)


@inlined
def _straight_or_flush(rater: HoldemRater, held: Held) -> Vector:
    """A flush beats a plain straight, so one test for a straight serves both."""
    is_flush, flush = held.suited_count >= 5, held.suited
    if rarely(lane_bits(held.suited_count > 5) != 0):
        for count in (5, 6):
            flush = where(held.suited_count > count, without_lowest_bit(flush), flush)
    straight = _straight_top(where(is_flush, held.suited, held.once), rater.low_ace)
    straights = straight + where(is_flush, zeros(REGISTER_LANES, np.uint16) + rater.straight_flush, rater.straight)
    return where(straight == 0, where(is_flush, flush + rater.flush, 0), straights)


@inlined
def _straight_top(ranks: Vector, low_ace: int) -> Vector:
    """One bit that rises with the best straight, or 0."""
    runs = five_running(ranks << 1 | ranks >> RANKS - 1 - low_ace & 1 << low_ace)
    return runs & ~(runs >> 1)  # seven cards hold one run at most
