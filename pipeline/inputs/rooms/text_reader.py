"""The one reader of all text formats. Python reads each hand's heading, and all other lines are read together."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.inputs.rooms import shapes
from pipeline.inputs.rooms.clocks import NO_SUCH_TIME, NO_TIME, hour_of
from pipeline.inputs.rooms.events import MAX_AMOUNT, MAX_SEATS, Events, Ints, Marks, Says
from pipeline.inputs.rooms.hand import CACHED_TEXTS, TOO_LARGE, BadHand, Batch, Head, Table, each_read
from pipeline.inputs.rooms.room import Room
from pipeline.inputs.rooms.text_format import TIME, TextFormat

_TIME = re.compile(TIME)
_SIXTY = [(text, number) for number in range(60) for text in (f"{number}", f"{number:02}")]
_PAST_THE_HOUR = {(minute, second): 60 * m + s for minute, m in _SIXTY for second, s in [*_SIXTY, (None, 0)]}


def read_texts(form: TextFormat, texts: Sequence[str], lost: dict[int, str]) -> Batch | None:
    """Notes, by place, the causes of the hands that it leaves out."""
    if not (headed := each_read(partial(_read_heading, form), texts, lost)):
        return None
    return _read_bodies(form, [head for head, _ in headed], [body for _, body in headed])


def _read_heading(form: TextFormat, text: str) -> tuple[Head, str]:
    """What a hand's heading says, and the rest of its text."""
    if not (found := form.heading_pattern.match(text)):
        raise BadHand("its first line is damaged, or has no time")
    hand_id, title, table, series, date, year, hour, minute, second, zone, other_time = found.group(
        *form.heading_groups
    )
    room = form.room_of(found) if form.room_of else form.room
    hours = hour_of(room.clock, date, year, hour, zone, form.names_seasons)
    (time, utc_time), passed = hours[0], _PAST_THE_HOUR.get((minute, second))
    if passed is None:
        raise BadHand(NO_SUCH_TIME)
    if len(hours) > 1 and other_time and _utc_of(other_time, room) == hours[1][1] + passed:
        time, utc_time = hours[1]
    head = Head(room.name, hand_id, time + passed, utc_time + passed, _table(form, title, table, series), form.uncalled)
    return head, text[found.end() :]


def _utc_of(time: str, room: Room) -> int:
    if not (found := _TIME.search(time)) or not found["zone"]:
        return NO_TIME
    hour = hour_of(room.clock, found["date"], None, found["hour"], found["zone"], False)[0]
    return hour[1] + _PAST_THE_HOUR.get((found["minute"], found["second"]), 0)


@lru_cache(CACHED_TEXTS)
def _table(form: TextFormat, title: str, table: str | None, series: str | None) -> Table:
    return form.read_table(" ".join(title.split()), table or "", series or "")


def _read_bodies(form: TextFormat, heads: list[Head], bodies: Sequence[str]) -> Batch:
    """`bodies` are the hands without their headings."""
    respelled = [body.replace("\ufeff", "") for body in bodies]
    for pattern, replacement in form.respellings:
        respelled = list(map(partial(re.compile(pattern).sub, replacement), respelled))
    encoded = [body.encode(errors="replace") for body in respelled]
    data = b"\n".join([*encoded, shapes.PADDING])
    text, size = np.frombuffer(data, np.uint8), len(heads)
    lines = shapes.Lines(*np.empty((3, np.count_nonzero(text == ord("\n"))), np.int64))
    seats = shapes.Seats(np.zeros(size, np.int64), np.zeros(size, bool), *np.empty((3, size, MAX_SEATS), np.int64))
    count = shapes.find_lines(text, np.cumsum([len(body) + 1 for body in encoded]), lines, seats)
    events, currencies = _events(form, text, shapes.Lines._make(column[:count] for column in lines), seats)

    def names(hand: int) -> list[str]:
        starts, ends = (each[hand, : seats.filled[hand]].tolist() for each in (seats.name_start, seats.name_end))
        return [data[start:end].decode() for start, end in zip(starts, ends, strict=True)]

    def accounts(hand: int) -> list[str]:
        return form.accounts(names(hand), bodies[hand]) if form.accounts else names(hand)

    is_summed_up = _from_first(events, events.kind == Says.SUMMARY, size)
    is_in_place = is_summed_up == (events.kind >= Says.SUMMARY)
    batch = Batch(
        form.habits,
        heads,
        events._replace(kind=np.where(is_in_place, events.kind, Says.NOTHING)),
        currencies,
        names,
        accounts,
    )
    batch.refuse(seats.filled == 0, "it lists no seats")
    batch.refuse(seats.is_muddled, "it lists a seat or a name twice")
    batch.refuse(batch.has(Says.CANCELLED), "the room cancelled it")
    for kind in form.needs:
        what = "its summary has no pot" if kind > Says.SUMMARY else "its deal or its result is missing"
        batch.refuse(~batch.has(kind), f"it is cut off or damaged: {what}")
    batch.refuse(batch.count(Says.SEAT) != seats.filled, "one of its seats is unreadable")
    deals_again = is_summed_up & (events.kind >= Says.DEAL) & (events.kind <= Says.RIVER)
    batch.refuse(_hands_with(events, deals_again, size), "it runs into another hand")
    batch.refuse(_hands_with(events, events.kind == Says.BAD_CARD, size), "it has an unknown card")
    batch.refuse(_hands_with(events, events.amount >= MAX_AMOUNT, size), TOO_LARGE)
    batch.refuse(batch.has(Says.STRANGER), "someone plays but has no seat")
    return batch


