"""Pieces of hand histories become rows: of hands, of priced all-ins and offers, and of what is skipped."""

import gc
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.inputs.rooms.all_ins import AllIn, Row
from pipeline.inputs.rooms.clocks import NO_TIME
from pipeline.inputs.rooms.events import UNIT, UNSEEN
from pipeline.inputs.rooms.hand import BadHand
from pipeline.inputs.rooms.pieces import HandsPiece
from pipeline.inputs.rooms.pricing import answer
from pipeline.inputs.rooms.reading import Reading, Settled, Skipped, read_pieces
from pipeline.inputs.rooms.settled_hand import single_hands
from pipeline.inputs.rooms.tables import ALL_INS, HANDS, HOLDERS, MARKS, OFFERS, SKIPPED
from pipeline.job.study import POSITION
from pipeline.poker.rules.cards import CARD_NAMES
from pipeline.poker.rules.catalog import GAMES

_MANY_HANDS = 100  # in a shard
_LETTERS = np.array([*CARD_NAMES, ""], "S2")
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that each step of a course's hash keeps all that came before
_OF_HAND = ("room", "hand_id", "game", "time", "utc_time", "big_blind", "currency", "tournament", "file", "line")


class Records(NamedTuple):
    """Each table also has the position of its row's hand. Who held which hand is a list of names."""

    hands: pa.Table
    all_ins: pa.Table
    offers: pa.Table  # with the `file` and `line` of its hand
    skipped: pa.Table
    marks: pa.Table


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Reading makes many small objects and no cycles, and a search for those would go through all of Numba's too."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collecting()
def read_records(pieces: Iterable[HandsPiece]) -> Records:
    reading = read_pieces(pieces)
    all_ins = priced_all_ins(reading)
    places = pa.table({"file": pa.array(reading.files, pa.string()), "line": pa.array(reading.lines, pa.int64())})
    schema = _typed(pa.schema([*HANDS, *MARKS]))
    found = pa.concat_tables([schema.empty_table(), *(_hands(each, places, schema) for each in reading.batches)])
    found = found.filter(~np.isin(found[POSITION], list(reading.skipped))).sort_by(POSITION).combine_chunks()
    skipped = [
        {"file": reading.files[position], "line": reading.lines[position], **why._asdict(), POSITION: position}
        for position, why in sorted(reading.skipped.items())
    ]
    with_places = pa.schema([*OFFERS, *places.schema])
    return Records(
        found.select([*HANDS.names, POSITION]),
        _with_hands({position: list(all_in.rows()) for position, all_in in all_ins}, found, ALL_INS),
        _with_hands({position: list(all_in.offers()) for position, all_in in all_ins}, found, with_places),
        pa.Table.from_pylist(skipped, _typed(SKIPPED)),
        found.select([*MARKS.names, POSITION]),
    )


def priced_all_ins(reading: Reading) -> list[tuple[int, AllIn]]:
    """The all-ins in order, with their positions. Those whose payments the prices do not explain are skipped."""
    all_ins: dict[int, AllIn] = {}
    for positions, batch, play, settlement in reading.batches:
        if len(hands := np.flatnonzero(batch.is_sound() & play.is_all_shown() & (play.betting.all_in_at >= 0))):
            found = map(AllIn, single_hands(batch, play, settlement, hands))
            all_ins.update(zip(positions[hands].tolist(), found, strict=True))
    questions = (question for all_in in all_ins.values() for question in all_in.questions.values())
    answers = answer(questions, len(reading.lines) >= _MANY_HANDS)
    for position, all_in in all_ins.items():
        try:
            all_in.price(answers)
        except BadHand as cause:
            reading.skipped[position] = Skipped(str(cause), all_in.hand.head.room)
    return [(position, all_ins[position]) for position in sorted(all_ins.keys() - reading.skipped.keys())]


def _hands(settled: Settled, places: pa.Table, schema: pa.Schema) -> pa.Table:
    """A batch's rows of HANDS, with the columns of MARKS."""
    positions, batch, play, settlement = settled
    rooms, ids, times, utc_times, *_, signatures = zip(*batch.heads, strict=True)
    first_board, *further = (_board_texts(cards) for cards in play.boards.cards.swapaxes(0, 1))
    names = map("\0".join, zip(rooms, ids, signatures, strict=True))
    identities = b"".join([hashlib.blake2b(name.encode(), digest_size=8).digest() for name in names])
    course = settlement.stated_pot.astype(np.uint64)
    for cards in play.boards.cards.reshape(batch.size, -1).T:
        course = np.where(cards == UNSEEN, course, course * _MIXER + cards.astype(np.uint64))
    others = pc.utf8_rtrim(pc.binary_join_element_wise(*further, " "), " ") if further else [""] * batch.size
    columns = {
        "room": rooms,
        "hand_id": ids,
        "time": _time_texts(times),
        "game": pa.array(list(GAMES)).take(settlement.games),
        "big_blind": play.big_blind / UNIT,
        "seats": play.dealt_in.sum(axis=1),
        "board": first_board,
        "pot": settlement.stated_pot / UNIT,
        "rake": settlement.rake / UNIT,
        **{name: places[name].take(positions) for name in places.column_names},
        "currency": batch.currencies,
        "tournament": play.is_tournament,
        "other_boards": others,
        "all_in": play.betting.all_in_at >= 0,
        "utc_time": _time_texts(utc_times),
        "identity": np.frombuffer(identities, ">i8").astype(np.int64),
        "course": course.view(np.int64),
        "known_cards": np.bitwise_count(play.holes.sets).sum(axis=1, dtype=np.int64),
        POSITION: positions,
    }
    return pa.table(columns, schema)


def _board_texts(cards: NDArray[np.int8]) -> pa.Array:
    letters = np.ascontiguousarray(_LETTERS[cards])
    return pa.array(letters.view(f"S{2 * cards.shape[1]}")[:, 0], pa.binary()).cast(pa.string())


def _time_texts(times: Sequence[int]) -> pa.Array:
    seconds = np.array(times)
    return pa.array(seconds, pa.timestamp("s"), mask=seconds < NO_TIME // 2).cast(pa.string()).fill_null("")


def _with_hands(rows: dict[int, list[Row]], hands: pa.Table, schema: pa.Schema) -> pa.Table:
    """Rows by the position of their hand, with the columns that they share with it."""
    typed, listed = _typed(schema), [row for own in rows.values() for row in own]
    places = np.searchsorted(hands[POSITION], np.repeat(np.array(list(rows), np.int64), list(map(len, rows.values()))))

    def column(name: str) -> Any:
        return hands[name].take(places) if name in (*_OF_HAND, POSITION) else [row[name] for row in listed]

    return pa.table({name: column(name) for name in typed.names}, typed)


def _typed(schema: pa.Schema) -> pa.Schema:
    fields = (field.with_type(pa.list_(pa.string())) if field.name in HOLDERS else field for field in schema)
    return pa.schema([*fields, (POSITION, pa.int64())])
