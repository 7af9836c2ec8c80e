"""Uniform random deals, a block at a time, with no deck to shuffle.

A block's cards are uint8[position, deal]: the five board cards, then each seat's hole cards. A card is first drawn as
a *place*: how many of the cards still in the deck lie below it.
"""

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import inlined, kernel
from pipeline.native.lanes import LANES, aligned_zeros, convert, lane_minimum, load, reinterpret, store, where, zeros
from pipeline.native.processor import high_product, rarely
from pipeline.poker.rules.cards import CARDS
from pipeline.poker.rules.game import BOARD, Game
from pipeline.poker.sampling.random_bits import load_words, next_bits, random_state, store_words

BLOCK = 256  # deals; a block's working arrays stay in the first-level cache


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
    places_to_cards(cards)
    for position in range(len(cards) if deck_size < CARDS else 0):
        store(cards, (position, 0), load(cards, (position, 0), BLOCK) + (CARDS - deck_size))


@inlined
def draw_places(state: NDArray[np.uint64], places: NDArray[np.uint8], deck_size: int) -> None:
    """Multiply-shift of 16 bits. Redrawing the few values that would bias it (Lemire's method) makes it exact."""
    words = load_words(state)
    for position in range(len(places)):
        left = zeros(LANES, np.uint16) + (deck_size - position)
        biased_below = np.int64(np.uint32(1 << 16) % np.uint32(deck_size - position))
        for first in range(0, BLOCK, LANES):
            fresh, words = next_bits(words)
            bits = reinterpret(fresh, np.uint16)
            while rarely(lane_minimum(bits * left) < biased_below):
                fresh, words = next_bits(words)
                bits = where(bits * left < biased_below, reinterpret(fresh, np.uint16), bits)
            store(places, (position, first), high_product(bits, left))
    store_words(state, words)


@inlined
def places_to_cards(cards: NDArray[np.uint8]) -> None:
    """Decode a Lehmer code: step each place over the places drawn before it, latest first."""
    for position in range(len(cards) - 1, 0, -1):
        # AVX2 has just one comparison of bytes: signed, and strictly greater.
        next_card = convert(load(cards, (position, 0), BLOCK), np.int8) + 1
        for earlier in range(position - 1, -1, -1):
            taken = convert(load(cards, (earlier, 0), BLOCK), np.int8)
            next_card = where(next_card > taken, next_card + 1, next_card)
        store(cards, (position, 0), next_card - 1)
