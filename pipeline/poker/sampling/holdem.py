"""The best five of seven cards, rated without tables, a vector of deals at a time.

Sets of ranks are 13-bit masks, with the deuce in bit 0. A strength is 32 bits that compare as hands do:
the category (3 bits), the ranks that make it (13), then the kickers (16).
"""

from typing import NamedTuple

from pipeline.native.bits import without_lowest_bit
from pipeline.native.jit import inlined, kernel
from pipeline.native.lanes import Vector, store, where
from pipeline.native.processor import REGISTER_LANES, joined_halves
from pipeline.poker.rules.cards import ALL_RANKS, RANKS
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.rules.ranking import Category
from pipeline.poker.sampling.block import Block
from pipeline.poker.sampling.classes import find_grid_classes
from pipeline.poker.sampling.dealing import BLOCK
from pipeline.poker.sampling.rank_masks import Held, deals_from, five_running, nothing_held, with_cards


class HoldemRater(NamedTuple):
    """Categories as the top bits of a strength. High card and one pair share 0: a high card has no making ranks."""

    two_pair: int
    trips: int
    straight: int
    flush: int
    full_house: int
    quads: int
    straight_flush: int
    straight_beaters: int  # the ranks whose trips beat a straight: all or none
    low_ace_bit: int  # among the ranks shifted up by one
    grid_side: int


def holdem_rater(game: Game) -> HoldemRater:
    above_pairs = [category for category in Category if game.high.beats(category, Category.PAIR)]
    codes = {category.name.lower(): game.high.categories.index(category) - 1 << RANKS for category in above_pairs}
    beaters = ALL_RANKS if game.high.beats(Category.TRIPS, Category.STRAIGHT) else 0
    return HoldemRater(
        **codes, straight_beaters=beaters, low_ace_bit=1 << game.high.ace_low_straight[0], grid_side=game.deck_ranks
    )


@kernel
def rate_holdem(rater: HoldemRater, block: Block) -> None:
    for first in range(0, BLOCK, REGISTER_LANES):
        deals = deals_from(block.cards, first, False)
        board = with_cards(nothing_held(), deals, 0, BOARD)
        for seat in range(len(block.classes)):
            store(block.strengths[0], (seat, first), _strength(rater, with_cards(board, deals, BOARD + 2 * seat, 2)))
    find_grid_classes(rater.grid_side, block)


@inlined
def _strength(rater: HoldemRater, held: Held) -> Vector:
    """The best five of exactly seven cards. Each step overrides the weaker categories before it."""
    ranks, pairs, trips, quads, suited, suited_count = held

    lower_pairs = without_lowest_bit(pairs)
    three_pairs = without_lowest_bit(lower_pairs) != 0
    made = where(three_pairs, lower_pairs, pairs)
    # Two of seven cards never play. A third pair is those two cards, or one of them and the kicker.
    kickers = without_lowest_bit(ranks ^ made)
    kickers = where(three_pairs, kickers, without_lowest_bit(kickers))
    made = where(lower_pairs != 0, rater.two_pair | made, made)
    made = where(trips != 0, rater.trips | trips, made)

    # Seven cards cannot hold a flush as well as a full house or quads, so one straight test serves both.
    flush = suited_count >= 5
    unsuited = where(trips & rater.straight_beaters != 0, 0, ranks)
    straight = _straight_top(where(flush, suited, unsuited), rater.low_ace_bit)
    suited = where(suited_count > 5, without_lowest_bit(suited), suited)
    suited = where(suited_count > 6, without_lowest_bit(suited), suited)
    made = where(flush, rater.flush | suited, made)
    made = where(straight != 0, where(flush, rater.straight_flush | straight, rater.straight | straight), made)
    kickers = where(flush | (straight != 0), 0, kickers)

    top_trips = _without_lowest_of_several(trips)
    full_house, four_of_a_kind = (trips != 0) & (lower_pairs != 0), quads != 0
    made = where(full_house, rater.full_house | top_trips, made)
    made = where(four_of_a_kind, rater.quads | quads, made)
    spare = where(four_of_a_kind, _without_lowest_of_several(ranks ^ quads), pairs ^ top_trips)
    kickers = where(full_house | four_of_a_kind, _without_lowest_of_several(spare), kickers)

    return joined_halves(made, kickers)


@inlined
def _straight_top(ranks: Vector, low_ace_bit: int) -> Vector:
    """One bit that rises with the best straight, or 0."""
    runs = five_running(ranks << 1 | (ranks >> RANKS - 1) * low_ace_bit)
    return runs & ~(runs >> 1)  # seven cards hold one run at most


@inlined
def _without_lowest_of_several(ranks: Vector) -> Vector:
    higher = without_lowest_bit(ranks)
    return where(higher != 0, higher, ranks)
