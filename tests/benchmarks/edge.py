"""The edge of a deal before the flop, in wall time: every pair or triple, public and real. And bankroll's pace."""

import time
from functools import partial
from itertools import cycle
from math import comb

import numpy as np
import poker_equity
from pokerfast import equity as ompeval

from pipeline.poker.rules.cards import card_text
from pipeline.poker.rules.catalog import GAMES
from pipeline.poker.sampling.dealing import deal_tables
from tests.benchmarks.timing import in_turns, print_spreads, running_ray, seconds_each, spread
from tests.helpers import PEER_GAMES

DEALS = {  # of a round, by game and players: about two seconds
    "holdem": {6: 60_000, 9: 30_000, 10: 25_000},
    "omaha": {6: 15_000, 9: 8000, 10: 6000},
    **{game: {6: 8000} for game in ("omaha5", "omaha6", "omaha_hilo", "omaha5_hilo")},
    **{game: {6: 60_000} for game in ("short_deck", "short_deck_trips")},
}
THREE_WAY_DEALS = (10_000, 100_000)
BANKROLL_PATHS = 30  # of 1,000 hands


def dealsim_seconds(run, keys):
    """For one deal, as is the peer's time."""
    return run(edge=keys)["simulate_seconds"] / keys["deals"]


def peer_timer(game, players, size=2):
    """`poker-equity` takes many seconds over a deal, so a turn prices as many groups as fit, each from a new deal."""
    if game == "holdem":
        enumerate_boards = ompeval.equity
    else:  # its one short deck stands for both
        enumerate_boards = partial(poker_equity.exact_from_text, PEER_GAMES[game.removesuffix("_trips")])
    deals = deal_tables(np.random.SeedSequence(1), GAMES[game], players, 1000)[0].tolist()
    tables = cycle([list(map(card_text, deal)) for deal in deals])

    def price_group():
        hands = next(tables)
        enumerate_boards(hands[:size], dead="")
        enumerate_boards(hands[:size], dead="".join(hands[size:]))

    return lambda: seconds_each(price_group, time.perf_counter) * comb(players, size)


def print_pace(label, ours, peer):
    ours, peer = in_turns(ours, peer)
    print_spreads(label, spread(1e6 * ours), spread(1e3 * peer), spread(peer / ours, "x"))


def print_bankroll_pace(run):
    keys = {"players": 9, "paths": BANKROLL_PATHS, "hands": 1000}
    deals = keys["paths"] * keys["hands"]
    run(bankroll=keys | {"paths": 1})
    bankroll, edge = in_turns(
        lambda: run(bankroll=keys)["simulate_seconds"] / deals,
        partial(dealsim_seconds, run, {"players": 9, "deals": deals}),
    )
    print(
        f"bankroll, holdem, 9 players: {spread(1e6 * bankroll)} us, {spread(100 * edge / bankroll, '%')} of that pace"
    )


def main():
    """The job that warms the worker is a whole one, in which it meets most public equities of two-card hands."""
    print("The peer is OMPEval for holdem, and poker-equity for the rest.")
    print_spreads("a deal", "dealsim, us", "peer, ms", "ratio")
    with running_ray() as run:
        for game, deals_by_players in DEALS.items():
            run(edge={"games": game, "players": 6, "deals": deals_by_players[6]})
            for players, deals in deals_by_players.items():
                ours = partial(dealsim_seconds, run, {"games": game, "players": players, "deals": deals})
                print_pace(f"{game}, {players} players", ours, peer_timer(game, players))
        print_bankroll_pace(run)


def three_way():
    """Public terms are remembered as they are met, so a longer job is quicker. Each round's worker starts with none."""

    def on_a_new_worker(deals):
        keys = {"players": 9, "all_in_players": 3}
        with running_ray() as run:
            run(edge=keys | {"deals": 1})
            return dealsim_seconds(run, keys | {"deals": deals})

    print_spreads("holdem, 9 players", "dealsim, us", "OMPEval, ms", "ratio")
    for deals in THREE_WAY_DEALS:
        print_pace(f"{deals:,} deals", partial(on_a_new_worker, deals), peer_timer("holdem", 9, size=3))
