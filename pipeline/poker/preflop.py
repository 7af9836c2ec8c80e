"""Two hands compared on every five-card board, without walking the boards.

First count as if there were no flushes: each multiset of ranks, weighted by the ways the deck can deal it.
Then, where either hand can make a flush, take that outcome back and add the true one. Only one suit can
have three cards on a board, so the suits' corrections never overlap. Each pass serves two decks.

Sets of cards are those of `card_sets`.
"""

from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.board_classes import CROSSED_STARTS, MULTISET_COLUMNS, RESTS, SET_STARTS, ClassTables
from pipeline.poker.games import BOARD
from pipeline.poker.jit import inlined, kernel
from pipeline.poker.lanes import (
    LANES,
    aligned_zeros,
    convert,
    lane_bits,
    lane_sum,
    load,
    maximum,
    store,
    where,
)
from pipeline.poker.multisets import RANKS, multiset_count
from pipeline.poker.profiles import Profiles, outcome

_CHOOSE = np.array([[comb(live, drawn) for drawn in range(BOARD + 1)] for live in range(5)], np.int16)
_MULTISETS_BELOW = np.array([[multiset_count(size, rank) for rank in range(RANKS)] for size in range(BOARD)])
_ONE_OF_EACH_SUIT = sum(1 << RANKS * suit for suit in range(4))
_SAFE_COLUMNS = 31 * LANES  # a weight is at most 4^5, so a 16-bit lane can add up 31 of them


class Deck(NamedTuple):
    gone: NDArray[np.int64]  # [1]: the cards that the weights were last made without
    live: NDArray[np.int64]  # [rank]: cards left
    weights: NDArray[np.int16]  # [size, multiset]: the ways to draw it
    rest_weights: NDArray[np.int16]  # [suit, section, rest]: the ways to draw it from the other suits


def empty_deck() -> Deck:
    return Deck(
        np.full(1, -1, np.int64),
        np.zeros(RANKS, np.int64),
        aligned_zeros((BOARD + 1, MULTISET_COLUMNS + LANES), np.int16),
        np.zeros((4, len(RESTS), RESTS[0]), np.int16),
    )


@kernel
def weigh(deck: Deck, gone: int) -> None:
    if deck.gone[0] == gone:
        return
    deck.gone[0] = gone
    for rank in range(RANKS):
        # The multiplication adds up one bit of each suit.
        deck.live[rank] = ((~gone >> rank & _ONE_OF_EACH_SUIT) * _ONE_OF_EACH_SUIT >> 3 * RANKS) & 7
    _weigh_multisets(deck)
    for suit in range(4):
        singles = deck.rest_weights[suit, 1]
        for rank in range(RANKS):
            singles[rank] = deck.live[rank] - (~gone >> RANKS * suit + rank & 1)
        rest = 0
        for high in range(RANKS):
            for low in range(high):
                deck.rest_weights[suit, 0, rest + low] = singles[low] * singles[high]
            deck.rest_weights[suit, 0, rest + high] = _CHOOSE[singles[high], 2]
            rest += high + 1
        deck.rest_weights[suit, 2, 0] = 1


@inlined
def _weigh_multisets(deck: Deck) -> None:
    """Multisets with some copies of a top rank are a run: the smaller ones below that rank, scaled.

    A run is written in whole vectors, and the next run overwrites the excess.
    """
    deck.weights[0, 0] = 1
    for size in range(1, BOARD + 1):
        start = 0
        for top in range(RANKS):
            for copies in range(1, size + 1):
                ways, length = _CHOOSE[deck.live[top], copies], _MULTISETS_BELOW[size - copies, top]
                for offset in range(0, length, LANES):
                    smaller = load(deck.weights, (size - copies, offset), LANES)
                    store(deck.weights, (size, start + offset), smaller * ways)
                start += length


@inlined
def net_wins_preflop(
    tables: ClassTables, profiles: Profiles, seats: tuple[int, int], decks: tuple[Deck, Deck]
) -> tuple[int, int]:
    """For each of two weighed decks: the boards that the first seat wins, less those that it loses."""
    first, second = _blind_net_wins(profiles, seats, decks)
    for suit in range(4):
        least_suited = min(profiles.least_suited[seats[0], suit], profiles.least_suited[seats[1], suit])
        for section in range(least_suited - 3, len(RESTS)):
            corrections = _flush_correction(tables, profiles, seats, decks, suit, section)
            first += corrections[0]
            second += corrections[1]
    return first, second


@inlined
def _blind_net_wins(profiles: Profiles, seats: tuple[int, int], decks: tuple[Deck, Deck]) -> tuple[int, int]:
    rows = profiles.blind_rows[seats[0]], profiles.blind_rows[seats[1]]
    first_total = second_total = convert(0, np.int32)
    for start in range(0, MULTISET_COLUMNS, _SAFE_COLUMNS):
        first = second = convert(0, np.int16)
        for column in range(start, min(start + _SAFE_COLUMNS, MULTISET_COLUMNS), LANES):
            result = outcome(
                profiles, load(profiles.blind, (rows[0], column), LANES), load(profiles.blind, (rows[1], column), LANES)
            )
            first += result * load(decks[0].weights, (BOARD, column), LANES)
            second += result * load(decks[1].weights, (BOARD, column), LANES)
        first_total += convert(first, np.int32)
        second_total += convert(second, np.int32)
    return lane_sum(first_total), lane_sum(second_total)


@inlined
def _flush_correction(
    tables: ClassTables, profiles: Profiles, seats: tuple[int, int], decks: tuple[Deck, Deck], suit: int, section: int
) -> tuple[int, int]:
    """Over the boards with 3 + `section` cards of the suit. A lane adds up to 9 x 2 x C(39, 2) at most."""
    rows = profiles.blind_rows[seats[0]], profiles.blind_rows[seats[1]]
    first_total = second_total = convert(0, np.int16)
    rests = RESTS[section]
    for sets in range(SET_STARTS[section], SET_STARTS[section + 1], LANES):
        ranks = load(tables.set_masks, sets, LANES)
        in_first, in_second = (
            ranks & decks[0].gone[0] >> RANKS * suit == 0,
            ranks & decks[1].gone[0] >> RANKS * suit == 0,
        )
        if not lane_bits(in_first | in_second):
            continue
        column = CROSSED_STARTS[section] + (sets - SET_STARTS[section]) * rests
        flush = load(profiles.flush, (4 * seats[0] + suit, sets), LANES)
        other_flush = load(profiles.flush, (4 * seats[1] + suit, sets), LANES)
        first = second = convert(0, np.int16)
        for rest in range(rests):
            blind = load(profiles.blind, (rows[0], column), LANES)
            other_blind = load(profiles.blind, (rows[1], column), LANES)
            change = outcome(profiles, maximum(blind, flush), maximum(other_blind, other_flush)) - outcome(
                profiles, blind, other_blind
            )
            first += change * decks[0].rest_weights[suit, section, np.uint64(rest)]
            second += change * decks[1].rest_weights[suit, section, np.uint64(rest)]
            column += LANES
        first_total += where(in_first, first, 0)
        second_total += where(in_second, second, 0)
    return lane_sum(first_total), lane_sum(second_total)
