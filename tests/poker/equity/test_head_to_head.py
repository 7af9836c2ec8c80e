import numpy as np
import pytest

from pipeline.poker.equity.head_to_head import wins_and_ties
from pipeline.poker.equity.spots import price_spots
from pipeline.poker.rules.cards import parse_cards
from pipeline.poker.rules.catalog import HOLDEM, SHORT_DECK, SHORT_DECK_TRIPS
from pipeline.poker.sampling.dealing import deal_tables


@pytest.mark.parametrize("game", [HOLDEM, SHORT_DECK, SHORT_DECK_TRIPS], ids=lambda game: game.name)
def test_showdowns_that_are_looked_up_equal_those_that_are_priced(game):
    hands, boards = deal_tables(np.random.SeedSequence(3), game, 2, 5000)
    prices = price_spots(game, hands, boards[:, :0], np.zeros((len(hands), 1), np.int64))
    for seat in range(2):
        found = wins_and_ties(game, hands[:, seat], hands[:, 1 - seat])
        np.testing.assert_array_equal(found, [prices.wins[:, 0, seat], prices.ties[:, 0, seat]])


def test_hands_that_share_a_card_have_no_showdown():
    hand, others = np.array(parse_cards("AsKs"), np.uint8), np.array(parse_cards("AsKs AsAh Ks2d"), np.uint8)
    assert not wins_and_ties(HOLDEM, hand, others.reshape(-1, 2)).any()
