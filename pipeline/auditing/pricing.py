"""A worker's part of an audit: each offer's exact equities, and what the bets on it paid."""

import hashlib
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.cashout.costs import offer_seconds
from pipeline.cashout.effects import Equities, mean_of_pots, offer_equities
from pipeline.logs.columns import GAME_LIST, Cards, rows_alike
from pipeline.poker.rules.card_sets import CARD_BITS, card_sets
from pipeline.poker.rules.cards import CARDS
from pipeline.poker.rules.catalog import USUAL_GAMES
from pipeline.poker.rules.game import Game

Places = NDArray[np.intp]


def pricing_seconds(offers: pa.Table) -> float:
    return sum(len(pots) * offer_seconds(game, out, players) for game, out, players, pots, _ in _pot_batches(offers))


def price_offers(offers: pa.Table) -> pa.Table:
    """From a table as `OfferLog` gives them. `bets` and `pair_bets` are flat lists, as `Ledger.follow` takes them."""
    from pipeline.cashout import bets

    column = {name: offers[name].combine_chunks() for name in offers.column_names}
    board, dead, face_up = Cards.of(column["board"]), Cards.of(column["dead"]), column["face_up"].to_numpy()
    games, cashed_out = column["game"].to_numpy(), offers["cashed_out"].to_numpy()
    equities, pots = _equities(offers, board, dead.sets)
    seeds = np.frombuffer(b"".join(map(_seed, column["hand_id"].to_pylist(), column["account"].to_pylist())), "<u8")
    hole_cards = np.array([game.hole_cards for game in GAME_LIST])[games]
    holder_of, folded_hands = _folded_hands(column["partners"], dead, hole_cards)

    def some_offers(game: Game, rows: Places) -> bets.Offers:
        own = Equities(*(values[rows] for values in equities))
        return bets.Offers(game, board.of_rows(rows), game.deck ^ face_up[rows], dead.sets[rows], own, seeds[rows])

    paid, pair_paid = np.ones((len(offers), bets.BET_KINDS)), np.ones((len(holder_of), bets.PAIR_BET_KINDS))
    more_suspect, tied, tested = np.zeros((3, len(offers)), np.int64)
    lean, variance = np.zeros((2, len(offers)))
    stands_for_hand = offers["stands_for_hand"].to_numpy()
    for (number, _), rows in rows_alike(games, board.counts):
        these = some_offers(GAME_LIST[number], rows)
        paid[rows], more_suspect[rows], tied[rows], tested[rows] = bets.place_bets(these, cashed_out[rows])
        lean[rows], variance[rows] = bets.honest_overpricing(these)
        if len(hands := np.flatnonzero(np.isin(holder_of, rows[stands_for_hand[rows]]))):
            these, decisions = some_offers(GAME_LIST[number], holder_of[hands]), cashed_out[holder_of[hands]]
            pair_paid[hands] = bets.place_bets(these, decisions, folded_hands[hands]).paid
    paid[~stands_for_hand] = 1  # every offer stores its rank among its redraws, but only one of a hand is evidence

    kept = ["hand", "number", "hand_id", "account", "time", "hole", "board", "cashed_out", "paid", "partners"]
    columns = {name: column[name] for name in kept} | {
        "game": pa.array([game.name for game in GAME_LIST]).take(games),
        "opponents": _in_hands(_of_main_pots(column["opponents"]), hole_cards),
        "dead": _in_hands(dead.texts, hole_cards),
        "pot": pots,
        "pots": np.diff(column["pots"].offsets).astype(np.int64),
        "public_equity": equities.public,
        "real_equity": equities.real,
        "more_suspect_redraws": more_suspect,
        "tied_redraws": tied,
        "tested": (tested > 0) & stands_for_hand,
        "honest_lean": (lean * pots * cashed_out).astype(np.float32),
        "honest_spread": (np.sqrt(variance) * pots * cashed_out).astype(np.float32),
        "bets": pa.FixedSizeListArray.from_arrays(paid.astype(np.float32).ravel(), bets.BET_KINDS),
        "pair_bets": pa.ListArray.from_arrays(
            column["partners"].offsets.to_numpy() * bets.PAIR_BET_KINDS, pair_paid.astype(np.float32).ravel()
        ),
    }
    return pa.table(columns)


