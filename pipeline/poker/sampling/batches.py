"""Random deals from ranges, with their showdowns on every board, in arrays that are long enough for NumPy."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import kernel
from pipeline.native.lanes import LANES, aligned_zeros, load, store
from pipeline.poker.ranges.lineup import Lineup
from pipeline.poker.rules.game import BOARD
from pipeline.poker.sampling.block import Block
from pipeline.poker.sampling.dealing import BLOCK
from pipeline.poker.sampling.holdem import HoldemRater, category_of
from pipeline.poker.sampling.range_dealing import Dealer, deal_around, deal_hands, prepare_dealer
from pipeline.poker.sampling.raters import Rater, rate_block, rater_for
from pipeline.poker.sampling.showdowns import settle_block

_BATCH = 129 * BLOCK  # deals. With a power of two, its rows would push each other out of the processor's cache


class Batch(NamedTuple):
    boards: NDArray[np.uint8]  # [board, card, deal]
    hands: NDArray[np.uint8]  # [seat, card, deal]
    outcomes: NDArray[np.uint8]  # [board, seat, deal]
    categories: NDArray[np.uint8]  # [seat, deal], on the first board. It has no seats unless the rater tells them


def batches(
    lineup: Lineup, players: int, boards: Sequence[Sequence[int]], deals: int, seed: np.random.SeedSequence
) -> Iterator[Batch]:
    """`boards` has the known cards of each. A batch lasts only until the next one is asked for."""
    game = lineup.ranges[0].game
    rater, block = rater_for(game, players)
    # Every board follows the hands, and is copied to the block's own board in turn.
    first_row = len(block.cards)
    block = block._replace(cards=aligned_zeros((first_row + BOARD * len(boards), BLOCK), np.uint8))
    open_rows: list[int] = []
    for row, known in zip(range(first_row, len(block.cards), BOARD), boards, strict=True):
        block.cards[row : row + len(known)] = np.array(known, np.uint8)[:, None]
        open_rows += range(row + len(known), row + BOARD)
    dealer = prepare_dealer(lineup, players, open_rows, seed)

    cards = aligned_zeros((len(block.cards) - BOARD, _BATCH), np.uint8)
    outcomes = aligned_zeros((len(boards), players, _BATCH), np.uint8)
    categories = aligned_zeros((players * isinstance(rater, HoldemRater), _BATCH), np.uint8)
    hands, all_boards = np.split(cards, [first_row - BOARD])
    whole = Batch(all_boards.reshape(-1, BOARD, _BATCH), hands.reshape(players, -1, _BATCH), outcomes, categories)
    for done in range(0, deals, _BATCH):
        _fill(dealer, min(_BATCH, deals - done), rater, block, cards, whole)
        yield Batch._make(part[..., : deals - done] for part in whole)


@kernel
def _fill(dealer: Dealer, deals: int, rater: Rater, block: Block, cards: NDArray[np.uint8], batch: Batch) -> None:
    """`cards` are the batch's hands and boards, in the order of the block's."""
    outcomes = batch.outcomes
    for first in range(0, deals, BLOCK):
        deal_hands(dealer)
        deal_around(dealer, block.cards)
        for row in range(len(cards)):
            store(cards, (row, first), load(block.cards, (BOARD + row, 0), BLOCK))
        for board in range(len(outcomes)):
            for card in range(BOARD):
                row = len(block.cards) - BOARD * (len(outcomes) - board) + card
                store(block.cards, (card, 0), load(block.cards, (row, 0), BLOCK))
            rate_block(rater, block)
            settle_block(block, block.every_seat)
            for seat in range(len(block.every_seat)):
                store(outcomes, (board, seat, first), load(block.outcomes, (seat, 0), BLOCK))
            for seat in range(0 if board else len(batch.categories)):
                for lane in range(0, BLOCK, LANES):
                    store(
                        batch.categories,
                        (seat, first + lane),
                        category_of(load(block.strengths[0], (seat, lane), LANES)),
                    )
