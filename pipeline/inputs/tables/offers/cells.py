"""Each row of an offer log, checked by itself. A bad row is kept, with its cause."""

import re
import unicodedata
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.errors import InputError
from pipeline.inputs.facts import Facts
from pipeline.inputs.tables.amounts import read_amounts
from pipeline.inputs.tables.columns import CARD, Cards, Games, Marks, cannot_be_dealt, matches, read_cards, tidied
from pipeline.inputs.tables.offers.holders import listed_holders, typed_holders
from pipeline.inputs.tables.rows import EMPTY_CELLS, Chunk, cell_text
from pipeline.inputs.tables.times import read_times
from pipeline.poker.rules.all_in import AllIn, check_hand_size, usual_game
from pipeline.poker.rules.cards import card_text, parse_cards
from pipeline.poker.rules.catalog import USUAL_GAMES
from pipeline.support.messages import counted

_YES = {"true", "yes", "1", "1.0", "1,0", "t", "y", "wahr", "ja", "vrai", "oui", "verdadero", "sí", "si"}
_NO = {"false", "no", "0", "0.0", "0,0", "f", "n", "falsch", "nein", "faux", "non", "falso"}
_ROUNDED = r"^\d([.,]\d+)?[eE]\+\d+$"  # as 245123456701 becomes 2.45123E+11
_ROUNDED_CAUSE = (
    "an id in it is rounded, like 2.45E+11, so different ones may look alike. Export the ids again, as text."
)
_HOLDERS = {"dead": "dead_accounts", "opponents": "opponent_accounts"}
_NOUNS = {"dead": "dead card", "opponents": "opposing card"}
_CARD_COLUMNS = ("hole", "opponents", "board", "dead", "exposed")


