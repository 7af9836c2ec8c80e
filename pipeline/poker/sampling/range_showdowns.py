"""Showdowns between ranges: counted by the first seat's class, or weighed for every seat and pot."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.bits import bit_count
from pipeline.native.jit import inlined, kernel
from pipeline.native.lanes import BYTE_LANES, lane_bits, load
from pipeline.poker.ranges.lineup import Lineup
from pipeline.poker.rules.game import BOARD
from pipeline.poker.sampling.block import Block
from pipeline.poker.sampling.counter import MAX_DEALS, Counter, Counts, count_slots, empty_counter, find_slots
from pipeline.poker.sampling.dealing import BLOCK
from pipeline.poker.sampling.range_dealing import Dealer, deal_around, deal_hands, prepare_dealer, unpack_drawn
from pipeline.poker.sampling.range_draws import draw_in_turn
from pipeline.poker.sampling.raters import Rater, classify, rate_block, rater_for
from pipeline.poker.sampling.showdowns import settle_block

_FEW_OUTCOMES = 20


class Pots(NamedTuple):
    """Their seats come in the order of `seats`, and pot p has the first sizes[p] of them."""

    seats: NDArray[np.int64]
    sizes: NDArray[np.int64]
    shares: NDArray[np.float64]  # [pot, outcome]


class Weighing(NamedTuple):
    """A *draw* is one hand for each listed range. Where draws are costly, each is played on several boards."""

    in_turn: bool  # how hands are drawn
    boards: int  # for each draw
    by_outcome: NDArray[np.float64]  # to be added to, [pot, place in Pots.seats, outcome]: the weight of its deals
    draw_weights: NDArray[np.float64]  # to be filled, [draw], if the deals are not independent and alike
    draw_shares: NDArray[np.float64]  # likewise, [pot, place, draw]: summed over its boards


def count_first_seat(lineup: Lineup, deals: int, seed: np.random.SeedSequence) -> Counts:
    """The ranges fit together often enough to wait for."""
    game, players = lineup.ranges[0].game, len(lineup.ranges)
    if not 0 <= deals <= MAX_DEALS:
        raise ValueError(f"cannot count {deals} deals in one call")
    (rater, block), counter = rater_for(game, players), empty_counter(game, players)
    _count_first_seat(prepare_dealer(lineup, players, range(BOARD), seed), deals, rater, block, counter)
    return counter.counts()


@kernel
def _count_first_seat(dealer: Dealer, deals: int, rater: Rater, block: Block, counter: Counter) -> None:
    for done in range(0, deals, BLOCK):
        deal_hands(dealer)
        deal_around(dealer, block.cards)
        rate_block(rater, block)
        classify(rater, block, 1)
        settle_block(block, block.every_seat)
        find_slots(block, 1, min(BLOCK, deals - done), counter)
        count_slots(counter, 0, 0, min(BLOCK, deals - done))


@kernel
def weigh_showdowns(dealer: Dealer, draws: int, rater: Rater, block: Block, pots: Pots, weighing: Weighing) -> None:
    """Every deal of `dealer.draws.drawn` must hold hands that fit together, even one that goes unused."""
    weights = dealer.draws.deal_weights
    for done in range(0, draws, BLOCK):
        count = min(BLOCK, draws - done)
        if weighing.in_turn:
            draw_in_turn(dealer.draws, count)
            unpack_drawn(dealer, dealer.held.rows)
        else:
            deal_hands(dealer)
        for _ in range(weighing.boards):
            deal_around(dealer, block.cards)
            rate_block(rater, block)
            for pot in range(len(pots.sizes)):
                settle_block(block, pots.seats[: pots.sizes[pot]])
                by_outcome = weighing.by_outcome[pot][: pots.sizes[pot]]
                if count == BLOCK and not weighing.in_turn and by_outcome.shape[1] <= _FEW_OUTCOMES:
                    _count_outcomes(block, by_outcome)
                else:
                    _weigh_outcomes(block, weights[:count], by_outcome)
                for place in range(pots.sizes[pot] if len(weighing.draw_weights) else 0):
                    for draw in range(count):
                        weighing.draw_shares[pot, place, done + draw] += pots.shares[pot, block.outcomes[place, draw]]
        for draw in range(count if len(weighing.draw_weights) else 0):
            weighing.draw_weights[done + draw] = weights[draw]


@inlined
def _count_outcomes(block: Block, by_outcome: NDArray[np.float64]) -> None:
    """For a whole block of deals that all weigh 1."""
    for place in range(len(by_outcome)):
        for outcome in range(by_outcome.shape[1]):
            count = 0
            for first in range(0, BLOCK, BYTE_LANES):
                count += bit_count(lane_bits(load(block.outcomes, (place, first), BYTE_LANES) == outcome))
            by_outcome[place, outcome] += count


@inlined
def _weigh_outcomes(block: Block, weights: NDArray[np.float64], by_outcome: NDArray[np.float64]) -> None:
    for draw in range(len(weights)):  # seats in turn, so that no sum waits for itself
        for place in range(len(by_outcome)):
            by_outcome[place, block.outcomes[place, draw]] += weights[draw]
