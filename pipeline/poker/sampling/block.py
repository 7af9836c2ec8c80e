"""A block of deals, and all that is worked out about them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.native.lanes import aligned_zeros
from pipeline.poker.rules.game import Game
from pipeline.poker.sampling.dealing import BLOCK
from pipeline.poker.tables.hand_classes import class_count


class Block(NamedTuple):
    cards: NDArray[np.uint8]  # [position, deal]
    classes: NDArray[Any]  # [seat, deal], as are the rest
    strengths: tuple[NDArray[np.uint32], ...]  # the high, and the low if there is one. They compare within a deal
    outcomes: NDArray[np.uint8]
    every_seat: NDArray[np.int64]  # 0, 1, 2, ...


def empty_block(game: Game, players: int) -> Block:
    return Block(
        aligned_zeros((game.cards_dealt(players), BLOCK), np.uint8),
        aligned_zeros((players, BLOCK), np.min_scalar_type(class_count(game))),
        tuple(aligned_zeros((players, BLOCK), np.uint32) for _ in range(game.pot_parts)),
        aligned_zeros((players, BLOCK), np.uint8),
        np.arange(players),
    )
