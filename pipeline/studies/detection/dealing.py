"""The offers that simulated accounts meet."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.cashout.edges import largest_edges
from pipeline.evidence import bets, rank_test
from pipeline.evidence.effects import SAME_EQUITY, offer_equities
from pipeline.evidence.redraws import dead_by_deck
from pipeline.job.study import Shard, as_fractions
from pipeline.poker.equity.pots import Spots
from pipeline.poker.rules.card_sets import card_sets
from pipeline.poker.rules.cards import SUITS
from pipeline.poker.rules.catalog import GAMES
from pipeline.poker.rules.game import Game
from pipeline.poker.sampling.dealing import deal_tables
from pipeline.studies.detection.hand_quality import hand_scores, made_hands
from pipeline.studies.detection.policies import COLLUDING, POT, Offers, OnMembers

_TABLES = ("random", "weak", COLLUDING, "board")  # in the order of their random streams
_LEAST_POT = 4.0  # a pot is x or more with a chance of 4 / x, so about a quarter are 15 big blinds or more


def deal_offers(
    shard: Shard, table: str, board_cards: int, offers: int, most_accounts: int, members: Collection[int] = ()
) -> tuple[Offers, dict[int, OnMembers]]:
    """With the bets on the members' hands, for each count of `members` among those who fold."""
    game, deals, stream = GAMES[shard.cell.game], shard.trials * offers, _TABLES.index(table)
    hands, boards = deal_tables(shard.random_seed(stream, 0), game, shard.cell.players, deals)
    boards = boards[:, :board_cards]
    # Drawn for a whole shard, so that an account's words do not depend on how many accounts follow it.
    words = shard.random_words((6, most_accounts * offers), stream, 1)
    rank_seeds, sides, coins, seeds, fractions, sizes = words[:, :deals]
    seats = all_in_seats(table, game, hands, boards)
    seats = np.where(sides[:, None] >> 63, seats, seats[:, ::-1])  # the account is either one
    all_in = hands[np.arange(deals)[:, None], seats]
    has_folded = (np.arange(shard.cell.players) != seats[:, :, None]).all(axis=1)
    folded = card_sets(hands[has_folded]).reshape(deals, -1)

    dead = folded.sum(axis=1)
    spots = Spots(game, all_in, boards, np.zeros_like(dead), dead)
    unseen = spots.unseen()
    firsts = [folded[:, :count].sum(axis=1) for count in (1, 2)]
    decks = np.column_stack([dead_by_deck(unseen, dead, rank_seeds, rank_test.REDRAWS), *firsts])
    equities = spots.first_equities(decks)
    priced = bets.Offers(game, boards, unseen, dead, offer_equities(spots), seeds)
    decisions, rank_sums = (np.full(deals, False), np.full(deals, True)), (all_in // SUITS).sum(axis=2, dtype=int)
    on_all = [bets.place_bets(priced, cashed_out) for cashed_out in decisions]
    on_pairs = [[bets.place_bets(priced, cashed_out, hand) for hand in folded.T] for cashed_out in decisions]
    columns: tuple[NDArray[Any], ...] = (
        equities[:, :-2],
        equities[:, -2:],
        rank_sums[:, 0] - rank_sums[:, 1],
        coins >> 63 == 1,
        as_fractions(fractions),
        np.minimum(_LEAST_POT / (1 - as_fractions(sizes)), POT),
        np.stack([placed.paid for placed in on_all], axis=1),
        np.transpose([[placed.paid for placed in by_hand] for by_hand in on_pairs], (2, 0, 1, 3)),
        on_all[0].odds,
        np.stack([placed.odds for placed in on_pairs[0]], axis=1),
    )

    def by_account(columns: Iterable[NDArray[Any]]) -> Iterator[NDArray[Any]]:
        return (column.reshape(shard.trials, offers, *column.shape[1:]) for column in columns)

    on_members = {count: OnMembers(*by_account(_on_members(priced, firsts[count - 1]))) for count in members}
    return Offers(*by_account(columns)), on_members


def _on_members(offers: bets.Offers, known: NDArray[np.int64]) -> OnMembers:
    declined, taken = (bets.place_bets(offers, np.full(len(known), did), known, True) for did in (False, True))
    variances = bets.honest_overpricing(offers)[1] * np.bitwise_count(known) / np.bitwise_count(offers.dead)
    deviations = taken.gaps / np.sqrt(variances).clip(SAME_EQUITY)
    return OnMembers(np.stack([declined.paid, taken.paid], axis=1), taken.odds, deviations)


def all_in_seats(table: str, game: Game, hands: NDArray[np.uint8], boards: NDArray[np.uint8]) -> NDArray[np.int64]:
    """Any two, the most mispriced pair, or the two best hands: by their cards alone, or on the board."""
    if table == "random":
        return np.tile([0, 1], (len(hands), 1))
    if table == COLLUDING:
        return np.column_stack(largest_edges(game, hands, boards)[:2])
    scores = hand_scores(hands) if table == "weak" else made_hands(game, hands, boards)
    return np.argsort(-scores, axis=1, kind="stable")[:, :2]
