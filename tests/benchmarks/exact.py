"""The exact tables, in CPU time from the job to its files, against what the peers do in their place."""

import tempfile
import time

import numpy as np
from pokerfast import equity as ompeval

import pipeline
from pipeline.poker.counting.omaha_sweep import count_showdowns
from pipeline.poker.rules.cards import CARDS, card_text
from pipeline.poker.rules.catalog import OMAHA, OMAHA5, OMAHA6
from pipeline.poker.rules.game import BOARD
from pipeline.poker.tables.multisets import multiset_count
from tests.benchmarks.sampling import poker_equity_seconds
from tests.benchmarks.timing import LONG_ROUNDS, in_turns, print_spreads, seconds_each, spread
from tests.conftest import serial_runner

THREE_WAY_MATCHUPS = 13e6  # that differ by more than suits
SAMPLED_DEALS = 30e6
SIX_CARD_STEP = 61  # of the boards' multisets, one in so many is timed


def job_seconds(**job):
    with tempfile.TemporaryDirectory() as output, serial_runner():
        started = time.process_time()
        pipeline.run(job, output)
        return time.process_time() - started


def ompeval_seconds(matchups=100):
    decks = np.random.default_rng(1).permuted(np.tile(np.arange(CARDS), (matchups, 1)), axis=1)
    hands = [list(map(card_text, deck[:6].reshape(3, 2))) for deck in decks]
    return seconds_each(lambda: [ompeval.equity(three) for three in hands]) / matchups * THREE_WAY_MATCHUPS


def sampling_seconds():
    return SAMPLED_DEALS * poker_equity_seconds("omaha", 2, time.process_time)


def print_beside(name, job, peer, target):
    """A job is long, so the peer has a turn on either side."""
    before, ours, after = in_turns(peer, lambda: job_seconds(**job), peer, rounds=LONG_ROUNDS)
    theirs = (before + after) / 2
    print_spreads(name, spread(ours), spread(theirs), spread(theirs / ours, "x"), f"{target:g}x")


def main():
    job_seconds(matchups={"games": "short_deck", "players": 2})  # these load the kernels
    for game in (OMAHA, OMAHA5, OMAHA6):
        count_showdowns(game, range(1))

    print_spreads("CPU seconds", "dealsim", "peer", "ratio", "target")
    print_beside("holdem, three-way", {"matchups": {"players": 3}}, ompeval_seconds, 400)
    for game, target in (("omaha", 1), ("omaha5", 0.1)):
        print_beside(game, {"exact_starting_hands": {"games": game, "players": 2}}, sampling_seconds, target)
    some = range(0, multiset_count(BOARD), SIX_CARD_STEP)
    (seconds,) = in_turns(lambda: seconds_each(lambda: count_showdowns(OMAHA6, some)), rounds=LONG_ROUNDS)
    print_spreads("omaha6, estimated", spread(seconds * multiset_count(BOARD) / len(some)))
