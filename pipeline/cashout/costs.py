"""What edges and offers cost. For planning, so it must not import Numba."""

from math import comb

from pipeline.poker.equity.costs import spot_seconds
from pipeline.poker.rules.cards import CARDS
from pipeline.poker.rules.game import Game

# Microseconds: for the deal, for each seat, for each of a seat's pairs of hole cards, and for each two seats.
# The last two are for each part of the pot, and the last is for a whole deck.
_MICROSECONDS = {"preflop": (1, 0, 1.4, 1.9), "flop": (5, 1.4, 0.12, 0.28), "turn": (0.4, 0.35, 0.12, 0.13)}
_NO_MEMO = 2.7  # times as long before the flop, where public equities are not looked up
_THIRD_HAND = 2.6  # times as long for a triple as for such a pair


def edge_seconds(game: Game, players: int, street: str, all_in_players: int = 2) -> float:
    """To price every pair or triple of hands in a deal."""
    per_deal, per_seat, per_hole_pair, per_group = _MICROSECONDS[street]
    if street == "preflop":
        per_group *= (game.deck_size / CARDS) ** 3 * (_NO_MEMO if game.hole_pairs > 1 or all_in_players > 2 else 1)
    if all_in_players > 2:
        per_group *= _THIRD_HAND
    per_part = per_hole_pair * game.hole_pairs * players + per_group * comb(players, all_in_players)
    return (per_deal + per_seat * players + per_part * game.pot_parts) / 1e6


def play_seconds(game: Game, players: int, street: str, all_in_players: int) -> float:
    """The same, with a triple's three possible side pots."""
    return edge_seconds(game, players, street, all_in_players) * (1 if all_in_players == 2 else 1 + 3 / _THIRD_HAND)


def edge_shard_deals(game: Game, players: int) -> int:
    """A few seconds of work. Apart from the estimates above, because it fixes the random streams."""
    work = players * (players + 10) * (game.hole_cards - 1) * game.pot_parts
    return min(10_000_000 // work, 250_000)  # the limit bounds the rows that one shard returns


def offer_seconds(game: Game, board_cards: int, players: int = 2) -> float:
    """To price one pot of an offer, with each card's effect, and to bet on it."""
    return 40e-6 + spot_seconds(game, board_cards, players, decks=game.deck_size)
