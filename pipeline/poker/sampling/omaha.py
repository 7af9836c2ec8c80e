"""Hands of which exactly two cards play, rated without tables, a vector of deals at a time.

Sets of ranks have the ace in bit 0 and the deuce in bit 12, as a mask's lowest bit is the one that is cheap to find.

All hands of a deal share the board, so two ranks order them within a category: the *lead*, which is the best rank of
what makes the category, and the hand's *second* card. A strength has 16 bits for each, made by `_graded`.
"""

from typing import NamedTuple

import numpy as np

from pipeline.native.bits import without_lowest_bit
from pipeline.native.jit import inlined
from pipeline.native.lanes import Vector, convert, maximum, store, where
from pipeline.native.processor import joined_halves, reversed_bits
from pipeline.poker.rules.cards import RANKS
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.sampling.block import Block
from pipeline.poker.sampling.classes import Classifier, classifier, find_classes
from pipeline.poker.sampling.rank_masks import (
    Deals,
    Held,
    deals_from,
    five_running,
    nothing_held,
    with_bits,
    with_cards,
)

# What a hand adds to the board. On a paired board, a _PAIR is two pair, and _KICKERS on three of a kind are trips.
_KICKERS, _PAIR, _TWO_PAIR, _TRIPS, _STRAIGHT, _FLUSH, _FULL_HOUSE, _QUADS, _STRAIGHT_FLUSH = range(1, 10)
_STRAIGHTS = (1 << 10) - 1  # a straight has the bit of its top rank, from the ace down to the five


class OmahaRater(NamedTuple):
    hole_cards: tuple[int, ...]  # only its length matters: that is known when compiling, so loops unroll
    classifier: Classifier


class _Board(NamedTuple):
    deals: Deals
    held: Held
    pairing: Vector  # the ranks with which a hole card makes a pair that counts
    tripling: Vector  # likewise, three of a kind
    above_pair: Vector  # the ranks above its best pair, or all if it has none
    straights: Vector  # those of which it has three ranks or more
    straight_flushes: Vector  # those of which it has just three cards


def omaha_rater(game: Game) -> OmahaRater:
    return OmahaRater(tuple(range(game.hole_cards)), classifier(game.hole_cards))


@inlined
def read_board(_rater: OmahaRater, block: Block, first: int) -> _Board:
    deals = deals_from(block.cards, first, True)
    held = with_cards(nothing_held(), deals, 0, BOARD)
    suited = _in_each_straight(held.suited)
    return _Board(
        deals,
        held,
        where(held.thrice == 0, held.once, 0),
        held.twice & _above(held.thrice),
        _above(held.twice),
        _in_each_straight(held.once).thrice & _STRAIGHTS,
        suited.thrice & ~suited.four_times & _STRAIGHTS,
    )


@inlined
def rate_seat(rater: OmahaRater, block: Block, board: _Board, seat: int) -> None:
    size, at = len(rater.hole_cards), (seat, board.deals.first)
    hand = with_cards(nothing_held(), board.deals, BOARD + size * seat, size)
    store(block.strengths[0], at, _high(hand, board))
    if len(block.strengths) > 1:
        store(block.strengths[-1], at, _low(hand.once, board.held.once))


@inlined
def classify(rater: OmahaRater, block: Block, seats: int) -> None:
    find_classes(rater.classifier, len(rater.hole_cards), block, seats)


@inlined
def _high(hand: Held, board: _Board) -> Vector:
    """No two seats can share the lead of a flush, quads or a straight flush, and a straight has no second card."""
    shared = board.held
    straights = five_running(_with_low_ace(hand.once | shared.once)) & _two_in_each_straight(hand.once)
    is_flush = (without_lowest_bit(hand.suited) != 0) & (shared.suited_count >= 3)
    straight_flushes = five_running(_with_low_ace(hand.suited | shared.suited)) & board.straight_flushes

    by_ranks, second = _pairs_to_full_house(hand, board)
    best = maximum(by_ranks, _graded(_STRAIGHT, straights & board.straights))
    best = maximum(best, _graded(_FLUSH, where(is_flush, hand.suited, 0)))
    best = maximum(best, _graded(_QUADS, hand.twice & shared.twice | hand.once & shared.thrice))
    best = maximum(best, _graded(_STRAIGHT_FLUSH, straight_flushes))
    return joined_halves(best, where(best == by_ranks, second, 0))


