"""Random deals per second on one core, in wall time."""

import ctypes
import time
from functools import partial

import poker_equity
from pokerfast import equity as ompeval

from pipeline.poker.rules.catalog import GAMES
from tests.benchmarks.timing import ROUNDS, TURN_SECONDS, in_turns, print_spreads, running_ray, seconds_each, spread
from tests.helpers import PEER_GAMES

# Six-handed, and Hold'em and Omaha also heads-up and at a full table.
PLAYERS = dict.fromkeys(PEER_GAMES, (6,)) | dict.fromkeys(["holdem", "omaha"], (2, 6, 10))
# Of a round, by hole cards. With more cards there are more classes of hand to store, which a short job would not repay.
SEATS = {2: 500_000_000, 4: 250_000_000, 5: 250_000_000, 6: 260_000_000}
SHORT_ROUNDS = 3 * ROUNDS  # the headline figures get more, as the pace may change within any one
PEER_DEALS = 200_000


def dealsim_seconds(run, game, players):
    """For one deal, as are the peers' times."""
    deals = SEATS[GAMES[game].hole_cards] // players
    return run(starting_hands={"games": game, "players": players, "deals": deals})["simulate_seconds"] / deals


def poker_equity_seconds(game, players, clock=time.perf_counter):
    hands = ["*" * GAMES[game].hole_cards] * players
    sample = partial(poker_equity.chunk_from_text, PEER_GAMES[game], hands, samples=PEER_DEALS, threads=1)
    return seconds_each(sample, clock) / PEER_DEALS


def ompeval_sample(texts, seconds):
    """The equities and the deals. Through its C entry point, because `pokerfast.equity` does not tell the deals."""
    players, deals = len(texts), ctypes.c_uint64()
    ranges, equities = (ctypes.c_char_p * players)(*map(str.encode, texts)), (ctypes.c_double * players)()
    ompeval._load().pf_equity(ranges, players, b"", b"", 0, 0.0, 1, seconds, equities, ctypes.byref(deals))
    return list(equities), deals.value


def ompeval_seconds(texts, clock=time.perf_counter):
    started, (_, deals) = clock(), ompeval_sample(texts, TURN_SECONDS)
    return (clock() - started) / deals


def print_pace(run, game, players):
    peers = [partial(poker_equity_seconds, game, players)]
    if game == "holdem" and players <= 6:
        peers.append(partial(ompeval_seconds, ["random"] * players))
    ours, *theirs = in_turns(partial(dealsim_seconds, run, game, players), *peers, rounds=SHORT_ROUNDS)
    beside = [text for peer in theirs for text in (spread(1e-6 / peer), spread(peer / ours, "x"))]
    print_spreads(f"{game}, {players} players", spread(1e-6 / ours), *beside)


def main():
    print_spreads("million deals/s", "dealsim", "poker-equity", "ratio", "OMPEval", "ratio")
    with running_ray() as run:
        for game, table_sizes in PLAYERS.items():
            run(starting_hands={"games": game, "players": list(table_sizes), "deals": 1})
            for players in table_sizes:
                print_pace(run, game, players)