def _pot_batches(offers: pa.Table) -> Iterator[tuple[Game, int, int, Places, Places]]:
    """For each game, size of board and number of players: its pots, by their places among all, and their offers."""
    opponents = offers["opponents"].combine_chunks()
    owners, held = pc.list_parent_indices(opponents).to_numpy(), pc.utf8_length(opponents.flatten()).to_numpy() // 2
    games, out = offers["game"].to_numpy()[owners], pc.utf8_length(offers["board"]).to_numpy()[owners] // 2
    for (number, board_cards, cards), pots in rows_alike(games, out, held):
        yield GAME_LIST[number], board_cards, 1 + cards // GAME_LIST[number].hole_cards, pots, owners[pots]


def _equities(offers: pa.Table, board: Cards, dead: NDArray[np.int64]) -> tuple[Equities, NDArray[np.float64]]:
    """By offer, over all its pots; and the sum of those pots."""
    hole, face_up = Cards.of(offers["hole"].combine_chunks()), offers["face_up"].to_numpy()
    opponents = Cards.of(pc.list_flatten(offers["opponents"]).combine_chunks())
    sizes = pc.list_flatten(offers["pots"]).to_numpy()
    public, real, effects = np.zeros(len(sizes)), np.zeros(len(sizes)), np.zeros((len(sizes), CARDS))
    for game, _, players, pots, owners in _pot_batches(offers):
        hands = np.hstack([hole.of_rows(owners), opponents.of_rows(pots)]).reshape(len(pots), players, game.hole_cards)
        exposed = face_up[owners] ^ card_sets(hands) ^ board.sets[owners]
        priced = offer_equities(game, hands, board.of_rows(owners), exposed, dead[owners])
        public[pots], real[pots], effects[pots] = priced
    owners = pc.list_parent_indices(offers["pots"].combine_chunks()).to_numpy()
    return mean_of_pots(Equities(public, real, effects), owners, sizes), np.bincount(owners, sizes).astype(np.float64)


def _folded_hands(partners: pa.ListArray, dead: Cards, sizes: NDArray[np.int64]) -> tuple[Places, NDArray[np.int64]]:
    """For each entry of `partners`: its offer, and its hand as a card set."""
    offers = pc.list_parent_indices(partners).to_numpy()
    places = np.arange(len(offers)) - partners.offsets.to_numpy()[offers]
    starts = dead.lists.offsets.to_numpy()[offers] + places * sizes[offers]
    running = np.append(0, CARD_BITS[dead.lists.values.to_numpy()].cumsum())  # it may wrap round; differences do not
    return offers, running[starts + sizes[offers]] - running[starts]


def _of_main_pots(opponents: pa.ListArray) -> pa.Array:
    """The pot with the most players."""
    owners, texts = pc.list_parent_indices(opponents).to_numpy(), opponents.flatten()
    return texts.take(np.lexsort((-pc.utf8_length(texts).to_numpy(), owners))[opponents.offsets.to_numpy()[:-1]])


def _in_hands(texts: pa.Array, sizes: NDArray[np.int64]) -> pa.Array:
    for size in set(USUAL_GAMES) & set(np.unique(sizes).tolist()):
        texts = pc.if_else(sizes == size, pc.replace_substring_regex(texts, f"(.{{{2 * size}}})", r"\1 "), texts)
    return pc.utf8_rtrim_whitespace(texts)


def _seed(hand_id: str, account: str) -> bytes:
    """From the offer's own names, so that no other row of the log can change its redraws."""
    return hashlib.sha256(f"{hand_id}\0{account}".encode()).digest()[:8]
