"""Whole rooms of six-handed Hold'em, with freshly dealt cards: honest players, lone cheats, rings and clubs."""

import numpy as np
import pandas as pd

from pipeline.evidence import bets
from pipeline.evidence.effects import offer_equities
from pipeline.evidence.loss import forecast_terms
from pipeline.poker.equity.pots import Spots
from pipeline.poker.rules.card_columns import card_texts
from pipeline.poker.rules.card_sets import card_sets
from pipeline.poker.rules.catalog import HOLDEM
from pipeline.poker.sampling.dealing import deal_tables
from pipeline.studies.detection.dealing import all_in_seats

START, DAYS = pd.Timestamp("2026-03-01"), 30
HABITS = {
    "never": lambda deals: deals["chance"] < 0,
    "always": lambda deals: deals["chance"] >= 0,
    "random": lambda deals: deals["chance"] < 0.3,
    "favourite": lambda deals: deals["public"] > 0.5,
    "underdog": lambda deals: deals["public"] < 0.5,
    "low_cards": lambda deals: deals["rank_lead"] < 0,
    "well_ahead": lambda deals: deals["public"] > 0.62,
    "large_pots": lambda deals: deals["pot"] > deals["pot"].median(),
    "with_an_ace": lambda deals: deals["hole"].str.contains("A"),
}
# `gain` is in big blinds, after the fee, by the folded hands that the cheat knows.
CHEATS = {
    "full": lambda deals: deals["gain"] > 0,
    "quarter": lambda deals: (deals["gain"] > 0) & (deals["chance"] < 0.25),
    "selective": lambda deals: deals["gain"] > 1,
    "noisy": lambda deals: (deals["gain"] > 1) | (deals["chance"] < 0.05),
    "decoy": lambda deals: (deals["gain"] > 0) == (deals["pot"] >= 15),
}
RINGS = ["full", "selective", "noisy"] * 4


