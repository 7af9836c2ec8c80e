from dataclasses import replace
from itertools import combinations
from math import comb

import numba
import numpy as np
import pokerkit
import pytest
from phevaluator import evaluate_cards, evaluate_omaha_cards

from pipeline.poker.rules.cards import card_text
from pipeline.poker.rules.catalog import GAMES, HOLDEM, OMAHA, SHORT_DECK
from pipeline.poker.rules.ranking import EIGHT_OR_BETTER, Low
from pipeline.poker.sampling.dealing import BLOCK
from pipeline.poker.sampling.raters import classify, rate_block, rate_deals, rater_for
from pipeline.poker.tables.hand_classes import hand_classes
from pipeline.poker.tables.multisets import multiset_index
from pipeline.poker.tables.strengths import strength_tables
from tests import naive
from tests.poker.decks import every_game

DECKS = {
    "whole": range(52),
    "two suits": [card for card in range(52) if card % 4 < 2],
    "mostly one suit": [*range(3, 52, 4), 0, 1, 2, 16, 17, 18, 44, 45, 46, 48, 49],
    "five ranks": [*range(16, 32), *range(48, 52)],
    "low ranks": [*range(32), *range(48, 52)],
}
POKERKIT_HANDS = {
    "holdem": [pokerkit.StandardHighHand],
    "short_deck_trips": [],  # pokerkit lacks it
    "short_deck": [pokerkit.ShortDeckHoldemHand],
    **{name: [pokerkit.OmahaHoldemHand] for name in ("omaha", "omaha5", "omaha6")},
    **{name: [pokerkit.OmahaHoldemHand, pokerkit.OmahaEightOrBetterLowHand] for name in ("omaha_hilo", "omaha5_hilo")},
}


def random_deals(game, count):
    generator = np.random.default_rng(5)
    decks = [[card for card in deck if card >= 52 - game.deck_size] for deck in DECKS.values()]
    cards = np.concatenate(
        [generator.permuted(np.tile(deck, (count, 1)), axis=1)[:, : game.cards_dealt(2)] for deck in decks]
    )
    return cards[:, 5:].reshape(len(cards), 2, -1), cards[:, :5]


def assert_same_order(game, count, rate_one):
    """`rate_one` rates each part of the pot. Omaha's strengths compare within a deal, and the others' across deals."""
    hands, boards = random_deals(game, count)
    rated = [rate_one(hand, board) for two, board in zip(hands.tolist(), boards.tolist(), strict=True) for hand in two]
    for part, values in enumerate(zip(*rated, strict=True)):
        strengths = rate_deals(game, hands, boards)[..., part].ravel()
        ours, theirs = order(strengths.tolist()), order(values)
        assert game.hole_cards > 2 or ours == theirs
        assert (strengths > 0).tolist() == list(map(bool, values))
        np.testing.assert_array_equal(*(np.sign(np.diff(np.reshape(places, (-1, 2)))) for places in (ours, theirs)))


def order(values):
    places = {value: place for place, value in enumerate(sorted(set(values)))}
    return [places[value] for value in values]


@numba.njit
def tally_all_seven_card_hands(rater, block, lowest, category_counts, seen):
    cards, strengths = block.cards, block.strengths[0]
    hand, filled, more = np.arange(7) + lowest, 0, True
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
            rate_block(rater, block)
            for strength in strengths[0, :filled]:
                made = np.int64(strength >> 16)
                category_counts[(made >> 13) + (made > 0)] += 1
                seen[made, (strength & 0x1FFF) >> 6] |= np.uint64(1) << np.uint64(strength & 63)
            filled = 0


def test_category_counts_over_all_seven_card_hands():
    counts, seen = np.zeros(9, np.int64), np.zeros((1 << 16, 128), np.uint64)
    tally_all_seven_card_hands(*rater_for(HOLDEM, 1), 0, counts, seen)
    assert counts.tolist() == [23294460, 58627800, 31433400, 6461620, 6180020, 4047644, 3473184, 224848, 41584]
    assert counts.sum() == 133_784_560
    assert np.bitwise_count(seen).sum() == 4824  # the distinct values that seven cards can have


def test_category_counts_over_all_seven_card_hands_of_a_short_deck():
    counts, seen = np.zeros(9, np.int64), np.zeros((1 << 16, 128), np.uint64)
    tally_all_seven_card_hands(*rater_for(SHORT_DECK, 1), 16, counts, seen)
    assert counts.sum() == comb(36, 7)
    # Quads: nine ranks, with any three cards. Straight flushes: six in each suit, each but the best kept from growing.
    assert counts[-2:].tolist() == [9 * comb(32, 3), 4 * (comb(31, 2) + 5 * comb(30, 2))]


