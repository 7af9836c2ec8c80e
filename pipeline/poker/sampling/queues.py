"""Deals that passed a test, packed side by side until they fill a block."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.bits import bit_count
from pipeline.native.jit import inlined
from pipeline.native.lanes import BYTE_LANES, aligned_zeros, lane_bits, load, store
from pipeline.native.processor import copy_lanes
from pipeline.poker.sampling.dealing import BLOCK


class Queue(NamedTuple):
    rows: NDArray[np.uint8]  # [row, deal]: first a block's cards, and then those that wait for the next
    counts: NDArray[np.int64]  # the deals in `rows`, all that ever passed, and all that were tested

    @property
    def passing_share(self) -> float:
        return float(self.counts[1] / self.counts[2]) if self.counts[2] else 1.0


def empty_queue(rows: int) -> Queue:
    return Queue(aligned_zeros((rows, 2 * BLOCK + BYTE_LANES), np.uint8), np.array([BLOCK, 0, 0]))


@inlined
def drop_block(queue: Queue) -> None:
    for row in range(len(queue.rows)):
        store(queue.rows, (row, 0), load(queue.rows, (row, BLOCK), BLOCK))
    queue.counts[0] -= BLOCK


@inlined
def lacks_block(queue: Queue) -> bool:
    return queue.counts[0] < BLOCK


@inlined
def add_passing(queue: Queue, rows: NDArray[np.uint8], passes: NDArray[np.uint8]) -> None:
    """Of a block's deals, those for which passes[deal] is not 0."""
    count = queue.counts[0]
    for first in range(0, BLOCK, BYTE_LANES):
        lanes = lane_bits(load(passes, first, BYTE_LANES) != 0)
        if lanes:
            copy_lanes(rows[: len(queue.rows)], first, lanes, queue.rows, count)
            count += bit_count(lanes)
    queue.counts[1] += count - queue.counts[0]
    queue.counts[2] += BLOCK
    queue.counts[0] = count
