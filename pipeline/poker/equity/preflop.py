"""Two hands' lead, summed over every five-card board, without walking the boards.

1. Count as if there were no flushes: the lead on each multiset of ranks, times the ways to deal that multiset.
2. Correct for flushes. On each crossed class where either hand can make one, add the true lead less the one that was
   counted, times the ways to deal the rest. A deck either holds a suited set, in one way, or lacks it.

Only one suit can have three cards on a board, so the suits' corrections never overlap. The hands compare alike
whatever is left in the deck, so each pass serves two decks. `board_classes` defines the terms.
"""

import numpy as np

from pipeline.native.jit import inlined
from pipeline.native.lanes import (
    BYTE_LANES,
    Vector,
    convert,
    lane_bits,
    lane_sum,
    load,
    maximum,
    reinterpret,
    where,
    zeros,
)
from pipeline.poker.equity.deck_weights import HEAVIEST_BOARD, HEAVIEST_REST, DeckWeights, rest_weight
from pipeline.poker.equity.leads import Pair, both, compare, in_parts, lead
from pipeline.poker.equity.profiles import Profiles
from pipeline.poker.rules.cards import SUITS
from pipeline.poker.tables.board_classes import MULTISET_COLUMNS, RESTS, SET_STARTS, ClassTables
from pipeline.poker.tables.compiled import crossed_column, ranks_in_suit

Decks = tuple[DeckWeights, DeckWeights]

# Narrow lanes are quick, so sums stay narrow for as many steps as cannot overflow, and are then widened.
_INT16_MOST, _INT8_MOST = 2**15 - 1, 2**7 - 1


@inlined
def lead_preflop(tables: ClassTables, profiles: Profiles, pair: Pair, decks: Decks) -> tuple[int, int]:
    """For each of two weighed decks."""
    first, second = _unsuited_lead(profiles, pair, decks)
    for suit in range(SUITS):
        # Written out, so that each section is compiled with its own constants.
        for corrections in (
            _flush_correction(tables, profiles, pair, decks, suit, 0),
            _flush_correction(tables, profiles, pair, decks, suit, 1),
            _flush_correction(tables, profiles, pair, decks, suit, 2),
        ):
            first += corrections[0]
            second += corrections[1]
    return first, second


@inlined
def _unsuited_lead(profiles: Profiles, pair: Pair, decks: Decks) -> tuple[int, int]:
    safe_columns = _INT16_MOST // (HEAVIEST_BOARD * len(profiles.unsuited)) * BYTE_LANES
    first_total = second_total = zeros(BYTE_LANES, np.int32)
    for start in range(0, MULTISET_COLUMNS, safe_columns):
        first = second = zeros(BYTE_LANES, np.int16)
        for column in range(start, min(start + safe_columns, MULTISET_COLUMNS), BYTE_LANES):
            result = convert(lead(pair, profiles.unsuited, column), np.int16)
            first += result * load(decks[0].boards, column, BYTE_LANES)
            second += result * load(decks[1].boards, column, BYTE_LANES)
        first_total += convert(first, np.int32)
        second_total += convert(second, np.int32)
    return lane_sum(first_total), lane_sum(second_total)


@inlined
def _flush_correction(
    tables: ClassTables, profiles: Profiles, pair: Pair, decks: Decks, suit: int, section: int
) -> tuple[int, int]:
    """Over the boards with 3 + `section` cards of the suit. A lane is one suited set, and meets each rest in turn."""
    if section < min(profiles.first_section[suit, pair.seats[0]], profiles.first_section[suit, pair.seats[1]]):
        return 0, 0
    largest_change = 2 * len(profiles.unsuited)  # from a loss to a win
    rests, safe_rests = RESTS[section], _INT8_MOST // (HEAVIEST_REST * largest_change)
    first_total = second_total = zeros(BYTE_LANES, np.int16)  # at most 5 vectors x a change of 4 x C(39, 2)
    for sets in range(SET_STARTS[section], SET_STARTS[section + 1], BYTE_LANES):
        in_first, in_second = deck_holds(tables, decks[0], suit, sets), deck_holds(tables, decks[1], suit, sets)
        if not lane_bits(in_first | in_second):
            continue
        flush, other_flush = both(profiles.flush[suit], pair.seats, sets)
        for start in range(0, rests, safe_rests):
            first = second = zeros(BYTE_LANES, np.int8)
            for rest in range(start, min(start + safe_rests, rests)):
                column = crossed_column(section, sets, rest)
                high, other_high = both(profiles.unsuited[0], pair.rows, column)
                true = compare(pair, (maximum(high, flush), maximum(other_high, other_flush)))
                change = in_parts(pair, profiles.unsuited, column, true - compare(pair, (high, other_high)))
                first += _times(change, rest_weight(decks[0], suit, section, rest), largest_change)
                second += _times(change, rest_weight(decks[1], suit, section, rest), largest_change)
            first_total += convert(where(in_first, first, 0), np.int16)
            second_total += convert(where(in_second, second, 0), np.int16)
    return lane_sum(first_total), lane_sum(second_total)


@inlined
def deck_holds(tables: ClassTables, deck: DeckWeights, suit: int, sets: int) -> Vector:
    """For BYTE_LANES suited sets: whether all their cards are still in the deck."""
    return load(tables.set_masks, sets, BYTE_LANES) & ranks_in_suit(deck.gone[0], suit) == 0


@inlined
def _times(change: Vector, weight: int, largest: int) -> Vector:
    """`change * weight`. x86 cannot multiply bytes, but two that are not negative multiply as one 16-bit lane."""
    return reinterpret(reinterpret(change + largest, np.uint16) * weight, np.int8) - largest * weight
