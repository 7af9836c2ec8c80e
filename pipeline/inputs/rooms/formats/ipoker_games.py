"""iPoker's games become events, many at a time. The parser knows no document types, and expands no entities."""

import json
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xml2arrow import Xml2ArrowError, XmlToArrowParser

from pipeline.inputs.rooms.clocks import NO_SUCH_TIME, NO_TIME, hour_of
from pipeline.inputs.rooms.events import MAX_AMOUNT, MAX_SEATS, Events, Ints, Marks, Says
from pipeline.inputs.rooms.hand import (
    CACHED_TEXTS,
    TOO_LARGE,
    BadHand,
    Batch,
    Head,
    Structure,
    Table,
    Uncalled,
    known_game,
    millionths,
    read_cards,
)
from pipeline.inputs.rooms.room import Format
from pipeline.poker.rules.cards import CARD_NAMES
from pipeline.poker.rules.catalog import OMAHA

_TOURNAMENT_TAGS = ("tournamentcode", "tourcode", "tournamentname")
# Tables of text, with a row for each child of an element. A part of a game is its head or a round.
_ROWS = {
    "games": ("/all", {"nothing": "game/@nothing"}),
    "parts": ("/all/game", {"time": "general/startdate"}),
    "players": ("/all/game/general/players", {name: f"player/@{name}" for name in ("name", "chips", "win")}),
    "steps": (
        "/all/game/round",
        {"no": "action/@no", "type": "action/@type", "mover": "action/@player", "sum": "action/@sum"}
        | {"dealt": "cards/@type", "holder": "cards/@player", "cards": "cards"},
    ),
    "session": (
        "/session",
        {tag: f"general/{tag}" for tag in ("gametype", "uncalled_bet_enabled", *_TOURNAMENT_TAGS)},
    ),
}
_MOVES = {
    "0": Says.FOLD,
    "1": Says.SMALL_BLIND,
    "2": Says.BIG_BLIND,
    "3": Says.CALL,
    "4": Says.CHECK,
    "5": Says.BET,
    "6": Says.RAISE_TO,
    "7": Says.ALL_IN,
    "8": Says.NOTHING,  # he sits out
    "9": Says.NOTHING,
    "15": Says.ANTE,
    "23": Says.RAISE_TO,
}
_DEALS = {"Pocket": Says.DEALT, "Flop": Says.FLOP, "Turn": Says.TURN, "River": Says.RIVER}
_CARDS = {
    suit.upper() + spelling: card
    for card, (rank, suit) in enumerate(map(tuple, CARD_NAMES))
    for spelling in (rank, rank.replace("T", "10"))
}
_ID = re.compile(r"""<game gamecode=["']([\w-]{1,40})["']""")
# The betting may be in the player's language, as SL is French for no limit.
_TYPE = re.compile(
    r"(?P<game>.*?) ?\b(?:NL|PL|SL|LZ|LP|БЛ|(?i:no limit|pot limit)|(?P<fixed>F?L|(?i:limit)))\b"
    r"(?: (?P<small>[^/]+)/(?P<big>[^/]+?)(?: Ante.*)?)?"
)
# A comma or a point before one or two last digits is the decimal mark. Any other groups digits.
_AMOUNT = re.compile(
    r"([^\d\s-]{0,4})\s?([0-9]{1,30}|[0-9]{1,3}(?:[,.\s'][0-9]{3}){1,9})(?:[,.]([0-9]{1,2}))?\s?([^\d\s.,]{0,4})"
)
# A date that does not start with its year starts with its day.
_TIME = re.compile(
    r"(?a)(?:(\d{4}[/-]\d\d?[/-]\d\d?)|(\d\d?)[./-](\w{1,3})[./-](\d{4})) (\d\d?):([0-5]\d)(?::([0-5]\d))?"
)
_FIRST_YEAR_WITHOUT_UNCALLED = "2018"

Tables = dict[str, pa.RecordBatch]


class _Session(NamedTuple):
    game: str  # "" for the Omaha of five cards or more
    big_blind: int
    is_tournament: bool
    structure: Structure
    returns_uncalled: bool