@pytest.mark.parametrize("game", [HOLDEM, OMAHA], ids=lambda game: game.name)
def test_hands_are_ordered_as_phevaluator_orders_them(game):
    evaluate = evaluate_cards if game == HOLDEM else evaluate_omaha_cards
    assert_same_order(game, 10_000, lambda hand, board: [-evaluate(*board, *hand)])


@pytest.mark.parametrize("name", [name for name in GAMES if POKERKIT_HANDS[name]])
def test_hands_are_ordered_as_pokerkit_orders_them(name):
    def rate(hand, board):
        best = [kind.from_game_or_none(card_text(hand), card_text(board)) for kind in POKERKIT_HANDS[name]]
        return [() if made is None else (-made.entry.index if made.low else made.entry.index,) for made in best]

    assert_same_order(GAMES[name], 12, rate)


@every_game
def test_hands_are_ordered_as_the_twin_orders_them(game):
    assert_same_order(game, 300 // game.hole_cards, lambda hand, board: naive.strengths(game, hand, board))


def looked_up(game, hands, boards):
    """[deal, seat, part of the pot], from the strength tables, which share nothing with the Omaha kernel."""
    tables, pairs = strength_tables(game), hands[..., list(combinations(range(game.hole_cards), 2))]
    rows, columns = multiset_index(pairs >> 2), multiset_index(boards >> 2)[:, None, None]
    high = tables.unsuited[rows, columns]
    for suit in range(4):
        suited_ranks = ((boards & 3 == suit) << (boards >> 2).astype(int)).sum(axis=1)[:, None, None]
        high = np.maximum(high, tables.flush[rows, suited_ranks] * (pairs & 3 == suit).all(axis=-1))
    return np.stack([high, *([tables.low[rows, columns]] if game.low else [])], axis=-1).max(axis=2)


def narrow_deals(game, players, count, seed):
    """Each deck favours a few ranks and suits of its own, so that rare boards meet rare hands."""
    generator = np.random.default_rng(seed)
    by_rank, by_suit = generator.random((count, 13, 1)) ** 4, generator.random((count, 1, 4)) ** 4
    weights = by_rank ** generator.integers(3, size=(count, 1, 1)) * by_suit ** generator.integers(
        2, size=(count, 1, 1)
    )
    drawn = np.argsort(generator.exponential(size=(count, 52)) / weights.reshape(count, 52), axis=1)
    cards = generator.permuted(drawn[:, : game.cards_dealt(players)].astype(np.uint8), axis=1)
    return cards[:, 5:].reshape(count, players, -1), cards[:, :5]


@pytest.mark.parametrize("name", ["omaha_hilo", "omaha5_hilo", "omaha6"])
@pytest.mark.parametrize("players", [2, 4])
def test_omaha_orders_every_two_seats_as_the_strength_tables_do(name, players, count=30_000, seed=8):
    deals = narrow_deals(GAMES[name], players, count, seed)
    ours, theirs = rate_deals(GAMES[name], *deals), looked_up(GAMES[name], *deals)
    np.testing.assert_array_equal(ours > 0, theirs > 0)
    np.testing.assert_array_equal(ours[:, None] > ours[:, :, None], theirs[:, None] > theirs[:, :, None])


@pytest.mark.parametrize(
    ("game", "changes"),
    [
        (HOLDEM, {"hole_cards": 3}),
        (HOLDEM, {"low": EIGHT_OR_BETTER}),
        (HOLDEM, {"least_hole_cards_played": 2}),
        (OMAHA, {"high": SHORT_DECK.high}),
        (OMAHA, {"low": Low(EIGHT_OR_BETTER.qualifier + 1)}),
    ],
)
def test_a_game_without_a_kernel_is_not_taken_for_another(game, changes):
    with pytest.raises(NotImplementedError, match="no kernel"):
        rater_for(replace(game, **changes), 2)


@every_game
def test_the_kernel_gives_each_hand_its_class(game):
    (rater, block), (hands, _) = rater_for(game, 2), random_deals(game, 2 * BLOCK)
    for some in np.split(hands, len(hands) // BLOCK):
        block.cards[5:] = some.reshape(BLOCK, -1).T
        classify_two(rater, block)
        names = hand_classes(game).names[block.classes.T.ravel()]
        assert names.tolist() == [naive.class_name(hand) for hand in some.reshape(len(names), -1).tolist()]


classify_two = numba.njit(lambda rater, block: classify(rater, block, 2))
