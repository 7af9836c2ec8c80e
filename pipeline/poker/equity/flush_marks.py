"""The correction for flushes, for any number of hands and decks, on bits.

A crossed class is *overtaken* where some flush beats every unsuited hand. Only there does the outcome change, and
the flushes alone then decide the high. So on those classes each seat's unsuited outcome is taken back, and its outcome
among the flushes is added.

A *term* is one seat's one outcome, with *marks* on the classes where it occurs. Marks are bits: a word holds 64 suited
sets with one rest. The boards behind a word are its marked sets that a deck holds, times the ways to deal that rest.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.bits import bit_count
from pipeline.native.jit import inlined, kernel
from pipeline.native.lanes import BYTE_LANES, lane_bits, load, store
from pipeline.poker.equity.deck_weights import DeckWeights, rest_weight
from pipeline.poker.equity.preflop import deck_holds
from pipeline.poker.equity.profiles import Profiles
from pipeline.poker.equity.settled import Settled, list_outcomes, settle_highs, settle_lows
from pipeline.poker.rules.cards import SUITS
from pipeline.poker.tables.board_classes import (
    ALL_COLUMNS,
    CROSSED_STARTS,
    RESTS,
    SECTIONS,
    SET_COLUMNS,
    SET_STARTS,
    ClassTables,
)
from pipeline.poker.tables.compiled import crossed_column

_WORD = BYTE_LANES  # columns
_WORDS = ALL_COLUMNS // _WORD
_UNSUITED = SUITS  # in place of a term's suit: it is taken back in each


class Terms(NamedTuple):
    """Of one spot."""

    used: NDArray[np.int64]  # [1]
    labels: NDArray[np.int64]  # [term]: its seat, outcome, suit and first marked word
    marks: NDArray[np.int64]  # [term, word]
    overtaken: NDArray[np.int64]  # [suit, word]
    first_section: NDArray[np.int64]  # [suit]: the first in which any seat has a flush; at _UNSUITED, in any suit
    held: NDArray[np.int64]  # scratch, [word]: the classes that one suit overtakes, and whose sets one deck holds
    ways: NDArray[np.uint32]  # scratch, [word]: that deck's ways to deal the rest


def empty_terms(seats: int, outcomes: int) -> Terms:
    most = seats * outcomes * (SUITS + 1)
    return Terms(
        np.zeros(1, np.int64),
        np.zeros((most, 4), np.int64),
        np.zeros((most, _WORDS), np.int64),
        np.zeros((SUITS, _WORDS), np.int64),
        np.zeros(SUITS + 1, np.int64),
        np.zeros(_WORDS, np.int64),
        np.zeros(_WORDS, np.uint32),
    )


@inlined
def begin_terms(profiles: Profiles, terms: Terms) -> int:
    """Returns the first crossed column that matters."""
    terms.used[0], terms.first_section[_UNSUITED] = 0, SECTIONS
    for suit in range(SUITS):
        section = SECTIONS
        for of_seat in profiles.first_section[suit]:
            section = min(section, of_seat)
        terms.first_section[suit] = section
        terms.first_section[_UNSUITED] = min(section, terms.first_section[_UNSUITED])
    return CROSSED_STARTS[terms.first_section[_UNSUITED]]


@inlined
def find_terms(profiles: Profiles, unsuited: Settled, flushes: Settled, terms: Terms) -> None:
    """`unsuited` is settled and listed, and `flushes` is scratch."""
    _mark_listed(unsuited, _UNSUITED, False, terms)
    has_low = len(profiles.unsuited) > 1
    for suit in range(SUITS):
        section = terms.first_section[suit]
        span = SET_STARTS[section], SET_COLUMNS
        settle_highs(profiles.flush[suit], flushes.every_seat, span, flushes)
        _find_overtaken(unsuited, flushes, section, terms.overtaken[suit])
        if has_low:  # it depends on the rest too
            span = CROSSED_STARTS[section], ALL_COLUMNS
            _cross_with_rests(flushes.outcomes, section)
            settle_lows(profiles.unsuited[-1], profiles.rows, span, flushes)
        list_outcomes(span, flushes)
        _mark_listed(flushes, suit, not has_low, terms)


@inlined
def _find_overtaken(unsuited: Settled, flushes: Settled, first_section: int, overtaken: NDArray[np.int64]) -> None:
    for section in range(first_section, SECTIONS):
        for sets in range(SET_STARTS[section], SET_STARTS[section + 1], _WORD):
            best_flush, first = load(flushes.best_high, sets, _WORD), _first_word(section, sets)
            for word in range(first, first + np.uint64(RESTS[section])):
                overtaken[word] = lane_bits(best_flush > load(unsuited.best_high, word * _WORD, _WORD))


@inlined
def _cross_with_rests(outcomes: NDArray[np.uint8], first_section: int) -> None:
    """Copy each suited set's outcomes to its crossed columns, which lie beyond all columns of sets."""
    for seat in range(len(outcomes)):
        for section in range(first_section, SECTIONS):
            for sets in range(SET_STARTS[section], SET_STARTS[section + 1], _WORD):
                for rest in range(RESTS[section]):
                    store(outcomes, (seat, crossed_column(section, sets, rest)), load(outcomes, (seat, sets), _WORD))