class RowReader:
    """Checks the rows of chunks. It notes in `facts` what the whole log has to agree on."""

    def __init__(self, game: str | None, facts: Facts) -> None:
        self.games, self._facts, self._is_history = Games(game, facts), facts, False

    def read(self, chunk: Chunk) -> pa.Table:
        """Cards become tidy text and card sets, and holders lists of names. Times and amounts have two readings."""
        chunk, self._is_history = self._without_yes_or_no_paid(chunk), "room" in chunk.columns
        hand_ids, accounts = self._tidy(_ids(chunk, "hand_id")), self._tidy(_ids(chunk, "account"))
        groups = self._tidy(_ids(chunk, "group"))
        (hole, board, dead, exposed), unreadable = zip(
            *(read_cards(chunk.texts(name)) for name in ("hole", "board", "dead", "exposed")), strict=True
        )
        opponents, has_misfits = _opponents(chunk.texts("opponents"), hole.counts)
        games, is_guessed, fits_no_game = self.games.read(chunk.texts("game"), hole.counts)
        is_bad = np.any(unreadable, axis=0) | has_misfits | fits_no_game
        is_bad |= cannot_be_dealt(games, board, [hole, opponents, dead, exposed])
        decisions, is_undecided = tidied(chunk.texts("cashed_out"), "^(true|false)$", _decision)
        cashed_out = matches(decisions, "true")
        partners, partner_faults = self._holders(chunk, "dead", dead, hole, accounts)
        rivals, rival_faults = self._holders(chunk, "opponents", opponents, hole, accounts)
        (pot, pot_faults), (paid, paid_faults) = (read_amounts(chunk, name, self._facts) for name in ("pot", "paid"))

        causes = np.full(len(is_bad), "", object)  # of several, the last one stands
        causes[(np.fmax(paid.with_point, paid.with_comma) > 0) & ~cashed_out] = (
            "it has a sum paid, but no cash out. Correct cashed_out, or leave paid empty."
        )
        for named, holders in (("opponent_accounts", [partners, rivals]), ("dead_accounts", [partners])):
            causes[_names_one_twice(accounts, holders)] = (
                f"with its {named} it has an account twice, or the row's own. Leave an unknown player's name empty."
            )
        causes[np.isnan(np.fmax(pot.with_point, pot.with_comma))] = "its pot is empty. Write a number, such as 197.50."
        faults = rival_faults | partner_faults | paid_faults | pot_faults
        if is_undecided.any() or is_bad.any():
            cells = {name: chunk.texts(name).to_pylist() for name in ("game", "cashed_out", *_CARD_COLUMNS)}
            for row in np.flatnonzero(is_bad | is_undecided).tolist():
                faults[row] = self._cause({name: column[row] for name, column in cells.items()})
        causes[list(faults)] = list(faults.values())
        causes[self._are_rounded(hand_ids) | self._are_rounded(accounts) | self._are_rounded(groups)] = _ROUNDED_CAUSE
        causes[~matches(accounts, ".")] = "its account is empty. Fill it in."
        causes[~matches(hand_ids, ".")] = "its hand_id is empty. Fill it in."
        causes[list(chunk.faults)] = list(chunk.faults.values())

        size, rooms = len(is_bad), chunk.texts("room")
        columns = {
            "file": pa.repeat(chunk.file, size),
            "line": chunk.lines,
            "is_text": np.full(size, bool(chunk.delimiter)),
            "cause": pa.array(causes, pa.string()),
            "time": chunk.texts("time"),
            **read_times(chunk.texts("time"), self._facts),
            "room": rooms,  # empty unless it is from a hand history
            "big_blind": chunk.columns["big_blind"].to_numpy(float) if self._is_history else np.ones(size),
            "hand_id": hand_ids,
            "account": accounts,
            "partners": partners,
            "rivals": rivals,
            "group": pc.if_else(pc.is_in(pc.ascii_lower(groups), pa.array(EMPTY_CELLS)), "", groups),
            "game": games,  # a place in GAME_LIST
            "is_guessed": is_guessed,
            "hole": hole.texts,
            "opponents": opponents.texts,
            "board": board.texts,
            "dead": dead.texts,
            "face_up": hole.sets | opponents.sets | board.sets | exposed.sets,
            "unchosen": board.sets | dead.sets,
            "cashed_out": cashed_out,
        }
        for name, amounts in {"pot": pot, "paid": paid}.items():
            columns |= {f"{name}_{field}": values for field, values in amounts._asdict().items()}
        rows = pa.table(columns).filter(~chunk.is_empty()) if is_bad.any() else pa.table(columns)
        for room in pc.value_counts(rows["room"]).to_pylist():
            self._facts.note("rows", room["values"], room["counts"])
        for currency in chunk.texts("currency").unique().to_pylist() if self._is_history else ():
            self._facts.note("currency", currency)
        return rows

    def _without_yes_or_no_paid(self, chunk: Chunk) -> Chunk:
        texts = chunk.texts("paid")
        is_answer = matches(texts, "(?i)^(true|false|yes|no)$")
        if not is_answer.any() or (~is_answer & matches(texts, ".")).any():
            return chunk
        self._facts.note("paid is an answer")
        return chunk._replace(columns={name: column for name, column in chunk.columns.items() if name != "paid"})

    def _holders(
        self, chunk: Chunk, of: str, cards: Cards, hole: Cards, accounts: pa.Array
    ) -> tuple[pa.ListArray, dict[int, str]]:
        """A name for each hand in the column `of`, or none at all. Also, by row, the faults of cells."""
        name, (hands, odd_cards) = _HOLDERS[of], np.divmod(cards.counts, hole.counts.clip(1))
        cells = chunk.columns.get(name, pd.Series(dtype=object)).dropna()
        if len(cells) and pd.api.types.is_list_like(cells.iloc[0]):
            names = listed_holders(chunk.columns[name])
        else:
            names = typed_holders(_ids(chunk, name), hands > 1, accounts)
        counts, owners = np.diff(names.offsets), pc.list_parent_indices(names).to_numpy()
        faults = {
            row: f"its {name} has {counted(counts[row], 'name')} for {counted(cards.counts[row], _NOUNS[of])}. "
            f"Give one for each hand of {hole.counts[row]}, in the order of `{of}`, with bars between them."
            for row in np.flatnonzero((counts > 0) & ((counts != hands) | (odd_cards != 0))).tolist()
        }
        faults |= dict.fromkeys(owners[self._are_rounded(names.values)].tolist(), _ROUNDED_CAUSE)
        return pa.ListArray.from_arrays(names.offsets, self._tidy(names.values)), faults

    def _tidy(self, names: pa.Array) -> pa.Array:
        if self._is_history:  # no program has padded or rounded its names
            return names
        return tidied(names, "^([!-~]([ -~]*[!-~])?)?$", lambda name: unicodedata.normalize("NFC", name).strip())[0]

    def _are_rounded(self, names: pa.Array) -> Marks:
        return matches(names, _ROUNDED) & (not self._is_history)

    def _cause(self, cells: dict[str, str]) -> str:
        try:
            hole, opponents, board, dead, exposed = (_cards(name, cells[name]) for name in _CARD_COLUMNS)
            if game := self.games.of_row(cells["game"]):
                check_hand_size(game, hole)
            elif len(hole) not in USUAL_GAMES:
                return f"its hole, {card_text(hole[:12])!r}, must be 2 cards for Hold'em, or 4, 5 or 6 for Omaha."
            words, size = _words(cells["opponents"]), len(hole)
            if any(len(word) == 1 for word in words):
                words = [opponents[first : first + size] for first in range(0, len(opponents), size)]
            AllIn(game or usual_game([hole, *words]), [hole, *words], board, dead, exposed)
            _decision(cells["cashed_out"])
        except InputError as error:
            return str(error)
        raise AssertionError(f"the checks of a column and of a row disagree on {cells}")


