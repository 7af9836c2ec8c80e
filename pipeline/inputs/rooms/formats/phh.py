"""PHH: a hand is a TOML document, or one of the tables of a `.phhs` file. It has no cash outs."""

import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from functools import lru_cache
from typing import Any

import rtoml

from pipeline.inputs.rooms.clocks import NO_SUCH_TIME, NO_TIME, times_of, zone_named
from pipeline.inputs.rooms.events import MAX_AMOUNT, MAX_SEATS, UNIT, Says, event, joined
from pipeline.inputs.rooms.formats import ggpoker, pokerstars
from pipeline.inputs.rooms.hand import (
    CACHED_TEXTS,
    TOO_LARGE,
    BadHand,
    Batch,
    Habits,
    Head,
    Table,
    Uncalled,
    each_read,
    read_cards,
)
from pipeline.inputs.rooms.room import DocumentFormat, Room
from pipeline.poker.rules.cards import CARD_NAMES
from pipeline.poker.rules.catalog import GAMES

_INDENT = r"^[ \t\ufeff\0]{0,20}+"
SIGNATURE = re.compile(rf"""{_INDENT}["']?(?:variant|starting_stacks)["']?[ \t]{{0,40}}=""", re.MULTILINE)
# Names that start with an underscore, or hold a dot, are tables of a user's own fields.
TABLE_NAME = re.compile(rf"""{_INDENT}\[ *(?:[^\W_][\w-]*|"[^"\n]*"|'[^'\n]*') *\][ \t]*(?:#.*)?\n""", re.MULTILINE)
_KEY = re.compile(rf"""{_INDENT}["']?([\w.-]++)["']?[ \t]*+=(?=[ \t]*+["'\[{{\w+-])""", re.MULTILINE)
# From a key on: its line, and those that look like more of its value, a comment or a damaged field.
_VALUE = re.compile(
    r"""[^\n=]*+=[ \t]*+(?:("{3}|'{3})(?s:.*?)\1)?.*+"""
    r"""(?:\s++(?:["'#\[\],}=a-z_]|[-+\d._]++[ \t]*+(?:[,\]#]|$))[^\n\0]*+$)*+""",
    re.MULTILINE,
)

# By variant and number of hole cards. The first of a variant is the usual one.
_GAMES = {
    "NT": {2: "holdem"},
    "FT": {2: "holdem"},
    "NS": {2: "short_deck"},
    "PO": {4: "omaha", 5: "omaha5", 6: "omaha6"},
    "FO/8": {4: "omaha_hilo", 5: "omaha5_hilo"},
}
_ACTION = re.compile(
    r"d dh p(?P<dealt>\d\d?) (?P<hole>\S+)|d db (?P<board>\S+)"
    r"|p(?P<actor>\d\d?) (?:(?P<plain>f|cc)|cbr (?P<to>\d[\d.]{0,30}(?:[eE][-+]?\d\d?)?)|sm(?: (?P<shown>\S+))?)",
    re.ASCII,
)
_CARD = re.compile("..?")  # with a ? for a rank or suit that is not known
_CARDS = {name: card for card, name in enumerate(CARD_NAMES)}
_DEAL = event(Says.DEAL)
_UNKNOWN_STACK = 16 * MAX_AMOUNT
_NUMBERED_ROOMS = {room.name: room for room in (pokerstars.FORMAT.room, ggpoker.FORMAT.room)}  # no id comes twice


def first_start(text: str) -> int:
    """Where PHH begins in a text, or else its length."""
    if not (signature := SIGNATURE.search(text)):
        return len(text)
    starts = (pattern.search(text, 0, signature.end() + 20) for pattern in (TABLE_NAME, _KEY))
    return min((found.start() for found in starts if found), default=signature.start())


def find_hands(text: str) -> Iterator[tuple[int, int, int]]:
    """Where each hand starts, where its fields do, and where it ends. Other text may stand around them."""
    names = list(TABLE_NAME.finditer(text))
    ends = [*(name.start() for name in names), len(text)]
    for name, end in zip([None, *names], ends, strict=True):
        if name:
            start, body = name.span()
        elif SIGNATURE.search(text, 0, end):
            start = body = first_start(text[:end])
        else:
            continue
        for following in [*_further_starts(text, body, end), end]:
            yield start, body, _end_of_fields(text, body, following)
            start = body = following


