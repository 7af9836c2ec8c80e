"""The edge of one deal before the flop: every pair of hands, public and real. And bankroll's pace beside it."""

from itertools import combinations

import numpy as np
import poker_equity
from pokerfast import equity as ompeval

from pipeline.poker.cards import card_text
from pipeline.poker.dealing import deal_tables
from pipeline.poker.games import GAMES
from tests.benchmarks.timing import best_cpu_seconds, core_seconds, print_row, run_timings, start_up_seconds

DEALS = {"holdem": {6: 200_000, 9: 150_000, 10: 100_000}, "omaha": {6: 70_000, 9: 40_000, 10: 30_000}}
PEERS = {
    "holdem": ("OMPEval", 5, lambda pair, dead: ompeval.equity(pair, dead=dead)),
    "omaha": ("poker-equity", 1, lambda pair, dead: poker_equity.exact_from_text("omaha", pair, dead=dead)),
}


def peer_seconds(game, players):
    """For one deal. `poker-equity` takes a quarter of a minute, so it is timed on every sixth pair, once."""
    _, deals, enumerate_boards = PEERS[game]
    spots = []
    for deal in deal_tables(np.random.SeedSequence(1), GAMES[game], players, deals)[0].tolist():
        hands = list(map(card_text, deal))
        spots += [(list(pair), "".join(hand for hand in hands if hand not in pair)) for pair in combinations(hands, 2)]
    timed, tries = (spots, 3) if game == "holdem" else (spots[::6], 1)
    seconds = best_cpu_seconds(
        lambda: [enumerate_boards(pair, cards) for pair, dead in timed for cards in ("", dead)], tries
    )
    return seconds * len(spots) / len(timed) / deals


def main():
    print_row("a deal", "dealsim, us", "peer", "peer, ms", "ratio")
    ours = {}
    for game, deals_by_players in DEALS.items():
        start_up = start_up_seconds("edge", {"games": game, "players": 9}, {"deals": 1})
        for players, deals in deals_by_players.items():
            timings = run_timings({"edge": {"games": game, "players": players, "deals": deals}})
            ours[game, players] = seconds = (timings["simulate_seconds"] - start_up) / deals
            peer = peer_seconds(game, players)
            print_row(
                f"{game}, {players} players",
                f"{1e6 * seconds:.0f}",
                PEERS[game][0],
                f"{1e3 * peer:,.0f}",
                f"{peer / seconds:,.0f}x",
            )
    keys = {"players": 9, "paths": DEALS["holdem"][9] // 1000, "hands": 1000}
    seconds = core_seconds("bankroll", keys, {"paths": 1, "hands": 1}) / DEALS["holdem"][9]
    print(
        f"bankroll, holdem, 9 players: {1e6 * seconds:.0f} us a deal, {ours['holdem', 9] / seconds:.0%} of edge's pace"
    )