def _hands_with(events: Events, marks: Marks, size: int) -> Marks:
    return np.bincount(events.hand[marks], minlength=size) > 0


def _from_first(events: Events, marks: Marks, size: int) -> Marks:
    """The first marked event of each hand, and all after it."""
    firsts, places = np.full(size, len(marks)), np.flatnonzero(marks)
    np.minimum.at(firsts, events.hand[places], places)
    return np.arange(len(marks)) >= firsts[events.hand]


def _events(form: TextFormat, text: shapes.Bytes, lines: shapes.Lines, seats: shapes.Seats) -> tuple[Events, list[str]]:
    """The events of all lines, and each hand's currency, which is that of a stack."""
    currencies = np.full(len(seats.filled), "", object)
    starts, counts, attempts = zip(*_attempts(form, text, lines, seats, currencies), strict=True)
    events = attempts[0]
    if any(len(later.hand) for later in attempts[1:]):
        places = np.repeat(np.concatenate(starts), np.concatenate(counts))
        events = Events._make(map(np.concatenate, zip(*attempts, strict=True))).at(np.argsort(places, kind="stable"))
    return events, currencies.tolist()


def _attempts(
    form: TextFormat, text: shapes.Bytes, lines: shapes.Lines, seats: shapes.Seats, currencies: NDArray[np.object_]
) -> Iterator[tuple[Ints, Ints, Events]]:
    """Where lines start, how many events each has, and those. One with none is tried with its next likeliest name."""
    attempt = 0
    while attempt == 0 or len(lines.hand):
        parts, shape, distinct = _taken_apart(form, text, lines, seats, attempt)
        meanings = list(map(form.meanings, distinct))
        listed = list(chain.from_iterable(meanings))
        counts = np.array(list(map(len, meanings)), np.int64)
        columns = np.array([each[:3] for each in listed], np.int64).reshape(-1, 3).T.copy()
        said = counts[shape]
        events = Events._make(np.empty((len(Events._fields), said.sum()), np.int64))
        shapes.spell_out(lines, parts, shape, shapes.Meanings(np.append(0, counts.cumsum()), *columns), events)
        if attempt:  # these lines have a seated player's name
            events.kind[events.kind == Says.STRANGER] = Says.NOTHING
        signs = [next((each.currency for each in own if each.kind == Says.SEAT), None) for own in meanings]
        stacks = np.flatnonzero(np.array([sign is not None for sign in signs], bool)[shape] & (parts.seat == 0))
        currencies[lines.hand[stacks]] = np.array(signs, object)[shape[stacks]]
        yield lines.start, said, events
        again = np.flatnonzero((said == 0) & (parts.seat >= 0))
        lines, attempt = shapes.Lines._make(column[again] for column in lines), attempt + 1


def _taken_apart(
    form: TextFormat, text: shapes.Bytes, lines: shapes.Lines, seats: shapes.Seats, attempt: int
) -> tuple[shapes.Parts, Ints, list[str]]:
    """The lines' parts, each line's place among the distinct shapes, and those shapes."""
    count, size = len(lines.hand), int((lines.end - lines.start).sum()) + 1
    starts = np.zeros(count + 1, np.int32), np.zeros(count + 1, np.int64)
    by_line = np.empty((2, count), np.int64)
    parts = shapes.Parts(np.empty(size, np.uint8), starts[0], np.empty(size, np.int64), starts[1], *by_line)
    shapes.take_apart(text, lines, seats, attempt, form.has_decimal_commas, parts)
    written = pa.StringArray.from_buffers(count, pa.py_buffer(parts.shape_start), pa.py_buffer(parts.shapes))
    coded = written.dictionary_encode()
    return parts, coded.indices.to_numpy().astype(np.int64), coded.dictionary.to_pylist()