def _further_starts(text: str, start: int, end: int) -> Iterator[int]:
    """Where `.phh` files were joined, a hand starts at the first key that the one before it has too."""
    if text.count("variant", start, end) < 2:
        return
    seen: set[str] = set()
    for key in _KEY.finditer(text, start, end):
        if key[1] in seen and "variant" in seen and SIGNATURE.search(text, key.start(), end):
            yield key.start()
            seen.clear()
        seen.add(key[1])


def _end_of_fields(text: str, start: int, end: int) -> int:
    sign = end
    while (sign := text.rfind("=", start, sign)) >= 0:
        sign = max(text.rfind("\n", start, sign) + 1, start)
        if _KEY.match(text, sign, end) and (value := _VALUE.match(text, sign, end)):
            return value.end()
    return end


def read_hands(texts: Sequence[str], _sessions: Sequence[str], lost: dict[int, str]) -> Batch | None:
    if not (hands := each_read(_read_hand, texts, lost)):
        return None
    heads, currencies, names, events = map(list, zip(*hands, strict=True))
    return Batch(FORMAT.habits, heads, joined(events), currencies, names.__getitem__)


def _read_hand(text: str) -> tuple[Head, str, list[str], bytes]:
    """A hand's head, currency, names and events."""
    try:
        fields = rtoml.loads(text.lstrip("\ufeff\0"))  # ten times as fast as tomllib
    except ValueError as error:
        raise BadHand(f"it is not valid TOML: {str(error).strip().splitlines()[-1][:100]}") from None
    variant, actions = _field(fields, "variant", str), _field(fields, "actions", list)
    if variant not in _GAMES:
        raise BadHand(f"dealsim lacks its game: {variant[:20]}")
    if set(map(type, actions)) != {str}:
        raise BadHand("its field actions is empty, or holds more than text")
    steps, movers, dealt = zip(*map(_step, actions), strict=True)
    given = _field(fields, "starting_stacks", list)
    seats, stacks = len(given), [_UNKNOWN_STACK if stack == math.inf else _amount(stack) for stack in given]
    if not 2 <= seats <= MAX_SEATS or max(movers) >= seats or min(stacks) <= 0:
        raise BadHand("its starting_stacks do not match its players")
    antes, blinds = _amounts(fields, "antes", seats), _amounts(fields, "blinds_or_straddles", seats)
    big_blind = blinds[1] if blinds[1] > 0 else max(blinds) or _amount(fields.get("min_bet", fields.get("small_bet")))
    if big_blind <= 0:
        raise BadHand("it has no stakes")
    game = GAMES[_GAMES[variant].get(next(filter(None, dealt), 0)) or next(iter(_GAMES[variant].values()))]

    room, hand_id, names = str(fields.get("venue") or "PHH"), str(fields.get("hand", "")), _names(fields, seats)
    written, on_other_clock = _moments(fields)
    clock, signature = _NUMBERED_ROOMS.get(room, FORMAT.room).clock, ""
    if room not in _NUMBERED_ROOMS or not hand_id:  # other sources count from 1 at every table
        place = str(fields.get("event")), str(fields.get("table")), str(given)
        signature = "\0".join([str(written or "")[:19], *place, *names, *actions])
    head = Head(
        room,
        hand_id or hashlib.sha256(signature.encode()).hexdigest()[:12],
        *(times_of(clock, written, on_other_clock) if written else (NO_TIME, NO_TIME)),
        Table(game, big_blind, "level" in fields),
        Uncalled.AS_SUMS_TELL,
        fields.get("ante_trimming_status") is True,
        signature,
    )
    currency = str(fields.get("currency_symbol") or fields.get("currency", ""))
    return head, currency, names, b"".join([*_posts(antes, blinds, stacks), *steps, *_result(fields, stacks)])


@lru_cache(CACHED_TEXTS)
def _step(text: str) -> tuple[bytes, int, int]:
    """An action's events, its seat or 0, and how many cards he is dealt, known or not."""
    words = " ".join(text.partition("#")[0].split())
    if not words:
        return b"", 0, 0
    found = _ACTION.fullmatch(words)
    if not found or int(found["dealt"] or found["actor"] or 1) == 0:
        raise BadHand(f"it has an unknown action: {words[:40]!r}")
    if found["board"]:
        cards = [read_cards([card], _CARDS) for card in _CARD.findall(found["board"])]
        return b"".join([event(Says.BOARD_CARD, cards=card) for card in cards]), 0, 0
    seat = int(found["dealt"] or found["actor"]) - 1
    if found["plain"]:
        return event(Says.FOLD if found["plain"] == "f" else Says.MATCH, seat), seat, 0
    if found["to"]:
        try:
            return event(Says.RAISE_TO, seat, _amount(float(found["to"]))), seat, 0
        except ValueError:
            raise BadHand(f"it has an unknown action: {words[:40]!r}") from None
    if not (written := found["hole"] or found["shown"]):
        return event(Says.GIVES_UP, seat), seat, 0
    known = [card for card in _CARD.findall(written) if "?" not in card and card != "-"]
    dealt = len(found["hole"] or "") // 2
    return event(Says.DEALT if dealt == len(known) else Says.SHOWS, seat, 0, read_cards(known, _CARDS)), seat, dealt


