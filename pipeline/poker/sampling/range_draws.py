"""Hands drawn from ranges, for a block of deals, so that no deal is favoured.

Dealing seat by seat from what is left would favour the hands that block the later seats. Both ways here avoid that.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import inlined, kernel
from pipeline.native.lanes import aligned_zeros
from pipeline.poker.ranges.lineup import MOST_IN_16_BITS
from pipeline.poker.ranges.range import Range
from pipeline.poker.sampling.dealing import BLOCK, draw_below
from pipeline.poker.sampling.random_bits import load_words, random_fraction, store_words

# A combo of tiny weight may be the only way to make room for the others. Drawn by its weight, it would turn up once
# in a long while and then outweigh all other deals.
_EVEN_PART = 0.2


class Draws(NamedTuple):
    """The combos of all listed seats lie in one run. Seat s has those from starts[s] up to starts[s + 1]."""

    starts: NDArray[np.int64]
    combos: NDArray[np.int64]
    chances: NDArray[np.float64]  # they add up to 1 in each seat
    proposed: NDArray[np.float64]  # likewise, but a little more even: `draw_in_turn` draws by these
    # Walker's alias table: a combo that is drawn uniformly is kept with this chance, and else gives way to its alias.
    kept: NDArray[np.float64]
    aliases: NDArray[np.uint32]  # [combo, kept or not]: places among the seat's combos. A look-up spares a branch
    is_even: NDArray[np.bool]  # [seat]: all are kept, so the table need not be read
    state: NDArray[np.uint64]  # [1]
    drawn: NDArray[np.uint32]  # to be filled, [seat, deal]: places among the seat's combos
    deal_weights: NDArray[np.float64]  # [deal]: 1, unless `draw_in_turn` fills them
    order: NDArray[np.int64]  # scratch: of the seats
    pending: NDArray[np.int64]  # scratch, [seat]
    running: NDArray[np.float64]  # scratch, [combo]
    leftovers: NDArray[np.float64]  # scratch, [deal]: what a place has not used of its random fraction


def prepare_draws(ranges: Sequence[Range], seed: np.uint64) -> Draws:
    starts = np.cumsum([0, *map(len, ranges)])
    combos = np.concatenate([np.zeros(0, np.int64), *(hands.combos for hands in ranges)])
    chances, proposed, kept = np.ones((3, len(combos)))
    aliases = np.empty((len(combos), 2), np.uint32)
    for hands, start, stop in zip(ranges, starts, starts[1:], strict=False):
        total = hands.weights.cumsum()[-1]  # in a fixed order, which `sum` does not promise
        chances[start:stop], kept[start:stop] = hands.weights / total, hands.weights * (len(hands) / total)
        proposed[start:stop] = (1 - _EVEN_PART) * chances[start:stop] + _EVEN_PART / len(hands)
        aliases[start:stop] = np.arange(len(hands))[:, None]
        _pair_off(kept[start:stop], aliases[start:stop])
    drawn, order = aligned_zeros((len(ranges), BLOCK), np.uint32), np.arange(len(ranges))
    return Draws(
        starts,
        combos,
        chances,
        proposed,
        kept,
        aliases,
        np.array([hands.is_even for hands in ranges], bool),
        np.array([seed]),
        drawn,
        np.ones(BLOCK),
        order,
        order.copy(),
        np.zeros(len(combos)),
        np.zeros(BLOCK),
    )


@kernel
def _pair_off(kept: NDArray[np.float64], aliases: NDArray[np.uint32]) -> None:
    """From weights with a mean of 1. Each light combo is topped up by a heavy one, which may then be light itself."""
    heavy = 0
    for first_light in range(len(kept)):
        light = first_light
        while kept[light] < 1 and light <= first_light:
            while heavy < len(kept) and kept[heavy] < 1:
                heavy += 1
            if heavy == len(kept):  # what is left is rounding, and such combos are their own aliases
                return
            aliases[light, 1] = heavy
            kept[heavy] -= 1 - kept[light]
            light = heavy


@inlined
def draw_apart(draws: Draws, vector_state: NDArray[np.uint64]) -> None:
    """Every seat on its own, so hands may clash. Such a deal must be thrown away whole."""
    state, words = draws.state[0], load_words(vector_state)
    for seat in range(len(draws.drawn)):
        start, count, drawn = draws.starts[seat], draws.starts[seat + 1] - draws.starts[seat], draws.drawn[seat]
        if draws.is_even[seat] and count <= MOST_IN_16_BITS:
            words = draw_below(words, count, drawn)
            continue
        for deal in range(BLOCK):  # apart from the look-ups, so that LLVM can use vectors
            fraction, state = random_fraction(state)
            drawn[deal] = place = np.int32(fraction * count)
            draws.leftovers[deal] = fraction * count - place
        kept, aliases = draws.kept[start:], draws.aliases[start:]
        for deal in range(0 if draws.is_even[seat] else BLOCK):
            own = drawn[deal]
            drawn[deal] = aliases[own, np.uint8(draws.leftovers[deal] >= kept[own])]
    draws.state[0] = state
    store_words(vector_state, words)


@kernel
def draw_in_turn(draws: Draws, deals: int) -> None:
    """For ranges that nearly always clash: seat by seat, in a random order, from the combos that still fit.

    The deal then counts by its true chance over the chance of drawing it so, which undoes the bias.
    A deal that leaves a seat nothing counts 0, and keeps the hands that were there before.
    """
    state, order, running = draws.state[0], draws.order, draws.running
    for deal in range(deals):
        used, weight = 0, 1.0
        for turn in range(len(order)):
            fraction, state = random_fraction(state)
            chosen = turn + int(fraction * (len(order) - turn))
            order[turn], order[chosen] = order[chosen], order[turn]
            first, stop = np.uint64(draws.starts[order[turn]]), np.uint64(draws.starts[order[turn] + 1])
            left = 0.0
            for place in range(first, stop):
                left += draws.proposed[place] * (draws.combos[place] & used == 0)
                running[place] = left
            weight *= left
            if not left:
                break
            fraction, state = random_fraction(state)
            found = np.int64(first) + np.searchsorted(running[first:stop], fraction * left, side="right")
            used |= draws.combos[found]
            weight *= draws.chances[found] / draws.proposed[found]
            draws.pending[order[turn]] = found
        draws.deal_weights[deal] = weight
        for seat in range(len(order) if weight else 0):
            draws.drawn[seat, deal] = draws.pending[seat] - draws.starts[seat]
    draws.state[0] = state
