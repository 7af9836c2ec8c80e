"""Print a simulated offer log. No real hand or player is in it.

python examples/simulate_offer_log.py > examples/simulated_offers.csv
"""

import random

import numpy as np
import pandas as pd

from pipeline.cashout.edges import largest_edges
from pipeline.poker.rules.cards import card_text
from pipeline.poker.rules.catalog import HOLDEM
from pipeline.poker.sampling.dealing import deal_tables


def simulated_log(hands_played: int = 150, honest_accounts: int = 10, seed: int = 1) -> pd.DataFrame:
    """Six-handed Hold'em, all-in before the flop. In every fifth hand, two colluders pick the most mispriced pair."""
    choices = random.Random(seed)
    hands, boards = deal_tables(np.random.SeedSequence(seed), HOLDEM, 6, hands_played)
    edges = largest_edges(HOLDEM, hands[::5], boards[::5, :0])
    honest = [f"sim-honest-{number:02d}" for number in range(1, honest_accounts + 1)]
    rows = []
    for number, deal in enumerate(hands.tolist()):
        if number % 5 == 0:
            seats = [int(edges.insured_seat[number // 5]), int(edges.other_seat[number // 5])]
            accounts, decisions = choices.sample(["sim-colluder-1", "sim-colluder-2"], 2), [True, False]
        else:
            seats, accounts = [0, 1], choices.sample(honest, 2)
            decisions = [choices.random() < 0.4 for _ in seats]
        dead = "".join(card_text(hand) for seat, hand in enumerate(deal) if seat not in seats)
        pot = choices.randrange(200, 800) / 2
        for seat, other, account, cashed_out in zip(seats, seats[::-1], accounts, decisions, strict=True):
            cards = card_text(deal[seat]), card_text(deal[other]), "", dead
            rows.append([f"{number + 1:05d}", account, *cards, pot, str(cashed_out).lower(), "simulated"])
    columns = ["hand_id", "account", "hole", "opponents", "board", "dead", "pot", "cashed_out", "source"]
    return pd.DataFrame(rows, columns=columns)


if __name__ == "__main__":
    print(simulated_log().to_csv(index=False, lineterminator="\n"), end="")