@cache
def _parser() -> XmlToArrowParser:
    tables = [
        {
            "name": table,
            "xml_path": path,
            "levels": ["game", "part", "row"][: path.count("/")],
            "fields": [
                {"name": name, "xml_path": f"{path}/{within}", "data_type": "Utf8", "nullable": True}
                for name, within in columns.items()
            ],
        }
        for table, (path, columns) in _ROWS.items()
    ]
    with tempfile.TemporaryDirectory() as folder:  # it takes its settings only from a file
        settings = Path(folder, "settings.yaml")
        settings.write_text(json.dumps({"parser_options": {"trim_text": True}, "tables": tables}))
        return XmlToArrowParser(settings)


def _parsed(texts: Sequence[str]) -> Tables:
    try:
        tables = _parser().parse("".join(["<all>", *texts, "</all>"]).encode(errors="replace"))
    except Xml2ArrowError as error:
        raise BadHand(f"it is cut off or is not valid XML: {str(error)[:100]}") from None
    if len(tables["games"]) != len(texts):
        raise BadHand("it is cut off or is not valid XML: it is not one game")
    return tables


def _malformed(texts: Sequence[str], first: int = 0) -> Iterator[tuple[int, str]]:
    """The place and the cause of each text that does not parse, found by halving the list."""
    try:
        _parsed(texts)
    except BadHand as cause:
        if half := len(texts) // 2:
            yield from _malformed(texts[:half], first)
            yield from _malformed(texts[half:], first + half)
        else:
            yield first, str(cause)


def read_games(form: Format, texts: Sequence[str], sessions: Sequence[str], lost: dict[int, str]) -> Batch | None:
    texts = [text + "</game>" if text.endswith("</round>") else text for text in texts]  # if more is gone, replays tell
    try:
        tables = _parsed(texts)
    except BadHand:
        lost.update(_malformed(texts))
        texts, sessions = ([each for place, each in enumerate(own) if place not in lost] for own in (texts, sessions))
        tables = _parsed(texts)
    return _Games(tables, len(texts)).batch(form, texts, sessions) if texts else None


