"""Batches of spots, and ranges, in a warm process. Each is timed from text to its answer."""

import time
from functools import partial

import numpy as np
import pandas as pd
from pokerfast import equity as ompeval

import pipeline
from pipeline.poker.ranges.combos import combo_cards
from pipeline.poker.ranges.range import Range
from pipeline.poker.rules.card_columns import card_texts
from pipeline.poker.rules.catalog import HOLDEM
from pipeline.poker.sampling.dealing import deal_tables
from pipeline.poker.tables.hand_classes import classes_of, hand_classes
from tests.benchmarks.sampling import ompeval_seconds
from tests.benchmarks.timing import in_turns, print_spreads, seconds_each, spread

SPOTS, PEER_SPOTS = 100_000, 100
SAMPLED, SAMPLED_DEALS = ["15%", "28%", "50%"], 20_000_000


def spelled_out(text):
    """OMPEval has no percentages."""
    hands = Range.from_text(HOLDEM, text)
    return ",".join(hand_classes(HOLDEM).names[np.unique(classes_of(HOLDEM, combo_cards(hands.combos, 2)))])


def timer(work, pieces=1):
    """Of one piece of the work, which is first done once untimed."""
    work()
    return lambda: seconds_each(work) / pieces


def print_timing(name, ours, peer):
    print_spreads(name, spread(1e3 * ours), spread(1e3 * peer), spread(peer / ours, "x"))


def print_batch(players):
    """Of six-handed deals, in which the others have folded. The table has each equity with and without their cards."""
    hands, _ = deal_tables(np.random.SeedSequence(1), HOLDEM, 6, SPOTS)
    frame = pd.DataFrame({"hands": card_texts(hands[:, :players]), "dead": card_texts(hands[:, players:])})
    some = [(spot.hands.split(), spot.dead.replace(" ", "")) for spot in frame[:PEER_SPOTS].itertuples()]
    ours, real, public = in_turns(
        timer(lambda: pipeline.equities(frame), SPOTS),
        timer(lambda: [ompeval.equity(held, dead=dead) for held, dead in some], PEER_SPOTS),
        timer(lambda: [ompeval.equity(held) for held, _ in some], PEER_SPOTS),
    )
    print_timing(f"a spot of {players}", ours, real + public)
    print_timing("  peer without public", ours, real)


def print_two_ranges(board):
    ranges = ["15%", "28%"]
    remembering, forgetting, peer = in_turns(
        timer(lambda: pipeline.equity(ranges, board)),
        timer(lambda: (heads_up._known_matchups.cache_clear(), pipeline.equity(ranges, board))),
        timer(partial(ompeval.equity, list(map(spelled_out, ranges)), board=board)),
    )
    print_timing(f"15% v 28%, {board or 'preflop'}", remembering, peer)
    if not board:
        print_timing("  matchups never met", forgetting, peer)


def main():
    print_spreads("CPU ms", "dealsim", "OMPEval", "ratio")
    for players in (2, 3):
        print_batch(players)
    for board in ("", "Qh8h3c"):
        print_two_ranges(board)
    ours, peer = in_turns(
        timer(lambda: pipeline.equity(SAMPLED, deals=SAMPLED_DEALS), SAMPLED_DEALS),
        partial(ompeval_seconds, list(map(spelled_out, SAMPLED)), time.process_time),
    )
    print_timing("a million deals of 3 ranges", 1e6 * ours, 1e6 * peer)
