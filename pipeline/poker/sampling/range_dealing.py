"""The dealer of ranges: first the hands of a `Lineup`, and then the random seats and the boards around them.

Cards are worked on as places in the live deck, in rows: those of drawn seats, those of dealt seats, then the rest.
"""

from collections.abc import Sequence
from math import comb, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import inlined
from pipeline.native.lanes import BYTE_LANES, LANES, aligned_zeros, convert, load, maximum, minimum, store, zeros
from pipeline.native.processor import plus_one_if
from pipeline.poker.ranges.combos import combo_cards, places_of
from pipeline.poker.ranges.lineup import Lineup
from pipeline.poker.ranges.range import Range
from pipeline.poker.rules.card_sets import cards_of
from pipeline.poker.rules.cards import CARDS
from pipeline.poker.rules.game import BOARD
from pipeline.poker.sampling.dealing import BLOCK, draw_places, places_to_cards, stepped
from pipeline.poker.sampling.queues import Queue, add_passing, drop_block, empty_queue, lacks_block
from pipeline.poker.sampling.random_bits import random_fraction, random_state
from pipeline.poker.sampling.range_draws import Draws, draw_apart, prepare_draws
from pipeline.poker.tables.compiled import place_value

_BYTE = 8
_NOWHERE = -1


class Sieve(NamedTuple):
    """What keeps a deal, or throws it away, by the hands of its dealt seats."""

    weights: NDArray[np.float32]  # [range, place of a combo among those of the live deck]; at most 1
    ranges: NDArray[np.int64]  # [dealt seat]
    is_even: bool  # every weight is 0 or 1
    # Scratch, each by deal.
    combos: NDArray[np.uint32]
    chances: NDArray[np.float32]


class Dealer(NamedTuple):
    draws: Draws
    sieve: Sieve
    state: NDArray[np.uint64]
    hole_cards: int
    gone: NDArray[np.uint8]  # rising: the cards that the live deck lacks
    packed: NDArray[np.unsignedinteger]  # [combo of `draws`]: its cards' places in the live deck, a byte each
    positions: NDArray[np.int64]  # [row]: where it goes in a block. A folded hand goes _NOWHERE
    fitting: Queue  # of drawn hands that share no card
    held: Queue  # of those and the dealt hands. With no dealt seat, the two have the same rows
    hands: NDArray[np.unsignedinteger]  # scratch, [deal]: one seat's packed cards
    passes: NDArray[np.uint8]  # scratch, [deal]
    rows: NDArray[np.uint8]  # scratch, [row, deal]


def prepare_dealer(lineup: Lineup, players: int, open_board: Sequence[int], seed: np.random.SeedSequence) -> Dealer:
    """The lineup's first `players` stay. `open_board` has the positions in a block of the board cards to deal."""
    ranges, size = lineup.ranges, lineup.ranges[0].game.hole_cards
    lacking = np.array(cards_of(lineup.gone | ranges[0].game.stripped), np.uint8)
    live_places = (np.arange(CARDS) - lacking.searchsorted(range(CARDS))).astype(np.uint8)
    listed = lineup.drawn + lineup.dealt
    seats = listed + [seat for seat in range(players) if seat not in listed]
    positions = [BOARD + size * seat + card if seat < players else _NOWHERE for seat in seats for card in range(size)]

    state = random_state(seed)
    draws = prepare_draws([ranges[seat] for seat in lineup.drawn], seed.generate_state(state.size + 1, np.uint64)[-1])
    packed = np.zeros(len(draws.combos), np.min_scalar_type(1 << _BYTE * size - 1))
    for number, cards in enumerate(combo_cards(draws.combos, size).T):
        packed |= live_places[cards].astype(packed.dtype) << _BYTE * number
    fitting = empty_queue(size * len(lineup.drawn))
    return Dealer(
        draws,
        _sieve([ranges[seat] for seat in lineup.dealt], live_places, comb(CARDS - len(lacking), size)),
        state,
        size,
        lacking,
        packed,
        np.array([*positions, *open_board], np.int64),
        fitting,
        empty_queue(size * len(listed)) if lineup.dealt else empty_queue(0)._replace(rows=fitting.rows),
        aligned_zeros(BLOCK, packed.dtype),
        aligned_zeros(BLOCK, np.uint8),
        aligned_zeros((len(positions) + len(open_board), BLOCK), np.uint8),
    )


def _sieve(dealt: list[Range], live_places: NDArray[np.uint8], live_combos: int) -> Sieve:
    distinct = list(dict.fromkeys(dealt))
    weights = np.zeros((len(distinct), live_combos), np.float32)
    for row, hands in zip(weights, distinct, strict=True):
        row[places_of(live_places[combo_cards(hands.combos, hands.game.hole_cards)])] = hands.weights
    is_even = all(hands.is_even for hands in distinct)
    scratch = (aligned_zeros(BLOCK, kind) for kind in (np.uint32, np.float32))
    return Sieve(weights, np.array(list(map(distinct.index, dealt)), np.int64), is_even, *scratch)


def weight_of_all_deals(lineup: Lineup, successes: float) -> float:
    """From the share of tries that gave a deal: the summed weight of all ways to seat the lineup's hands."""
    game, ranges = lineup.ranges[0].game, lineup.ranges
    left = game.deck_size - lineup.gone.bit_count()
    ways = prod(comb(left - turn * game.hole_cards, game.hole_cards) for turn in range(len(lineup.drawn), len(ranges)))
    return successes * ways * prod(ranges[seat].weight for seat in lineup.drawn)


