import numpy as np
import pytest

from pipeline.poker.rules.cards import parse_cards
from pipeline.poker.rules.catalog import GAMES
from pipeline.studies.detection.hand_quality import hand_scores, made_hands


def test_the_fold_model_knows_good_hands_from_bad():
    best_first = np.reshape(parse_cards("AsAh KsKh AsKs AsKh Ts9s 2s2h 7s5h 7s2h"), (-1, 2))
    assert (np.diff(hand_scores(best_first)) < 0).all()


@pytest.mark.parametrize(
    ("game", "board", "best_first"),
    [
        ("holdem", "2h7h9h8c", "Ah3h Tc6d 9c9d 9s7c AsAc As9d AsKs"),
        ("omaha", "2h7h9h", "3h4hKcKd 9c9d3c4c AhAsKcQc AhKsQdJc"),
        ("short_deck", "7h7c9h8h", "AhKh 9c9d"),
    ],
)
def test_made_hands_are_ranked_as_their_game_ranks_them(game, board, best_first):
    hands = np.array([list(map(parse_cards, best_first.split()))], np.uint8)
    assert (np.diff(made_hands(GAMES[game], hands, np.array([parse_cards(board)], np.uint8))) < 0).all()