def _posts(antes: list[int], blinds: list[int], stacks: list[int]) -> list[bytes]:
    """Heads-up, both lists are in reverse. A blind below 0 is a newcomer's post, and is live like any other."""
    if len(stacks) == 2:
        antes, blinds = antes[::-1], blinds[::-1]
    return [*map(_seat, range(len(stacks)), stacks, antes, blinds), _DEAL]


@lru_cache(CACHED_TEXTS)
def _seat(seat: int, stack: int, ante: int, blind: int) -> bytes:
    events = event(Says.SEAT, seat, stack) + event(Says.DEALT, seat)
    if ante:
        events += event(Says.ANTE, seat, min(abs(ante), stack))
    if blind and stack > abs(ante):
        events += event(Says.BET, seat, min(abs(blind), stack - abs(ante)))
    return events


def _result(fields: dict[str, Any], stacks: list[int]) -> list[bytes]:
    if "finishing_stacks" in fields and _UNKNOWN_STACK not in stacks:
        return [event(Says.FINAL_STACK, *each) for each in enumerate(_amounts(fields, "finishing_stacks", len(stacks)))]
    winnings = _amounts(fields, "winnings", len(stacks)) if "winnings" in fields else []
    return [event(Says.COLLECTS, seat, won) for seat, won in enumerate(winnings) if won]


def _field(fields: dict[str, Any], name: str, kind: type) -> Any:
    if not isinstance(value := fields.get(name), kind):
        raise BadHand(f"its field {name} is missing or of the wrong kind")
    return value


def _amounts(fields: dict[str, Any], name: str, seats: int) -> list[int]:
    if len(values := _field(fields, name, list)) != seats:
        raise BadHand(f"its field {name} does not have one amount for each player")
    return [0 if value == 0 else _amount(value) for value in values]


def _amount(value: Any) -> int:
    """Writers add up floats, so noise beyond the sixth place is dropped."""
    if type(value) not in (int, float) or value != value:
        raise BadHand("one of its amounts is missing, or is no number")
    if not -MAX_AMOUNT < (amount := value * UNIT) < MAX_AMOUNT:
        raise BadHand(TOO_LARGE)
    return round(amount)


def _names(fields: dict[str, Any], seats: int) -> list[str]:
    given = _field(fields, "players", list) if "players" in fields else [""] * seats
    names = [str(name) or f"p{seat}" for seat, name in enumerate(given, 1)]
    if not len(names) == len(set(names)) == seats:
        raise BadHand("its field players does not have one name for each player")
    return names


def _moments(fields: dict[str, Any]) -> tuple[datetime | None, datetime | None]:
    """When it began, by its zone's name and by its abbreviation. If there is only one, that comes first."""
    if not fields.keys() >= {"year", "month", "day"}:
        return None, None
    try:
        day, clock = date(fields["year"], fields["month"], fields["day"]), fields.get("time", time())
        written = datetime.combine(day, time.fromisoformat(str(clock)))
    except (TypeError, ValueError, OverflowError):
        raise BadHand(NO_SUCH_TIME) from None
    name, abbreviation = (str(fields.get(key, "")) for key in ("time_zone", "time_zone_abbreviation"))
    zone, second_zone = zone_named(name), zone_named(abbreviation)
    if name and not (zone or second_zone):
        raise BadHand(f"its time zone is unknown: {name[:40]!r}")
    return written.replace(tzinfo=zone or second_zone or written.tzinfo), written.replace(tzinfo=second_zone)


FORMAT = DocumentFormat(
    room=Room("PHH"),
    habits=Habits(hides_rake=True, may_lack_result=True, records_cash_outs=False),
    mark="starting_stacks",
    read=read_hands,
)
