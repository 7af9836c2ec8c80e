"""A worker's part of an audit: each offer's exact equities, and what the bets on it paid."""

import hashlib
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.evidence import bets, loss
from pipeline.evidence.effects import Equities, equities_over_pots
from pipeline.evidence.weights import BET_KINDS, PAIR_BET_KINDS, Floats
from pipeline.inputs.tables.columns import Cards
from pipeline.poker.equity.pots import Places, rows_alike, spots_alike
from pipeline.poker.rules.card_sets import CARD_BITS
from pipeline.poker.rules.cards import SUITS
from pipeline.poker.rules.catalog import GAME_LIST, SHORT_DECK, USUAL_GAMES
from pipeline.poker.rules.game import Game


def with_prices(offers: pa.Table, have_new_names: bool) -> pa.Table:
    """Offers of the whole log. One is priced again if its shard saw only some of its pots, or another name."""
    pots, priced_pots = pc.list_value_length(offers["pots"]).to_numpy(), offers["priced_pots"].fill_null(0).to_numpy()
    is_priced = (pots == priced_pots) & ((pots == 1) | (offers["pot"].to_numpy() == offers["priced_pot"].to_numpy()))
    columns = dict(zip(offers.column_names, offers.columns, strict=True))
    if len(again := np.flatnonzero(~is_priced | have_new_names)):
        places = np.arange(len(offers))
        places[again] = len(offers) + np.arange(len(again))
        for name, column in price_offers(offers.take(again)).items():
            columns[name] = pa.concat_arrays([offers[name].combine_chunks(), column]).take(places)
    shown = {"game": pa.array([game.name for game in GAME_LIST]).take(offers["game"]), "pots": pots.astype(np.int64)}
    return pa.table(columns | shown | {"opponents": columns["opponent_hands"], "dead": columns["dead_hands"]})


class _Priced:
    """Offers as `collect_offers` gives them, with their equities, for `bets`."""

    def __init__(self, offers: pa.Table) -> None:
        self.column = column = {name: offers[name].combine_chunks() for name in offers.column_names}
        self.board, self.dead = Cards.of(column["board"]), Cards.of(column["dead"])
        self._games, self._is_guessed = offers["game"].to_numpy(), offers["is_guessed"].to_numpy()
        self.hole_cards = np.array([game.hole_cards for game in GAME_LIST])[self._games]
        self.equities, self.pots = _equities(offers, self.board, self.dead.sets)
        self.holder_of, self.folded_hands = _folded_hands(column["partners"], self.dead, self.hole_cards)
        names = column["hand_id"].to_pylist(), column["account"].to_pylist()
        self._seeds = np.frombuffer(b"".join(map(_seed, *names)), "<u8")

    def alike(self) -> Iterator[tuple[Game, Places]]:
        """The rows of each game and street."""
        for (number, _, guessed), rows in rows_alike(self._games, self.board.counts, self._is_guessed):
            yield _most_selective(GAME_LIST[number]) if guessed else GAME_LIST[number], rows

    def at(self, game: Game, rows: Places) -> bets.Offers:
        unseen, own = game.deck ^ self.column["face_up"].to_numpy()[rows], (each[rows] for each in self.equities)
        return bets.Offers(
            game, self.board.of_rows(rows), unseen, self.dead.sets[rows], Equities(*own), self._seeds[rows]
        )


def bets_on_hands(offers: pa.Table, is_known: NDArray[np.bool]) -> tuple[Floats, Floats]:
    """Every kind of bet, and its odds, on some folded hands together. `is_known` marks the entries of `partners`."""
    priced, cashed_out = _Priced(offers), offers["cashed_out"].to_numpy()
    known, (paid, odds) = np.zeros(len(offers), np.int64), np.ones((2, len(offers), BET_KINDS))
    np.add.at(known, priced.holder_of, priced.folded_hands * is_known)
    for game, rows in priced.alike():
        paid[rows], _, _, odds[rows] = bets.place_bets(priced.at(game, rows), cashed_out[rows], known[rows], True)
    return paid, odds


