"""The dealer of ranges gives each deal its true chance, whichever seats it draws and whichever it deals."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy import stats

from pipeline.poker.ranges.lineup import line_up
from pipeline.poker.ranges.range import Range
from pipeline.poker.ranges.seating import seated
from pipeline.poker.rules.card_sets import card_set, cards_of
from pipeline.poker.rules.cards import parse_cards
from pipeline.poker.rules.catalog import HOLDEM, OMAHA
from pipeline.poker.sampling.batches import batches

LIVE = card_set(parse_cards("AcAdAhAsKcKdKhQcQdJc2c2d3c"))
BOARD = parse_cards("9s8s7d6d")
DEALS = 300_000


def true_chances(ranges, players):
    """Of each river with the hands that stay, as card sets."""
    chances = Counter()
    deals = [((), 1.0)]
    for each in ranges:
        hands = list(zip(each.combos.tolist(), each.weights, strict=True))
        deals = [((*held, hand), so * weight) for held, so in deals for hand, weight in hands if not hand & sum(held)]
    for hands, weight in deals:
        for river in cards_of(LIVE & ~sum(hands)):
            chances[card_set([river]), *hands[:players]] += weight
    total = chances.total()
    return {deal: weight / total for deal, weight in chances.items()}


def as_sets(cards):
    return np.array([card_set([card]) for card in range(52)])[cards].sum(axis=-2)


@pytest.mark.parametrize("drawn", range(4))
@pytest.mark.parametrize(
    ("game", "texts"), [(HOLDEM, ["AA,KQ:0.4", "AK,KK:0.25,32", "A*"]), (OMAHA, ["AA,KKQ@30", "K!A", "2"])]
)
def test_deals_come_by_the_product_of_their_weights(game, texts, drawn):
    gone = game.deck & ~LIVE
    ranges = seated([Range.from_text(game, text) for text in texts], gone)
    lineup = line_up(ranges, gone)._replace(drawn=[2, 0, 1][:drawn], dealt=[2, 0, 1][drawn:])
    met = Counter()
    for batch in batches(lineup, 2, [BOARD], DEALS, np.random.SeedSequence(drawn)):
        met.update(zip(as_sets(batch.boards[0, 4:]).tolist(), *as_sets(batch.hands).tolist(), strict=True))
    chances = true_chances(ranges, players=2)
    assert met.keys() <= chances.keys()
    expected = DEALS * np.array(list(chances.values()))
    chi_square = (([met[deal] for deal in chances] - expected) ** 2 / expected).sum()
    assert chi_square == pytest.approx(len(chances), abs=4 * np.sqrt(2 * len(chances)))


def test_plain_ranges_give_every_deal_the_same_chance_and_deals_are_independent():
    ranges = seated([Range.from_text(HOLDEM, text) for text in ("AK,QQ", "AQs,KK", "KQs,AA")], 0)
    every = [first | second | third for first, second, third in product(*(hands.combos.tolist() for hands in ranges))]
    deals = []
    for batch in batches(line_up(ranges, 0), 3, [[]], DEALS, np.random.SeedSequence(1)):
        deals += zip(*as_sets(batch.hands).tolist(), strict=True)
    kinds, numbers, met = np.unique(deals, axis=0, return_inverse=True, return_counts=True)
    assert len(kinds) == sum(cards.bit_count() == 6 for cards in every)
    assert stats.chisquare(met).pvalue > 0.001
    for lag in (1, 32, 256):
        assert abs(np.corrcoef(numbers.ravel()[lag:], numbers.ravel()[:-lag])[0, 1]) < 4 / DEALS**0.5


def test_narrow_ranges_are_drawn_and_wide_ones_dealt():
    ranges = seated([Range.from_text(HOLDEM, text) for text in ["random", "QQ+", *["random !17%"] * 7]], 0)
    lineup = line_up(ranges, 0)
    assert lineup.drawn[0] == 1
    assert len(lineup.dealt) > 3
    assert sorted(lineup.drawn + lineup.dealt) == [*range(1, 9)]
