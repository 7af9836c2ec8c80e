"""What `price_spots` costs. For planning, so it must not import Numba."""

from pipeline.poker.rules.game import Game


def spot_seconds(game: Game, board_cards: int, players: int, decks: int = 1) -> float:
    """Roughly. With a low there are many more outcomes to weigh."""
    if board_cards:
        per_seat = (0.1 + 0.1 * game.hole_pairs + (1.3 if board_cards == 3 else 0.1)) * game.pot_parts
        return (players * per_seat + 0.1 * decks) / 1e6
    per_seat = (3.5 + 0.5 * game.hole_pairs) * game.pot_parts**2
    return (players * per_seat + decks * (1 + 0.3 * game.hole_cards * game.pot_parts**2)) / 1e6
