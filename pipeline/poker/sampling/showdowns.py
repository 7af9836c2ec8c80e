"""Deal, rate, settle and count random showdowns, a block at a time."""

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import kernel
from pipeline.native.lanes import LANES
from pipeline.native.processor import REGISTER_LANES
from pipeline.poker.rules.game import Game
from pipeline.poker.sampling.block import Block
from pipeline.poker.sampling.counter import (
    MAX_DEALS,
    Counter,
    Counts,
    are_far,
    count_slots,
    empty_counter,
    find_slots,
    prefetch_slots,
)
from pipeline.poker.sampling.dealing import BLOCK, deal_block
from pipeline.poker.sampling.random_bits import random_state
from pipeline.poker.sampling.raters import Rater, classify, rate_seat, rater_for, read_board
from pipeline.poker.sampling.settling import Strengths, settle_high, settle_low


def count_showdowns(game: Game, players: int, deals: int, seed: np.random.SeedSequence) -> Counts:
    if not 0 <= deals <= MAX_DEALS:
        raise ValueError(f"cannot count {deals} deals in one call")
    (rater, block), counter = rater_for(game, players), empty_counter(game, players)
    _count(random_state(seed), deals, game.deck_size, rater, block, counter)
    return counter.counts()


@kernel
def _count(state: NDArray[np.uint64], deals: int, deck_size: int, rater: Rater, block: Block, counter: Counter) -> None:
    """A block is counted while the next is rated, since those two keep different parts of the processor busy."""
    seats = len(block.every_seat)
    for done in range(0, deals, BLOCK):
        deal_block(state, block.cards, deck_size)
        for first in range(0, BLOCK, REGISTER_LANES):
            board = read_board(rater, block, first)
            for seat in range(seats):
                rate_seat(rater, block, board, seat)
                if are_far(counter):
                    prefetch_slots(counter, seat, first, REGISTER_LANES)
                elif done:
                    count_slots(counter, seat, first, REGISTER_LANES)
        for seat in range(seats if done and are_far(counter) else 0):
            count_slots(counter, seat, 0, BLOCK)
        classify(rater, block, seats)
        settle_block(block, block.every_seat)
        find_slots(block, seats, min(BLOCK, deals - done), counter)
    for seat in range(seats if deals else 0):
        count_slots(counter, seat, 0, (deals - 1) % BLOCK + 1)


@kernel
def settle_block(block: Block, seats: NDArray[np.int64]) -> None:
    """Fill the first rows of the block's outcomes, for a pot that these seats contest."""
    for first in range(0, block.outcomes.shape[1], LANES):  # not BLOCK, or LLVM would copy the loop eight times
        settle_high(Strengths(block.strengths[0], seats, first), block.outcomes, first)
        if len(block.strengths) > 1:
            settle_low(Strengths(block.strengths[-1], seats, first), block.outcomes, first)
