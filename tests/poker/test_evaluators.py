from collections import Counter
from itertools import combinations

import numba
import numpy as np
import pytest
from phevaluator import evaluate_cards, evaluate_omaha_cards

from pipeline.poker.dealing import BLOCK
from pipeline.poker.games import HOLDEM, OMAHA
from pipeline.poker.hand_classes import hand_classes
from pipeline.poker.holdem import rate_holdem
from pipeline.poker.showdowns import rate_deals
from tests import naive

DECKS = {
    "whole": range(52),
    "two suits": [card for card in range(52) if card % 4 < 2],
    "mostly one suit": [*range(3, 52, 4), 0, 1, 2, 48, 49],
    "four ranks": [*range(12), *range(48, 52)],
    "wheel ranks": [*range(20), *range(48, 52)],
}


def rate(game, deals):
    """Classes and strengths of deals with one seat."""
    return [column[:, 0] for column in rate_deals(game, deals[:, None, 5:], deals[:, :5])]


def random_deals(game, count):
    generator = np.random.default_rng(5)
    decks = [generator.permuted(np.tile(deck, (count, 1)), axis=1) for deck in DECKS.values()]
    return np.concatenate([deck[:, : game.cards_dealt(1)] for deck in decks])


def order(values):
    places = {value: place for place, value in enumerate(sorted(set(values)))}
    return [places[value] for value in values]


@numba.njit
def tally_all_seven_card_hands(category_counts, seen):
    cards = np.zeros((7, BLOCK), np.uint8)
    classes, strengths = np.zeros((1, BLOCK), np.uint16), np.zeros((1, BLOCK), np.uint32)
    hand, filled, more = np.arange(7), 0, True
    while more:
        for position in range(7):
            cards[position, filled] = hand[position]
        filled += 1
        position = 6
        while position >= 0 and hand[position] == 45 + position:
            position -= 1
        more = position >= 0
        if more:
            hand[position] += 1
            for later in range(position + 1, 7):
                hand[later] = hand[later - 1] + 1
        if filled == BLOCK or not more:
            rate_holdem(cards, classes, strengths)
            for strength in strengths[0, :filled]:
                made = np.int64(strength >> 16)
                category_counts[(made >> 13) + (made > 0)] += 1
                seen[made, (strength & 0x1FFF) >> 6] |= np.uint64(1) << np.uint64(strength & 63)
            filled = 0


def test_category_counts_over_all_seven_card_hands():
    counts, seen = np.zeros(9, np.int64), np.zeros((1 << 16, 128), np.uint64)
    tally_all_seven_card_hands(counts, seen)
    assert counts.tolist() == [23294460, 58627800, 31433400, 6461620, 6180020, 4047644, 3473184, 224848, 41584]
    assert counts.sum() == 133_784_560
    assert np.bitwise_count(seen).sum() == 4824  # the distinct values that seven cards can have


@pytest.mark.parametrize("game", [HOLDEM, OMAHA], ids=lambda game: game.name)
def test_hands_are_ordered_as_phevaluator_orders_them(game):
    deals = random_deals(game, 20_000)
    evaluate = evaluate_cards if game == HOLDEM else evaluate_omaha_cards
    assert order(rate(game, deals)[1].tolist()) == order([-evaluate(*deal) for deal in deals.tolist()])


@pytest.mark.parametrize("game", [HOLDEM, OMAHA], ids=lambda game: game.name)
def test_hands_are_ordered_as_the_twin_orders_them(game):
    deals = random_deals(game, 300)
    twins = [naive.strength(deal[5:], deal[:5]) for deal in deals.tolist()]
    assert order(rate(game, deals)[1].tolist()) == order([(category, *ranks) for category, ranks in twins])


@pytest.mark.parametrize(("game", "count"), [(HOLDEM, 169), (OMAHA, 16_432)], ids=["holdem", "omaha"])
def test_every_starting_hand_falls_in_its_class(game, count):
    holes = np.random.default_rng(2).permuted(np.array(list(combinations(range(52), game.hole_cards))), axis=1)
    classes = hand_classes(game)
    found = [classes.names[index] for index in rate(game, np.pad(holes, ((0, 0), (5, 0))))[0]]
    assert found == [naive.class_name(hole) for hole in holes.tolist()]
    assert Counter(found) == dict(zip(classes.names, classes.combos, strict=True))
    assert len(classes.names) == count


def test_omaha_names_bracket_suits_high_cards_first():
    assert {"(AK)(AK)", "(AK)QJ", "AAKK", "(AK)(AQ)", "(32)AK", "(AKQ)A", "(AKQJ)"} <= set(hand_classes(OMAHA).names)
