"""The one place where a game's kernel is picked."""

import numpy as np
from numpy.typing import NDArray

from pipeline.native.jit import by_type, kernel
from pipeline.native.processor import REGISTER_LANES
from pipeline.poker.rules.card_sets import ALL_CARDS
from pipeline.poker.rules.game import Game
from pipeline.poker.rules.ranking import EIGHT_OR_BETTER, SHORT, SHORT_TRIPS, STANDARD
from pipeline.poker.sampling import holdem, omaha
from pipeline.poker.sampling.block import Block, empty_block
from pipeline.poker.sampling.dealing import BLOCK
from pipeline.poker.sampling.holdem import HoldemRater, holdem_rater
from pipeline.poker.sampling.omaha import OmahaRater, omaha_rater

Rater = HoldemRater | OmahaRater

# For kernels. `read_board(rater, block, first)` reads REGISTER_LANES boards, on which `rate_seat(rater, block, board,
# seat)` fills in a seat's strengths. `classify(rater, block, seats)` fills in the classes of the first seats.
read_board = by_type({HoldemRater: holdem.read_board, OmahaRater: omaha.read_board})
rate_seat = by_type({HoldemRater: holdem.rate_seat, OmahaRater: omaha.rate_seat})
classify = by_type({HoldemRater: holdem.classify, OmahaRater: omaha.classify})


def rater_for(game: Game, players: int) -> tuple[Rater, Block]:
    """With a block for it to fill."""
    if not 1 <= players <= game.max_players:
        raise ValueError(f"one deck does not hold {players} players of {game.name}")
    plays_any_five = game.hole_cards == 2 and game.least_hole_cards_played == 0
    if plays_any_five and not game.low and game.high in (STANDARD, SHORT, SHORT_TRIPS):
        return holdem_rater(game), empty_block(game, players)
    is_usual = game.high == STANDARD and game.low in (None, EIGHT_OR_BETTER) and game.deck == ALL_CARDS
    if game.hole_cards in (4, 5, 6) and game.least_hole_cards_played == 2 and is_usual:
        return omaha_rater(game), empty_block(game, players)
    raise NotImplementedError(f"no kernel rates the hands of {game.name}")


def rate_deals(game: Game, hands: NDArray[np.uint8], boards: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """On whole boards: strengths[deal, seat, part of the pot], which compare within a deal."""
    deals, players, _ = hands.shape
    cards = np.concatenate([boards, hands.reshape(deals, -1)], axis=1)
    rater, block = rater_for(game, players)
    strengths = np.empty((deals, players, game.pot_parts), np.uint32)
    for first in range(0, deals, BLOCK):
        some = slice(first, first + BLOCK)
        block.cards[:] = np.resize(cards[some], block.cards.shape[::-1]).T  # a short block repeats its deals
        rate_block(rater, block)
        strengths[some] = np.transpose(block.strengths)[: deals - first]
    return strengths


@kernel
def rate_block(rater: Rater, block: Block) -> None:
    for first in range(0, BLOCK, REGISTER_LANES):
        board = read_board(rater, block, first)
        for seat in range(len(block.every_seat)):
            rate_seat(rater, block, board, seat)