@inlined
def _mark_listed(settled: Settled, suit: int, is_by_set: bool, terms: Terms) -> None:
    """Make a term of each listed outcome. The settled columns are suited sets, or else crossed classes."""
    for seat in range(len(settled.listed)):
        for outcome in settled.listed[seat]:
            if not outcome:
                break
            term, section = terms.used[0], terms.first_section[suit]
            if is_by_set:
                first_word = _mark_by_set(settled.outcomes[seat], outcome, section, terms.marks[term])
            else:
                first_word = _mark_crossed(settled.outcomes[seat], outcome, section, terms.marks[term])
            terms.labels[term, 0], terms.labels[term, 1] = seat, outcome
            terms.labels[term, 2], terms.labels[term, 3] = suit, first_word
            terms.used[0] += 1


@kernel
def _mark_crossed(outcomes: NDArray[np.uint8], outcome: int, first_section: int, marks: NDArray[np.int64]) -> int:
    """Returns the first word that matters, as does `_mark_by_set`."""
    first_word = CROSSED_STARTS[first_section] // _WORD
    for word in range(np.uint64(first_word), np.uint64(_WORDS)):
        marks[word] = lane_bits(load(outcomes, word * _WORD, _WORD) == outcome)
    return first_word


@kernel
def _mark_by_set(outcomes: NDArray[np.uint8], outcome: int, first_section: int, marks: NDArray[np.int64]) -> int:
    first_word = _WORDS
    for section in range(SECTIONS):
        for sets in range(max(SET_STARTS[section], SET_STARTS[first_section]), SET_STARTS[section + 1], _WORD):
            bits, first = lane_bits(load(outcomes, sets, _WORD) == outcome), _first_word(section, sets)
            first_word = min(first_word, crossed_column(section, sets, 0) // _WORD if bits else _WORDS)
            for rest in range(RESTS[section]):
                marks[first + np.uint64(rest)] = bits
    return first_word


@inlined
def _first_word(section: int, sets: int) -> np.uint64:
    """Of a vector of suited sets. Unsigned, as a signed index is first checked for counting from the end."""
    return np.uint64(crossed_column(section, sets, 0) // _WORD)


@kernel
def add_terms(tables: ClassTables, deck: DeckWeights, terms: Terms, counts: NDArray[np.int64]) -> None:
    """Correct one weighed deck's counts[seat, outcome]."""
    for suit in range(SUITS):
        # Written out, so that each section is compiled with its own constants.
        _weigh_words(tables, deck, suit, 0, terms)
        _weigh_words(tables, deck, suit, 1, terms)
        _weigh_words(tables, deck, suit, 2, terms)
        first_word = CROSSED_STARTS[terms.first_section[suit]] // _WORD
        for term in range(terms.used[0]):
            seat, outcome, of_suit = terms.labels[term, 0], terms.labels[term, 1], terms.labels[term, 2]
            if of_suit in (suit, _UNSUITED):
                boards = np.uint64(0)
                for word in range(np.uint64(max(first_word, terms.labels[term, 3])), np.uint64(_WORDS)):
                    boards += np.uint64(bit_count(terms.marks[term, word] & terms.held[word])) * terms.ways[word]
                counts[seat, outcome] += np.int64(boards) * (1 if of_suit == suit else -1)


@inlined
def _weigh_words(tables: ClassTables, deck: DeckWeights, suit: int, section: int, terms: Terms) -> None:
    if section < terms.first_section[suit]:
        return
    for sets in range(SET_STARTS[section], SET_STARTS[section + 1], _WORD):
        held = lane_bits(deck_holds(tables, deck, suit, sets))
        for rest in range(RESTS[section]):
            word = _first_word(section, sets) + np.uint64(rest)
            terms.held[word] = terms.overtaken[suit, word] & held
            terms.ways[word] = rest_weight(deck, suit, section, rest)
