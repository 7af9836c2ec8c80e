"""The hands in examples/histories and examples/rooms, and ways to read some without the runner."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from pipeline.inputs.rooms.clocks import NO_TIME
from pipeline.inputs.rooms.events import UNIT
from pipeline.inputs.rooms.pieces import HandsPiece
from pipeline.inputs.rooms.reading import read_pieces
from pipeline.inputs.rooms.records import priced_all_ins, read_records
from pipeline.inputs.rooms.settled_hand import single_hands
from pipeline.poker.rules.cards import card_text
from tests.helpers import ROOT

EXAMPLES, ROOMS = ROOT / "examples" / "histories", ROOT / "examples" / "rooms"


def _hands_in(path, between=r"\n\n+"):
    return re.split(between, path.read_text(encoding="utf-8").strip())


SIDE_POT, WINNER_CASHES, RUN_TWICE, SHORT_ANTE = _hands_in(EXAMPLES / "pokerstars.txt")
THREE_RUNS, CASHES_TWICE, LOSER_CASHES, JACKPOT = _hands_in(EXAMPLES / "ggpoker.txt")
NO_RESULT, RAKED = re.split(r"(?m)^\[\d\]\n", (EXAMPLES / "hands.phhs").read_text())[1:]
ROOM_HANDS = [SIDE_POT, WINNER_CASHES, RUN_TWICE, SHORT_ANTE, THREE_RUNS, CASHES_TWICE, LOSER_CASHES, JACKPOT]

PARTY_OLD, PARTY_CASHES = _hands_in(ROOMS / "partypoker.txt", r"\n+(?=\*{5} )")[1:]
COIN_CASHES, COIN_SPLASH = _hands_in(ROOMS / "coinpoker.txt")
WINAMAX_POTS, WINAMAX_TOURNAMENT = _hands_in(ROOMS / "winamax.txt")
IGNITION_ZONE, IGNITION_IDS = _hands_in(ROOMS / "ignition.txt")
_SESSION, *_GAMES, _ = _hands_in(ROOMS / "ipoker.xml", r"(?=<game |</session>)")
IPOKER_ALL_IN, IPOKER_FOLDED = (f"{_SESSION}{game}</session>" for game in _GAMES)
OTHER_HANDS = {
    "party old": PARTY_OLD,
    "party cashes": PARTY_CASHES,
    "coin cashes": COIN_CASHES,
    "coin splash": COIN_SPLASH,
    "winamax pots": WINAMAX_POTS,
    "winamax tournament": WINAMAX_TOURNAMENT,
    "ignition zone": IGNITION_ZONE,
    "ignition ids": IGNITION_IDS,
    "ipoker all-in": IPOKER_ALL_IN,
    "ipoker folded": IPOKER_FOLDED,
}


@dataclass
class Read:
    """A hand, with its amounts in its currency and its cards as text. Two are equal wherever they stand."""

    line: int = field(compare=False)
    room: str
    hand_id: str
    time: str
    utc_time: str
    game: str
    big_blind: float
    currency: str
    is_tournament: bool
    names: list[str]  # of accounts
    dealt_in: int
    holes: list[str]
    still_in: list[int]
    boards: list[str]
    all_in_at: int | None
    pot: float
    rake: float
    net_pots: list[tuple[float, tuple[int, ...]]]
    collected: list[float] | None
    cash_outs: dict


class Skip(NamedTuple):
    line: int
    cause: str


def _time(seconds):
    return "" if seconds < NO_TIME // 2 else str(datetime(1970, 1, 1) + timedelta(seconds=seconds))


def _read(line, hand, dealt_in, currency, rake):
    head, all_in_at = hand.head, hand.all_in_at if hand.all_in_at >= 0 else None
    return Read(
        *(line, head.room, head.hand_id, _time(head.time), _time(head.utc_time), hand.game.name),
        *(hand.big_blind / UNIT, currency, head.table.is_tournament, hand.accounts, dealt_in),
        *(list(map(card_text, hand.holes)), hand.still_in, list(map(card_text, hand.boards)), all_in_at),
        *(hand.pot / UNIT, rake / UNIT, [(amount / UNIT, seats) for amount, seats, _ in hand.net_pots]),
        *(hand.collected and [amount / UNIT for amount in hand.collected], hand.cash_outs),
    )


def _by_position(reading):
    priced, found = dict(priced_all_ins(reading)), {}
    for positions, batch, play, settlement in reading.batches:
        if len(sound := np.flatnonzero(batch.is_sound())):
            for at, hand in zip(sound, single_hands(batch, play, settlement, sound), strict=True):
                hand = priced[positions[at]].hand if positions[at] in priced else hand
                more = play.dealt_in[at].sum(), batch.currencies[at], int(settlement.rake[at])
                found[positions[at]] = _read(reading.lines[positions[at]], hand, *more)
    found |= {position: Skip(reading.lines[position], why.cause) for position, why in reading.skipped.items()}
    return [found[position] for position in range(len(reading.lines))]


def read_in_order(pieces):
    """A Read or a Skip for all that they hold."""
    return _by_position(read_pieces(pieces))


def read_each(texts):
    """The same for each text, all in one batch, which is much quicker."""
    reading, found = read_pieces(HandsPiece(str(at), 1, text) for at, text in enumerate(texts)), [[] for _ in texts]
    for file, result in zip(reading.files, _by_position(reading), strict=True):
        found[int(file)].append(result)
    return found


def read_all(text):
    return read_each([text])[0]


def read(text):
    (only,) = read_all(text)
    assert isinstance(only, Read), only
    return only


def cause(text):
    (only,) = read_all(text)
    return only.cause


def all_ins(text):
    """The rows of `history_all_ins`, by their cards."""
    return read_records([HandsPiece("file", 1, text)]).all_ins.to_pandas().set_index("hole")


def edited(text, *changes):
    """With each old text replaced by the new one after it."""
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def pots(text):
    """After rake, with the names of those who can win them."""
    hand = read(text)
    return [(amount, " ".join(hand.names[seat] for seat in seats)) for amount, seats in hand.net_pots]
