from collections import Counter
from itertools import combinations

import numba
import numpy as np
import pytest

from pipeline.poker.rules.catalog import GAMES
from pipeline.poker.rules.outcomes import outcome_count
from pipeline.poker.sampling.block import empty_block
from pipeline.poker.sampling.counter import count_slots, empty_counter, find_slots
from pipeline.poker.tables.hand_classes import class_count


@numba.njit
def count_seats(block, seats, deals, counter):
    find_slots(block, seats, deals, counter)
    for seat in range(seats):
        count_slots(counter, seat, 0, deals)


@pytest.mark.parametrize("name", ["holdem", "omaha", "omaha5_hilo"])
def test_counts_hold_past_a_byte_and_with_many_classmates_in_a_deal(name):
    game, generator, expected = GAMES[name], np.random.default_rng(4), Counter()
    players, last_class = game.max_players, class_count(game) - 1
    block, counter = empty_block(game, players), empty_counter(game, players)
    for seats, deals in [(players, 256), (players, 131), (3, 64), (1, 256), (players, 256)]:
        block.classes[:] = generator.choice([0, 1, last_class], block.classes.shape)
        block.outcomes[:] = generator.choice([0, 1, outcome_count(game, players) - 1], block.outcomes.shape)
        count_seats(block, seats, deals, counter)
        for deal in np.stack([block.classes, block.outcomes]).T[:deals, :seats].tolist():
            expected.update(map(tuple, deal))
            expected.update((a[0], max(a[1], b[1]), min(a[1], b[1])) for a, b in combinations(deal, 2) if a[0] == b[0])

    found = {(at, *key): counts[at] for key, counts in counter.counts().items() for at in np.flatnonzero(counts)}
    assert found == expected
    assert min(expected[0, 0], expected[last_class, 1]) > 512
