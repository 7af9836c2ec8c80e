"""Each stage of the kernels, in this process. A stage's cost is the time with it less the time without."""

from functools import partial

import numba
import numpy as np

from pipeline.cashout.edges import largest_edges
from pipeline.poker.equity.deck_weights import empty_weights, weigh
from pipeline.poker.equity.profiles import empty_profiles, fill_profile
from pipeline.poker.rules.catalog import GAMES, HOLDEM, OMAHA
from pipeline.poker.sampling.counter import empty_counter
from pipeline.poker.sampling.dealing import BLOCK, deal_block, deal_tables, draw_places
from pipeline.poker.sampling.random_bits import random_state
from pipeline.poker.sampling.raters import classify, rate_block, rater_for
from pipeline.poker.sampling.showdowns import _count
from pipeline.poker.tables.board_classes import ALL_COLUMNS, class_tables
from tests.benchmarks.timing import best_cpu_seconds, print_row

BLOCKS = 400
TRIES = 60
SEED = np.random.SeedSequence(1)


@numba.njit(_nrt=False)
def sample_up_to(stage, state, deck_size, rater, block, counter):
    """Counting is done between the ratings, so only the whole kernel can time it."""
    if stage == 3:
        return _count(state, BLOCKS * BLOCK, deck_size, rater, block, counter)
    for _ in range(BLOCKS):
        if stage == 0:
            draw_places(state, block.cards, deck_size)
        else:
            deal_block(state, block.cards, deck_size)
        if stage >= 2:
            rate_block(rater, block)
            classify(rater, block, len(block.classes))


@numba.njit(_nrt=False)
def fill_profiles(tables, hands, profiles):
    for deal in range(len(hands)):
        for seat in range(hands.shape[1]):
            fill_profile(tables, hands[deal, seat], seat, ALL_COLUMNS, profiles)


@numba.njit(_nrt=False)
def weigh_many(deck, count):
    for gone in range(count):
        weigh(deck, gone)


def print_sampling_stages(game):
    arguments = random_state(SEED), game.deck_size, *rater_for(game, 6), empty_counter(game, 6)
    in_turns = [
        [best_cpu_seconds(partial(sample_up_to, stage, *arguments), tries=1) for stage in range(4)]
        for _ in range(TRIES)
    ]
    totals = np.min(in_turns, axis=0)
    print_row(game.name, *(f"{1e9 * seconds / BLOCKS / BLOCK:.1f}" for seconds in (*np.diff([0, *totals]), totals[-1])))


def print_edge_stages(game, deals=1000):
    hands, boards = deal_tables(SEED, game, 9, deals)
    hands, boards, deck = hands.copy(), boards[:, :0].copy(), empty_weights()
    total = best_cpu_seconds(lambda: largest_edges(game, hands, boards), tries=5) / deals
    arguments = class_tables(game), hands, empty_profiles(game, 9)
    profiles = best_cpu_seconds(lambda: fill_profiles(*arguments), tries=5) / deals
    decks = (37 if game == OMAHA else 1) * best_cpu_seconds(lambda: weigh_many(deck, 10_000), tries=5) / 10_000
    print_row(game.name, *(f"{1e6 * seconds:.1f}" for seconds in (profiles, decks, total - profiles - decks, total)))


def main():
    print_row("six-handed, ns a deal", "random places", "to cards", "rate", "count", "all")
    for game in GAMES.values():
        print_sampling_stages(game)
    print_row("nine-handed edge, us", "profiles", "deck weights", "compare", "all")
    for game in (HOLDEM, OMAHA):
        print_edge_stages(game)