def dealt(count, seed, folds="weak", board_cards=3, least_pot=10):
    """The hands, [deal, seat, card] with the account's first and its opponent's next; the boards; and a log's columns.

    `knowing_2` is the equity with the first two folded hands known. A pot is x or more with a chance of least_pot / x.
    """
    random = np.random.default_rng(seed)
    hands, boards = deal_tables(np.random.SeedSequence(seed), HOLDEM, 6, count)
    boards, order, deals = boards[:, :board_cards], random.random((count, 6)), np.arange(count)[:, None]
    order[deals, all_in_seats(folds, HOLDEM, hands, boards)] -= 1
    hands = hands[deals, order.argsort(axis=1)]
    known = np.column_stack([card_sets(hands[:, 2 : 2 + folded]) for folded in (0, 1, 2, 4)])
    equities = Spots(HOLDEM, hands[:, :2], boards, known[:, 0], known[:, -1]).first_equities(known)
    cards = {"hole": hands[:, :1], "opponents": hands[:, 1:2], "dead": hands[:, 2:]}
    log = pd.DataFrame(equities, columns=["public", "knowing_1", "knowing_2", "knowing_4"]).assign(
        **{name: card_texts(held).to_pandas() for name, held in cards.items()},
        board=card_texts(boards[:, None]).to_pandas() if board_cards else "",
        pot=np.minimum(least_pot / (1 - random.random(count)), 200).round(2),
        chance=random.random(count),
        rank_lead=(hands[:, :2] // 4).sum(axis=2, dtype=int) @ [1, -1],
    )
    return hands, boards, log


def decided(deals, ways, known=4):
    """Whether each is cashed out, by its entry of `ways`."""
    deals = deals.assign(gain=deals["pot"] * (0.99 * deals["public"] - deals[f"knowing_{known}"]))
    ways, cashed_out = np.broadcast_to(ways, len(deals)), np.zeros(len(deals), bool)
    for way in set(ways):
        cashed_out |= (ways == way) & (HABITS | CHEATS)[way](deals).to_numpy()
    return cashed_out


def room(seed, accounts=3000, offers=15, cheats=(), groups=(), size=40, at_table=3, **dealing):
    """A log over DAYS. `cheats` has a way for each lone cheat, and `groups` one for each ring or club, or "mixed".

    A group has `size` further accounts, who have an offer with at_table - 1 others among the folded. Names say the
    truth: `honest-7`, `cheat-2`, `full0-39`. The column `informed` is what each cash out took from the room.
    """
    random, habits = np.random.default_rng([seed, 1]), np.array(list(HABITS))
    names = [f"cheat-{at}" if at < len(cheats) else f"honest-{at}" for at in range(accounts)]
    names += [f"{way}{number}-{member}" for number, way in enumerate(groups) for member in range(size)]
    ways = np.concatenate([cheats, np.resize(habits, accounts - len(cheats)), np.repeat(groups, size)])
    ways = np.where(ways == "mixed", np.resize(habits, len(ways)), ways)

    def others(own, among, count):
        """Different ones, from 0 to `among`."""
        steps = np.sort(random.integers(among - count, size=(len(own), count))) + np.arange(1, count + 1)
        return (own[:, None] + random.permuted(steps, axis=1)) % among

    own = np.tile(np.arange(len(names)), offers)
    seats, in_group = others(own, accounts, 5), own >= accounts
    group, member = np.divmod(own[in_group] - accounts, size)
    seats[in_group, 1:at_table] = accounts + size * group[:, None] + others(member, size, at_table - 1)
    seats = [pd.Series(np.array(names)[seat]) for seat in (own, *seats.T)]

    deals = dealt(len(own), seed, **dealing)[2]
    cashed_out = np.where(in_group, decided(deals, ways[own], at_table - 1), decided(deals, ways[own]))
    seconds = random.permutation(len(own)) * (DAYS * 86_400 // len(own))
    log = deals[["hole", "opponents", "board", "dead", "pot"]].assign(
        hand_id=deals.index + seed * 10**9,
        time=(START + pd.to_timedelta(seconds, "s")).astype(str),
        account=seats[0],
        opponent_accounts=seats[1],
        dead_accounts=seats[2].str.cat(seats[3:], "|"),
        cashed_out=cashed_out,
        informed=(cashed_out & np.isin(ways[own], list(CHEATS)))
        * deals["pot"]
        * (deals["public"] - deals["knowing_4"]),
    )
    return log.sort_values("time", ignore_index=True)


def loss_rooms(count, seed, folds, board_cards, cheating=0.1):
    """The same deals as one room for each habit and cheat. It gives the names, `loss_sums` arguments and true gains.

    `one_hand` and `two_hands` know just those. A `picker` plays the most mispriced pair, from either side. A
    `hidden_picker` has an offer only when he is the overpriced one, so that he always cashes out.
    """

    def priced(count, seed, folds):
        hands, boards, deals = dealt(count, seed, folds, board_cards)
        dead, holes, opponents = card_sets(hands[:, 2:]), card_sets(hands[:, 0]), card_sets(hands[:, 1])
        spots = Spots(HOLDEM, hands[:, :2], boards, 0 * dead, dead)
        offers = bets.Offers(HOLDEM, boards, spots.unseen(), dead, offer_equities(spots), None)
        lean, variance = bets.honest_overpricing(offers)
        gaps = (deals["public"] - deals["knowing_4"]).to_numpy()
        return deals, [forecast_terms(offers, holes, opponents, lean), gaps, deals["pot"].to_numpy(), variance]

    deals, plain = priced(count, seed, folds)
    is_cheat = np.arange(count) % round(1 / cheating) == 0
    picked = priced(3 * is_cheat.sum(), seed + 1, "colluding")[1]
    picks = {"picker": np.arange(is_cheat.sum()), "hidden_picker": np.flatnonzero(picked[1] > 0)[: is_cheat.sum()]}
    cheats = {way: decided(deals, way) for way in CHEATS}
    cheats |= {"one_hand": decided(deals, "full", 1), "two_hands": decided(deals, "full", 2)}
    for habit in [*HABITS, "mixed"]:
        honest = decided(deals, np.resize(list(HABITS), count) if habit == "mixed" else habit)
        for cheat in ["none", *cheats, *picks]:
            terms, gaps, pots, variances = columns = [column.copy() for column in plain]
            for column, theirs in zip(columns, picked, strict=True) if cheat in picks else ():
                column[is_cheat] = theirs[picks[cheat]]
            is_informed = is_cheat & (cheat != "none")
            cashed_out = np.where(is_informed, cheats.get(cheat, gaps > 0), honest)
            arguments = terms, cashed_out, gaps, pots, variances, np.zeros(count, int)
            yield habit, cheat, arguments, (is_informed & cashed_out) * pots * gaps


def rings_flagged(tables):
    """The rings and clubs, such as `full0`, of which most accounts are in a flagged group."""
    accounts = tables.accounts.assign(ring=tables.accounts["account"].str.rpartition("-")[0])
    shares = accounts["group"].isin(tables.groups.query("flagged")["group"]).groupby(accounts["ring"]).mean()
    return list(shares.index[shares > 0.5])