def price_offers(offers: pa.Table) -> dict[str, pa.Array]:
    """Columns for offers as `collect_offers` gives them. The bets are flat lists, which `Numbered` unpacks."""
    priced = _Priced(offers)
    column, hole_cards, holder_of = priced.column, priced.hole_cards, priced.holder_of
    cashed_out, is_guessed, face_up = (offers[name].to_numpy() for name in ("cashed_out", "is_guessed", "face_up"))
    holes, opponents = Cards.of(column["hole"]), Cards.of(column["main_opponents"])

    (paid, odds), can_be_tested = np.ones((2, len(offers), BET_KINDS)), np.zeros(len(offers), bool)
    (pair_paid, pair_odds), gaps = np.ones((2, len(holder_of), PAIR_BET_KINDS)), np.zeros(len(holder_of))
    (lean, variance), terms = np.zeros((2, len(offers))), np.zeros((len(offers), loss.TERMS), np.float16)
    for game, rows in priced.alike():
        these = priced.at(game, rows)
        paid[rows], can_be_tested[rows], _, odds[rows] = bets.place_bets(these, cashed_out[rows])
        lean[rows], variance[rows] = bets.honest_overpricing(these)
        terms[rows] = loss.forecast_terms(these, holes.sets[rows], opponents.sets[rows], lean[rows])
        if len(hands := np.flatnonzero(np.isin(holder_of, rows))):
            placed = bets.place_bets(
                priced.at(game, holder_of[hands]), cashed_out[holder_of[hands]], priced.folded_hands[hands]
            )
            pair_paid[hands], _, gaps[hands], pair_odds[hands] = placed

    figures = {
        "priced_pot": priced.pots,
        "priced_pots": np.diff(column["pots"].offsets),
        "public_equity": priced.equities.public,
        "real_equity": priced.equities.real,
        "can_be_tested": can_be_tested,
        "lean": lean,  # these two are for a pot of 1
        "variance": variance,
        "board_cards": priced.board.counts.astype(np.int8),
        "rank_lead": _rank_sums(holes, hole_cards) - _rank_sums(opponents, hole_cards),
        "may_be_short_deck": is_guessed & (hole_cards == SHORT_DECK.hole_cards) & (face_up & SHORT_DECK.stripped == 0),
    }
    columns = {name: pa.array(values) for name, values in figures.items()}
    columns |= {
        "opponent_hands": _in_hands(column["main_opponents"], hole_cards),
        "dead_hands": _in_hands(priced.dead.texts, hole_cards),
        "forecast_terms": pa.FixedSizeListArray.from_arrays(terms.view(np.uint16).ravel(), loss.TERMS),  # their bits
    }
    for name, values in {"bets": paid, "odds": odds}.items():
        columns[name] = pa.FixedSizeListArray.from_arrays(values.astype(np.float32).ravel(), BET_KINDS)
    for name, values in {"pair_bets": pair_paid, "pair_odds": pair_odds, "hand_gaps": gaps[:, None]}.items():
        starts = column["partners"].offsets.to_numpy() * values.shape[1]
        columns[name] = pa.ListArray.from_arrays(starts, values.astype(np.float32).ravel())
    return columns


def _most_selective(guess: Game) -> Game:
    """Hi-lo cannot be told from the cards. Its allowance for folds covers both games, so no flag rests on the guess."""
    return next((game for game in GAME_LIST if game.low and game.hole_cards == guess.hole_cards), guess)


def _rank_sums(hands: Cards, sizes: NDArray[np.int64]) -> NDArray[np.int8]:
    """By row, the sum of the ranks of its first hand, which has `sizes` cards."""
    cards = hands.lists
    running, starts = np.append(0, (cards.values.to_numpy() // SUITS).cumsum(dtype=int)), cards.offsets.to_numpy()[:-1]
    return (running[starts + sizes] - running[starts]).astype(np.int8)


def _equities(offers: pa.Table, board: Cards, dead: NDArray[np.int64]) -> tuple[Equities, NDArray[np.float64]]:
    """By offer, over all its pots; and the sum of those pots."""
    owners = pc.list_parent_indices(offers["pots"].combine_chunks()).to_numpy()
    sizes, opponents = pc.list_flatten(offers["pots"]).to_numpy(), pc.list_flatten(offers["opponents"])
    hands = Cards.of(pc.binary_join_element_wise(offers["hole"].take(owners), opponents, "").combine_chunks())
    exposed = (offers["face_up"].to_numpy() ^ board.sets)[owners] ^ hands.sets
    pots = spots_alike(offers["game"].to_numpy()[owners], hands.lists, board.lists.take(owners), exposed, dead[owners])
    return equities_over_pots(pots, owners, sizes), np.bincount(owners, sizes).astype(np.float64)


def _folded_hands(partners: pa.ListArray, dead: Cards, sizes: NDArray[np.int64]) -> tuple[Places, NDArray[np.int64]]:
    """For each entry of `partners`: its offer, and its hand as a card set."""
    offers = pc.list_parent_indices(partners).to_numpy()
    places = np.arange(len(offers)) - partners.offsets.to_numpy()[offers]
    starts = dead.lists.offsets.to_numpy()[offers] + places * sizes[offers]
    running = np.append(0, CARD_BITS[dead.lists.values.to_numpy()].cumsum())  # it may wrap round; differences do not
    return offers, running[starts + sizes[offers]] - running[starts]


def _in_hands(texts: pa.Array, sizes: NDArray[np.int64]) -> pa.Array:
    for size in set(USUAL_GAMES) & set(np.unique(sizes).tolist()):
        texts = pc.if_else(sizes == size, pc.replace_substring_regex(texts, f"(.{{{2 * size}}})", r"\1 "), texts)
    return pc.utf8_rtrim_whitespace(texts)


def _seed(hand_id: str, account: str) -> bytes:
    """From the offer's own names, so that no other row of the log can change its redraws."""
    return hashlib.sha256(f"{hand_id}\0{account}".encode()).digest()[:8]
