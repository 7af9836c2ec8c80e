"""Some cards of a vector of deals, as sets of ranks: 13-bit masks in lanes of 16 bits."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import inlined
from pipeline.native.lanes import Vector, convert, load, where, zeros
from pipeline.native.processor import REGISTER_LANES, high_product, plus_one_if, single_bit
from pipeline.poker.rules.cards import RANKS
from pipeline.poker.rules.game import BOARD


class Held(NamedTuple):
    """The ranks that are held at least once, twice and so on, and those that are held in the flush suit."""

    once: Vector
    twice: Vector
    thrice: Vector
    four_times: Vector
    suited: Vector
    suited_count: Vector


class Deals(NamedTuple):
    """Where REGISTER_LANES deals lie in a block, and how to read them."""

    cards: NDArray[np.uint8]
    first: int
    flush_suit: Vector
    is_ace_first: bool  # bit 0 is the ace's if so, and else the deuce's


@inlined
def deals_from(cards: NDArray[np.uint8], first: int, is_ace_first: bool) -> Deals:
    """Only a suit with three cards on the board can make a flush, and it holds the majority of each of its two bits.

    Where no suit has three, the vote gives some suit with fewer, which makes no flush either.
    """
    bits = nothing_held()
    for position in range(BOARD):
        bits = with_bits(bits, convert(load(cards, (position, first), REGISTER_LANES), np.uint16))
    return Deals(cards, first, bits.thrice & 3, is_ace_first)


@inlined
def nothing_held() -> Held:
    none = zeros(REGISTER_LANES, np.uint16)
    return Held(none, none, none, none, none, zeros(REGISTER_LANES, np.int16))


@inlined
def with_cards(held: Held, deals: Deals, start: int, count: int) -> Held:
    """Add the cards of `count` positions."""
    quarter = zeros(REGISTER_LANES, np.uint16) + (1 << 14)
    for offset in range(count):
        card = convert(load(deals.cards, (start + offset, deals.first), REGISTER_LANES), np.uint16)
        number = high_product(card, quarter)  # LLVM would work out `card >> 2` in bytes, which takes longer
        rank = single_bit(RANKS - 1 - number if deals.is_ace_first else number)
        is_suited = card & 3 == deals.flush_suit
        once, twice, thrice, four_times, suited, suited_count = with_bits(held, rank)
        suited = where(is_suited, suited + rank, suited)
        held = Held(once, twice, thrice, four_times, suited, plus_one_if(is_suited, suited_count))
    return held


@inlined
def with_bits(held: Held, bits: Vector) -> Held:
    """Count each of the bits once more."""
    once, twice, thrice, four_times, suited, suited_count = held
    return Held(
        once | bits, twice | once & bits, thrice | twice & bits, four_times | thrice & bits, suited, suited_count
    )


@inlined
def five_running(ranks: Vector) -> Vector:
    """The lowest bit of every five in a row."""
    two_running = ranks & ranks >> 1
    return two_running & two_running >> 2 & ranks >> 4