def _ids(chunk: Chunk, name: str) -> pa.Array:
    def whole(cell: Any) -> Any:
        """pandas turns whole numbers to floats beside an empty cell. Past 2^53 they have lost digits."""
        if not isinstance(cell, float) or not cell.is_integer():
            return cell
        return str(int(cell)) if abs(cell) <= 2**53 else f"{cell:e}"

    column = chunk.columns.get(name)
    if column is not None and (column.dtype == object or pd.api.types.is_float_dtype(column)):
        chunk = chunk._replace(columns={name: column.astype(object).map(whole)})
    return chunk.texts(name)


def _opponents(texts: pa.Array, sizes: NDArray[np.int64]) -> tuple[Cards, Marks]:
    """The opponents' cards, and the cells that are not hands of those sizes: as words, or as a run of single cards."""
    words, is_bad = tidied(texts, f"^({CARD})+( ({CARD})+)*$", lambda text: " ".join(map(card_text, _words(text))))
    cards, fits = Cards.of(words), matches(words, f"(^| ){CARD}( |$)")
    for size in set(USUAL_GAMES) & set(np.unique(sizes).tolist()):
        fits |= (sizes == size) & matches(words, f"^({CARD}){{{size}}}( ({CARD}){{{size}}})*$")
    return cards, is_bad | ~fits | (cards.counts % sizes.clip(1) != 0)


def _words(text: str) -> list[list[int]]:
    try:
        return [cards for word in re.split(r"[\s,;|/]+", cell_text(text)) if (cards := parse_cards(word))]
    except InputError:
        return [[card] for card in parse_cards(text)]


def _cards(column: str, text: str) -> list[int]:
    try:
        return parse_cards(cell_text(text))
    except InputError as error:
        if column == "opponents":  # each word may keep to an order of its own
            with suppress(InputError):
                return [card for word in _words(text) for card in word]
        raise InputError(f"in {column}, {error}") from None


def _decision(text: str) -> str:
    answer = text.strip().lower()
    if answer not in _YES and answer not in _NO:
        raise InputError(f"its cashed_out is {answer[:20]!r}. Write true or false, yes or no, 1 or 0.")
    return str(answer in _YES).lower()


def _names_one_twice(accounts: pa.Array, holders: list[pa.ListArray]) -> NDArray[np.int64]:
    """The rows in which a name comes twice among the account and its holders."""
    rows = np.concatenate([np.arange(len(accounts)), *(pc.list_parent_indices(each).to_numpy() for each in holders)])
    names = pa.concat_arrays([pa.array([""]), accounts, *(each.flatten() for each in holders)])
    numbers = names.dictionary_encode().indices.to_numpy()[1:]  # no name is 0
    named = np.sort((rows << 32 | numbers)[numbers > 0])
    return named[1:][named[1:] == named[:-1]] >> 32