@inlined
def _pairs_to_full_house(hand: Held, board: _Board) -> tuple[Vector, Vector]:
    """The graded lead and second card, with straights, flushes and quads ignored."""
    shared, pocket_pairs = board.held, hand.twice
    pairs, trips, sets = hand.once & board.pairing, hand.once & board.tripling, pocket_pairs & shared.once
    pairs_twice, is_paired = without_lowest_bit(pairs) != 0, shared.twice != 0
    full_houses = where(is_paired, sets, 0) | where(pairs_twice, trips, 0) | where(pocket_pairs != 0, shared.thrice, 0)

    best = maximum(_graded(_KICKERS, hand.once), _graded(_PAIR, pairs | pocket_pairs))
    best = maximum(best, _graded(_TWO_PAIR, where(pairs_twice & ~is_paired, pairs, 0)))
    best = maximum(best, _graded(_TRIPS, trips | sets))
    best = maximum(best, _graded(_FULL_HOUSE, full_houses))

    # A second pair counts if it beats the board's own or fills a house. A pocket pair that leads leaves no card.
    lead = _best_rank(best)
    second_pairs = where(lead & shared.twice == 0, pairs & board.above_pair, pairs)
    second_pairs |= where(shared.thrice != 0, pocket_pairs, 0)
    second = maximum(_graded(_KICKERS, hand.once & ~lead), _graded(_PAIR, second_pairs & ~lead))
    return best, where(lead & pocket_pairs == 0, second, 0)


@inlined
def _low(hand: Vector, board: Vector) -> Vector:
    """The five lowest ranks, with at most two that only the hand has, and three that only the board has. Or 0."""
    hand, board = _low_ranks(hand), _low_ranks(board)
    usable = (hand | board) ^ _without_lowest(hand & ~board, 2) ^ _without_lowest(board & ~hand, 3)
    from_fifth = _without_lowest(usable, 4)
    return where(from_fifth != 0, ~(usable ^ without_lowest_bit(from_fifth)), 0)


@inlined
def _low_ranks(ranks: Vector) -> Vector:
    """As a byte, from the ace in bit 0 to the eight in bit 7."""
    return reversed_bits(convert(ranks >> 6, np.uint8)) | convert(ranks & 1, np.uint8)


@inlined
def _without_lowest(bits: Vector, count: int) -> Vector:
    for _ in range(count):
        bits = without_lowest_bit(bits)
    return bits


@inlined
def _graded(category: int, ranks: Vector) -> Vector:
    """0 for no ranks. Else 4 bits of category, and below them all bits from that of the best rank up."""
    return (ranks | 0 - ranks) & (category << 12 | 0xFFF)


@inlined
def _best_rank(graded: Vector) -> Vector:
    return 0 - (graded | 0xF000)


@inlined
def _above(ranks: Vector) -> Vector:
    return ~ranks & ranks - 1


@inlined
def _with_low_ace(ranks: Vector) -> Vector:
    """The ace comes again after the deuce. So do the king and queen, which no straight reaches."""
    return ranks | ranks << RANKS


@inlined
def _in_each_straight(ranks: Vector) -> Held:
    """The straights that have at least one of the ranks, two of them, and so on."""
    held = nothing_held()
    for step in range(5):
        held = with_bits(held, _with_low_ace(ranks) >> step)
    return held


@inlined
def _two_in_each_straight(ranks: Vector) -> Vector:
    ranks = _with_low_ace(ranks)
    either, both = ranks | ranks >> 1, ranks & ranks >> 1
    return both | both >> 2 | either & either >> 2 | (either | either >> 2) & ranks >> 4
