"""One part of a range of two-card hands: AKs, TT+, A5s-A2s, JTs-76s, AsKs, Qxs."""

import re
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from pipeline.errors import InputError
from pipeline.poker.ranges.combos import Places, packed
from pipeline.poker.rules.cards import RANK_NAMES, RANKS, SUIT_NAMES, SUITS
from pipeline.poker.rules.game import Game

EXAMPLES = "AA, AKs, AsKs, TT+, ATs+, 99-22, A5s-A2s or 15%"
UNSUITED_X = re.compile(r"(?:[2-9tjqk]|10)x\+?", re.IGNORECASE)  # tools differ on these

_RANKS = RANK_NAMES.lower()
_CLASS = re.compile(rf"([{_RANKS}])([{_RANKS}x])([so]?)")
_COMBO = re.compile(rf"([{_RANKS}])([{SUIT_NAMES}])([{_RANKS}])([{SUIT_NAMES}])")
_ANY = -1  # as a rank
_BOTH_SUITS = list(product(range(SUITS), repeat=2))  # of the higher and the lower card
_SUITS_OF: dict[str, Sequence[tuple[int, ...]]] = {
    **{SUIT_NAMES[high] + SUIT_NAMES[low]: [(high, low)] for high, low in _BOTH_SUITS},
    "": _BOTH_SUITS,
    "s": [(high, low) for high, low in _BOTH_SUITS if high == low],
    "o": [(high, low) for high, low in _BOTH_SUITS if high != low],
}
_FALLS = "the - may lower the kicker, or both cards. Give both ends, as in A5s-A2s or JTs-76s."


class _Hand(NamedTuple):
    high: int
    low: int
    suits: str  # "s", "o", "" for either, or the suits of the higher and the lower card


def two_card_part(game: Game, text: str, x_is_lower: bool) -> Places | None:
    """None if the text, in lower case, is no such part. Before an s or an o, an x is always a lower card."""
    is_open = text[-1] in "+-"
    ends = [_hand(end) for end in (text[:-1] if is_open else text).split("-")]
    first, last = ends[0], ends[-1]
    if first is None or last is None or len(ends) + is_open > 2:
        return None
    if first.high == first.low and first.suits == "s":
        raise InputError("a pair cannot be suited. Leave out the s.")
    if _ANY in (first.low, last.low):
        if len(ends) > 1 or text.endswith("-"):
            return None
        tops = range(first.high, RANKS if is_open else first.high + 1)
        return _places(game, [hand for top in tops for hand in _with_x(top, first.suits, x_is_lower)])
    if text.endswith("-"):
        if first.high != first.low:
            raise InputError(_FALLS)
        last = first._replace(high=0, low=0)
    if text.endswith("+"):  # a pair rises as a whole, and any other hand by its kicker
        last = (
            first._replace(high=RANKS - 1, low=RANKS - 1)
            if first.high == first.low
            else first._replace(low=first.high - 1)
        )
    return _places(game, _run(*sorted([first, last])))


def in_generic_syntax(text: str) -> str:
    """What the generic syntax would read otherwise than players do is spelled out, or refused."""
    if re.fullmatch(rf"[{_RANKS}](?:\*s|o)", text):
        raise InputError(
            "its last letter may say how it is suited, or stand for a spade or another rank. "
            "Write as in Qxs or Qxo, or as in *sQ or QR."
        )
    if re.fullmatch(rf"[{_RANKS}][cdhs][{_RANKS}]x|[{_RANKS}]x[{_RANKS}][cdhs]", text):
        raise InputError("its x may be any suit, or another suit. Leave it out, or write y.")
    if found := re.fullmatch(rf"([{_RANKS}])([cdhswxyz]?)([{_RANKS}])([cdhswxyz]?)\+", text):
        gap = abs(_RANKS.index(found[1]) - _RANKS.index(found[3]))
        if gap > 1 and found[1] == "a":
            return f"{text[:-1]}-a{found[2]}k{found[4]}"
        if gap > 1:
            raise InputError("the + may raise the kicker, or both cards. Give both ends, as in KxTx-KxQx or KxTx-AxJx.")
    return text


def _hand(text: str) -> _Hand | None:
    if found := _COMBO.fullmatch(text):
        (low, low_suit), (high, high_suit) = sorted(
            [(_RANKS.index(found[1]), found[2]), (_RANKS.index(found[3]), found[4])]
        )
        return _Hand(high, low, high_suit + low_suit)
    if found := _CLASS.fullmatch(text):
        low, high = sorted([_RANKS.index(found[1]), _RANKS.find(found[2])])
        return _Hand(high, low, found[3])
    return None


def _run(first: _Hand, last: _Hand) -> list[_Hand]:
    steps = range(last.low - first.low + 1)
    if first.suits == last.suits:
        if first.high - first.low == last.high - last.low:
            return [_Hand(first.high + step, first.low + step, first.suits) for step in steps]
        if first.high == last.high != last.low:
            return [first._replace(low=first.low + step) for step in steps]
    raise InputError("its ends must be suited alike, and share their top card (A5s-A2s) or their gap (JTs-76s, 99-22).")


def _with_x(rank: int, suits: str, x_is_lower: bool) -> list[_Hand]:
    """Ax is any hand with an ace, however Kx is read."""
    others = range(rank if suits or (x_is_lower and rank < RANKS - 1) else RANKS)
    return [_Hand(max(rank, other), min(rank, other), suits) for other in others]


def _places(game: Game, hands: list[_Hand]) -> Places:
    lowest = game.lowest_rank
    cards = [
        (SUITS * (high - lowest) + high_suit, SUITS * (low - lowest) + low_suit)
        for high, low, suits in hands
        for high_suit, low_suit in _SUITS_OF[suits]
    ]
    return packed([high * (high - 1) // 2 + low for high, low in cards if 0 <= low < high])
