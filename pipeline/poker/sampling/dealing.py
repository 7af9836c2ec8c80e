"""Uniform random deals, a block at a time, with no deck to shuffle.

A block's cards are uint8[position, deal]: the five board cards, then each seat's hole cards. A card is first drawn as
a *place*: how many of the cards still in the deck lie below it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import inlined, kernel
from pipeline.native.lanes import (
    LANES,
    Vector,
    aligned_zeros,
    convert,
    lane_bits,
    load,
    reinterpret,
    store,
    where,
    zeros,
)
from pipeline.native.processor import REGISTER_LANES, high_product, plus_one_if, rarely
from pipeline.poker.rules.cards import CARDS
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.sampling.random_bits import Words, load_words, next_bits, random_state, store_words

BLOCK = 256  # deals; a block's working arrays stay in the first-level cache

_DECODED_LANES = 8 * REGISTER_LANES  # bytes in four registers


def deal(seed: np.random.SeedSequence, cards_dealt: int, deals: int, deck_size: int = CARDS) -> NDArray[np.uint8]:
    """uint8[deal, position]: the first deals of a seed's stream."""
    state, block = random_state(seed), aligned_zeros((cards_dealt, BLOCK), np.uint8)
    cards = np.empty((deals, cards_dealt), np.uint8)
    for first in range(0, deals, BLOCK):
        deal_block(state, block, deck_size)
        cards[first : first + BLOCK] = block.T[: deals - first]
    return cards


def deal_tables(
    seed: np.random.SeedSequence, game: Game, players: int, deals: int
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """hands[deal, seat, card] and boards[deal, card]."""
    cards = deal(seed, game.cards_dealt(players), deals, game.deck_size)
    return cards[:, BOARD:].reshape(deals, players, game.hole_cards), cards[:, :BOARD]


@kernel
def deal_block(state: NDArray[np.uint64], cards: NDArray[np.uint8], deck_size: int) -> None:
    """From a deck of the highest `deck_size` cards."""
    draw_places(state, cards, deck_size)
    places_to_cards(cards, 1)
    for position in range(len(cards) if deck_size < CARDS else 0):
        store(cards, (position, 0), load(cards, (position, 0), BLOCK) + (CARDS - deck_size))


@inlined
def draw_places(state: NDArray[np.uint64], places: NDArray[np.uint8], deck_size: int) -> None:
    words = load_words(state)
    for position in range(len(places)):
        words = draw_below(words, deck_size - position, places[position])
    store_words(state, words)


@inlined
def draw_below(words: Words, count: int, numbers: NDArray[Any]) -> Words:
    """Fill a block's row, by multiply-shift of 16 bits. Redrawing the few values that would bias it makes it exact."""
    counts, biased_below = zeros(LANES, np.uint16) + count, np.int64(np.uint32(1 << 16) % np.uint32(count))
    for first in range(0, BLOCK, LANES):
        fresh, words = next_bits(words)
        bits = reinterpret(fresh, np.uint16)
        while rarely(lane_bits(bits * counts < biased_below) != 0):  # Lemire's method
            fresh, words = next_bits(words)
            bits = where(bits * counts < biased_below, reinterpret(fresh, np.uint16), bits)
        store(numbers, first, high_product(bits, counts))
    return words


@inlined
def places_to_cards(cards: NDArray[np.uint8], first_position: int) -> None:
    """Decode a Lehmer code: step each place over the places drawn before it, latest first. Earlier rows stay.

    Two positions go together, so that neither waits for its own last step.
    """
    for first in range(0, BLOCK, _DECODED_LANES):
        for position in range(len(cards) - 1, max(first_position, 1) - 1, -2):
            before = _places(cards, position - 1, first)
            one, other = stepped(_places(cards, position, first) + 1, before), before + 1
            for earlier in range(position - 2, -1, -1):
                taken = _places(cards, earlier, first)
                one, other = stepped(one, taken), stepped(other, taken)
            store(cards, (position, first), one - 1)
            if position > first_position:
                store(cards, (position - 1, first), other - 1)


@inlined
def _places(cards: NDArray[np.uint8], position: int, first: int) -> Vector:
    return convert(load(cards, (position, first), _DECODED_LANES), np.int8)


@inlined
def stepped(next_place: Vector, taken: Vector) -> Vector:
    """A place is held plus 1, as AVX2 has just one comparison of bytes: signed, and strictly greater."""
    return plus_one_if(next_place > taken, next_place)