class _Games:
    """Each distinct text in a column is read once. One that is unreadable gives its games a cause, and counts as 0."""

    def __init__(self, tables: Tables, size: int) -> None:
        self._size, self._causes = size, dict[int, str]()
        self._parts, self._steps = tables["parts"], tables["steps"]
        self._players = tables["players"].filter(pc.not_equal(tables["players"]["name"], ""))  # not the empty seats
        self._first_player = _numbers(self._players, "game").searchsorted(np.arange(size + 1))

    def batch(self, form: Format, texts: Sequence[str], sessions: Sequence[str]) -> Batch:
        players, steps = self._players, self._steps
        actions, deals = (steps.filter(steps[column].is_valid()) for column in ("type", "dealt"))
        dealt, cards = (
            self._read(deals, "dealt", lambda kind: _DEALS.get(kind, Says.NOTHING)),
            self._read(deals, "cards", _known_cards),
        )
        is_pocket, counts = dealt == Says.DEALT, self._read(deals, "cards", lambda text: len(text.split()))
        hole_cards = np.zeros(self._size, np.int64)
        np.maximum.at(hole_cards, _numbers(deals, "game"), counts * is_pocket)
        is_partly_hidden = is_pocket & (cards > 0) & (self._read(deals, "cards", lambda text: "X" in text.upper()) > 0)
        is_first = np.diff(_numbers(deals, "game"), prepend=-1) > 0
        heads = self._heads(form, texts, sessions, hole_cards.tolist())

        moves, amounts = self._read(actions, "type", _move), self._read(actions, "sum", _money)
        big_blinds = np.array([head.table.big_blind for head in heads])[_numbers(actions, "game")]
        moves[(moves == Says.BIG_BLIND) & (big_blinds > 0) & (amounts > big_blinds)] = Says.BOTH_BLINDS
        order, winnings = self._read(actions, "no", _whole_number), self._read(players, "win", _money)
        numbered = np.sort(_numbers(actions, "game") << 32 | order)
        self._refuse(numbered[1:][np.diff(numbered) == 0] >> 32, "two of its actions have one number")

        seats, movers, holders = self._seats((actions, "mover", moves != Says.NOTHING), (deals, "holder", is_pocket))
        events = _in_order(
            (players, 0, Says.SEAT, seats, self._read(players, "chips", _money), 0),
            (players, 0, np.where(winnings > 0, Says.COLLECTS, Says.NOTHING), seats, winnings, 0),
            (deals, -2, np.where(is_pocket & is_first, Says.DEAL, Says.NOTHING), 0, 0, 0),
            (deals, -1, np.where(is_partly_hidden, Says.SHOWS, dealt), holders, 0, cards),
            (actions, order, moves, movers, amounts, 0),
        )
        names, starts = players["name"], self._first_player.tolist()
        stacks = players["chips"].take(pa.array(starts[:-1], mask=np.diff(starts) == 0)).to_pylist()
        currencies = [
            "" if head.table.is_tournament else _sign(stack) for head, stack in zip(heads, stacks, strict=True)
        ]
        batch = Batch(
            form.habits, heads, events, currencies, lambda game: names[starts[game] : starts[game + 1]].to_pylist()
        )
        batch.causes.update(self._causes)
        has_posts = batch.has(Says.ANTE, Says.SMALL_BLIND, Says.BIG_BLIND, Says.BOTH_BLINDS)
        batch.refuse(~has_posts | ~batch.has(Says.DEAL), "it is cut off or damaged: its blinds or its deal are missing")
        return batch

    def _heads(self, form: Format, texts: Sequence[str], sessions: Sequence[str], hole_cards: list[int]) -> list[Head]:
        timed, heads = self._parts.filter(self._parts["time"].is_valid()), []
        times = dict(zip(_numbers(timed, "game").tolist(), timed["time"].to_pylist(), strict=True))
        for game, (text, session, count) in enumerate(zip(texts, sessions, hole_cards, strict=True)):
            try:
                heads.append(_head(form, text, _session(session), times.get(game, ""), count))
            except BadHand as cause:
                self._causes[game] = str(cause)
                heads.append(Head(form.room.name, "", NO_TIME, NO_TIME, Table(OMAHA, 0)))
        return heads

    def _seats(self, *users: tuple[pa.RecordBatch, str, Marks]) -> Iterator[Ints]:
        """Those of the players, and then of the names in the marked rows of other tables."""
        games, names = _numbers(self._players, "game"), self._players["name"].dictionary_encode()
        seats, keys = np.arange(len(games)) - self._first_player[games], games << 32 | names.indices.to_numpy()
        rising = keys.argsort()
        keys, seats = np.append(keys[rising], np.iinfo(np.int64).max), np.minimum(seats, MAX_SEATS)
        self._refuse(keys[1:][np.diff(keys) == 0] >> 32, "it lists a seat or a name twice")
        self._refuse(games[seats == MAX_SEATS], "it lists too many seats")
        yield seats
        for rows, column, marks in users:
            wanted = (
                _numbers(rows, "game") << 32
                | pc.index_in(rows[column], names.dictionary).fill_null(2**31 - 1).to_numpy()
            )
            found = keys.searchsorted(wanted)
            self._refuse(_numbers(rows, "game")[marks & (keys[found] != wanted)], "someone plays but has no seat")
            yield np.append(seats[rising], 0)[found] * marks

    def _read(self, rows: pa.RecordBatch, column: str, read: Callable[[str], int]) -> Ints:
        coded, values = rows[column].fill_null("").dictionary_encode(), []
        places = coded.indices.to_numpy()
        for place, text in enumerate(coded.dictionary.to_pylist()):
            try:
                values.append(read(text))
            except BadHand as cause:
                values.append(0)
                self._refuse(_numbers(rows, "game")[places == place], str(cause))
        return np.array(values, np.int64)[places]

    def _refuse(self, games: Ints, cause: str) -> None:
        for game in games.tolist():
            self._causes.setdefault(game, cause)


def _numbers(rows: pa.RecordBatch, level: str) -> Ints:
    return rows[f"<{level}>"].to_numpy().astype(np.int64)