@inlined
def deal_hands(dealer: Dealer) -> None:
    """Hold new hands for a block, for `deal_around`. Some deal must be possible."""
    held, rows, drawn = dealer.held, dealer.rows[: len(dealer.held.rows)], dealer.fitting.rows
    if len(dealer.sieve.ranges):
        drop_block(held)
    while True:
        _draw_fitting(dealer)
        if not len(dealer.sieve.ranges):
            return
        _deal_after(dealer, drawn, rows)
        for row in range(len(drawn)):
            store(rows, (row, 0), load(drawn, (row, 0), BLOCK))
        _sift(dealer, rows[len(drawn) :])
        add_passing(held, rows, dealer.passes)
        if not lacks_block(held):
            return


@inlined
def _draw_fitting(dealer: Dealer) -> None:
    rows, size = dealer.rows[: len(dealer.fitting.rows)], dealer.hole_cards
    if not len(rows):
        return
    drop_block(dealer.fitting)
    while lacks_block(dealer.fitting):
        draw_apart(dealer.draws, dealer.state)
        unpack_drawn(dealer, rows)
        differences = ~zeros(BLOCK, np.uint8)  # ends as 0 where two cards are the same
        for seat_start in range(size, len(rows), size):
            for row in range(seat_start, seat_start + size):
                for earlier in range(seat_start):
                    differences = minimum(differences, load(rows, (row, 0), BLOCK) ^ load(rows, (earlier, 0), BLOCK))
        store(dealer.passes, 0, differences)
        add_passing(dealer.fitting, rows, dealer.passes)


@inlined
def unpack_drawn(dealer: Dealer, rows: NDArray[np.uint8]) -> None:
    hands = dealer.hands
    for seat in range(len(dealer.draws.drawn)):
        packed, drawn = dealer.packed[dealer.draws.starts[seat] :], dealer.draws.drawn[seat]
        for deal in range(BLOCK):
            hands[deal] = packed[drawn[deal]]
        for card in range(dealer.hole_cards):
            for first in range(0, BLOCK, BYTE_LANES):
                store(rows, (seat * dealer.hole_cards + card, first), load(hands, first, BYTE_LANES) >> _BYTE * card)


@inlined
def deal_around(dealer: Dealer, cards: NDArray[np.uint8]) -> None:
    """Fill a block's cards from the hands that are held. Each call deals the other cards afresh."""
    held, rows = dealer.held.rows, dealer.rows
    _deal_after(dealer, held, rows)
    for row in range(len(rows)):
        if dealer.positions[row] != _NOWHERE:
            next_card = convert(load(held if row < len(held) else rows, (row, 0), BLOCK), np.int8) + 1
            for lacking in dealer.gone:
                next_card = stepped(next_card, lacking)
            store(cards, (dealer.positions[row], 0), next_card - 1)


@inlined
def _deal_after(dealer: Dealer, known: NDArray[np.uint8], rows: NDArray[np.uint8]) -> None:
    """Fill the rows that follow the known ones, uniformly from the cards that are left. The others are scratch."""
    for row in range(len(known)):  # the reverse of `places_to_cards`: each card, less the earlier ones below it
        card, below = convert(load(known, (row, 0), BLOCK), np.int8), zeros(BLOCK, np.int8)
        for earlier in range(row):
            below = plus_one_if(card > convert(load(known, (earlier, 0), BLOCK), np.int8), below)
        store(rows, (row, 0), card - below)
    draw_places(dealer.state, rows[len(known) :], CARDS - len(dealer.gone) - len(known))
    places_to_cards(rows, len(known))


@inlined
def _sift(dealer: Dealer, rows: NDArray[np.uint8]) -> None:
    """Let each deal pass with the product of its dealt hands' weights."""
    sieve, size = dealer.sieve, dealer.hole_cards
    chances = sieve.chances
    for deal in range(BLOCK):
        chances[deal] = 1
    for seat in range(len(sieve.ranges)):
        _find_combos(rows[seat * size : (seat + 1) * size], sieve.combos)
        weights = sieve.weights[sieve.ranges[seat]]
        for deal in range(BLOCK):
            chances[deal] *= weights[sieve.combos[deal]]
    fraction, state = 0.0, dealer.draws.state[0]
    for deal in range(BLOCK):
        if not sieve.is_even:
            fraction, state = random_fraction(state)
        dealer.passes[deal] = fraction < chances[deal]
    dealer.draws.state[0] = state


@inlined
def _find_combos(hand: NDArray[np.uint8], combos: NDArray[np.uint32]) -> None:
    """The vector twin of `combos.places_of`. It sorts the hand's rows."""
    for top in range(len(hand) - 1, 0, -1):
        for row in range(top):
            one, other = load(hand, (row, 0), BLOCK), load(hand, (row + 1, 0), BLOCK)
            store(hand, (row, 0), minimum(one, other))
            store(hand, (row + 1, 0), maximum(one, other))
    for first in range(0, BLOCK, LANES):
        place = zeros(LANES, np.uint32)
        for row in range(len(hand)):
            place += place_value(convert(load(hand, (row, first), LANES), np.uint32) - row, row)
        store(combos, first, place)
