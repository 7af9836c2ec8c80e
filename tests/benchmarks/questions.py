"""Batches of spots, and ranges, in a warm process. Each is timed from text to its answer."""

import time
from functools import partial

import numpy as np
import pandas as pd
from pokerfast import equity as ompeval

import pipeline
from pipeline.poker.equity import head_to_head
from pipeline.poker.ranges.combos import combo_cards
from pipeline.poker.ranges.range import Range
from pipeline.poker.rules.card_columns import card_texts
from pipeline.poker.rules.catalog import HOLDEM
from pipeline.poker.sampling.dealing import deal_tables
from pipeline.poker.tables.hand_classes import classes_of, hand_classes
from pipeline.questions import question
from tests.benchmarks.sampling import ompeval_sample, ompeval_seconds
from tests.benchmarks.timing import LONG_ROUNDS, ROUNDS, in_turns, print_spreads, seconds_each, spread
from tests.poker.peers import xiapl_question

SPOTS, PEER_SPOTS = 100_000, 100
PAIRS = [("10%", "15%"), ("15%", "28%"), ("30%", "50%")]
TRIPLES = [("10%", "15%", "20%"), ("15%", "28%", "50%")]
SAMPLED_DEALS = 20_000_000  # about what the default error takes
SHORT_RUNS, SHORT_SECONDS = 2000, 0.005  # they tell the peer's variance to about 3%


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


def unmet(ranges, board):
    """A question whose texts are read again, and whose table of showdowns is loaded again."""
    question._range.cache_clear()
    head_to_head._all_cases.cache_clear()
    return pipeline.equity(ranges, board)


def print_two_ranges(shares, board):
    """On the turn, xiapl is the quicker peer. Both sides get the same text."""
    ranges, is_turn = list(map(spelled_out, shares)), len(board) == 8
    peer = xiapl_question(ranges, board) if is_turn else partial(ompeval.equity, ranges, board=board)
    rounds = ROUNDS if board else LONG_ROUNDS
    ours, theirs = in_turns(timer(partial(unmet, ranges, board)), partial(seconds_each, peer), rounds=rounds)
    print_timing(f"{' v '.join(shares)}, {board or 'preflop'}{'*' * is_turn}", ours, theirs)


def ompeval_variance_ratio(ranges):
    """Of its equities, over that of as many independent deals. It draws one new hand a deal, and keeps the others."""
    players = pipeline.equity(ranges, deals=10 * SAMPLED_DEALS)["players"]
    equities, errors = (np.array([player[key] for player in players]) for key in ("equity", "equity_se"))
    runs = (ompeval_sample(ranges, SHORT_SECONDS) for _ in range(SHORT_RUNS))
    return np.mean([(found - equities) ** 2 * deals / errors**2 for found, deals in runs]) / (10 * SAMPLED_DEALS)


def print_sampled(shares):
    ranges = list(map(spelled_out, shares))
    ours, peer = in_turns(
        timer(lambda: (question._range.cache_clear(), pipeline.equity(ranges, deals=SAMPLED_DEALS)), SAMPLED_DEALS),
        partial(ompeval_seconds, ranges, time.process_time),
    )
    print_timing(f"{' '.join(shares)}, a million", 1e6 * ours, 1e6 * peer)
    print_timing("  peer to the same error", 1e6 * ours, 1e6 * peer * ompeval_variance_ratio(ranges))


def main():
    print_spreads("CPU ms", "dealsim", "OMPEval, or xiapl (*)", "ratio")
    for players in (2, 3):
        print_batch(players)
    for board in ("", "Qh8h3c", "Qh8h3c7d"):
        for shares in PAIRS:
            print_two_ranges(shares, board)
    for shares in TRIPLES:
        print_sampled(shares)
    (seconds,) = in_turns(timer(partial(head_to_head._all_cases.__wrapped__.__wrapped__, HOLDEM)))
    print_spreads("all showdowns, built once", spread(1e3 * seconds))