def _in_order(*groups: tuple[Any, ...]) -> Events:
    """Each group is some rows, their order within a part of a game, and the other columns of their events."""
    columns = [np.broadcast_arrays(_numbers(rows, "game"), _numbers(rows, "part"), *rest) for rows, *rest in groups]
    games, parts, order, *rest = (np.concatenate(each).astype(np.int64) for each in zip(*columns, strict=True))
    return Events(games, *rest).at(np.argsort((games << 20 | parts) << 21 | order + 2, kind="stable"))


def _head(form: Format, text: str, session: _Session, time: str, hole_cards: int) -> Head:
    if not (named := _ID.match(text)):
        raise BadHand("its id is missing or damaged")
    if not (found := _TIME.fullmatch(time)):
        raise BadHand(NO_SUCH_TIME)
    date, day, month, year, hour, minute, second = found.groups()
    if not date:
        date, year = (f"{year}-{month}-{day}", None) if month.isdigit() else (f"{month} {day}", year)
    start, passed = hour_of(form.room.clock, date, year, hour, None, True)[0], 60 * int(minute) + int(second or 0)
    is_modern = session.returns_uncalled or (year or date) >= _FIRST_YEAR_WITHOUT_UNCALLED
    uncalled = Uncalled.LEFT_OUT if is_modern else Uncalled.LIKELY_INCLUDED
    return Head(form.room.name, named[1], start[0] + passed, start[1] + passed, _table(session, hole_cards), uncalled)


@lru_cache(1000)
def _session(head: str) -> _Session:
    try:  # a table's name may have a bare ampersand
        rows = _parser().parse(f"{head.replace('&', ' ')}</session>".encode(errors="replace"))["session"].to_pylist()
    except Xml2ArrowError:
        rows = []
    if not rows or not (kind := (fields := rows[0])["gametype"]):
        raise BadHand("the head of its session, which has the game and the stakes, is missing or damaged")
    if not (found := _TYPE.fullmatch(" ".join(kind[:200].split()))):
        raise BadHand(f"dealsim lacks its game: {kind[:60]}")
    is_tournament = any(fields[tag] for tag in _TOURNAMENT_TAGS) or not found["big"]
    big_blind = 0 if is_tournament else _money(found["small" if found["fixed"] else "big"])
    structure = Structure.FIXED_LIMIT if found["fixed"] else Structure.BIG_BET
    return _Session(found["game"], big_blind, is_tournament, structure, fields["uncalled_bet_enabled"] == "true")


@lru_cache(1000)
def _table(session: _Session, hole_cards: int) -> Table:
    """Only the cards tell which Omaha it is."""
    game = known_game(session.game) if session.game or hole_cards <= OMAHA.hole_cards else OMAHA
    if game.hole_cards == OMAHA.hole_cards < hole_cards:
        game = known_game(f"{hole_cards} Card Omaha" + " Hi/Lo" * bool(game.low))
    if game.hole_cards != hole_cards:
        raise BadHand("its players are dealt too many or too few cards for the game")
    return Table(game, session.big_blind, session.is_tournament, session.structure)


def _move(kind: str) -> int:
    if kind not in _MOVES:
        raise BadHand(f"it has an unknown action: of type {kind[:20]}")
    return _MOVES[kind]


def _whole_number(text: str) -> int:
    if not re.fullmatch("[0-9]{1,6}", text):
        raise BadHand("one of its actions has no number")
    return int(text)


@lru_cache(CACHED_TEXTS)
def _known_cards(text: str) -> int:
    """The cards that are shown, packed. A hidden one is written X."""
    return read_cards([word for word in text.upper().split() if word != "X"], _CARDS)


@lru_cache(CACHED_TEXTS)
def _money(text: str) -> int:
    if not (found := _AMOUNT.fullmatch(text)):
        raise BadHand(f"one of its amounts is missing, or is no number: {text[:20]!r}")
    if (amount := millionths("".join(filter(str.isdigit, found[2])) + f".{found[3] or ''}")) >= MAX_AMOUNT:
        raise BadHand(TOO_LARGE)
    return amount


@lru_cache(CACHED_TEXTS)
def _sign(amount: str | None) -> str:
    found = _AMOUNT.fullmatch(amount or "")
    return found[1] or found[4] if found else ""
