"""Omaha's own forms, put into the generic syntax: AAxx, AAKKds, AAKKr, and a class such as (AK)QJ.

The generic syntax would read their letters as suits and ranks. Where either may be meant, the part is refused.
"""

import re

from pipeline.errors import InputError
from pipeline.poker.ranges.generic import RANK, SHAPE
from pipeline.poker.rules.cards import SUIT_NAMES, SUITS

EXAMPLES = "AA**, AsKsxx, AAKKds, $ss, $np, (AK)QJ or AA!AAA"
CLASS_NAME = rf"(?:\({RANK}{{2,6}}\)){{1,3}}{RANK}{{0,6}}"
FEWEST_CARDS = 4

_CLASS_NAME = re.compile(CLASS_NAME)
_HAS_PAIR = re.compile(r"\(\w*(\w)\w*\1\w*\)")
_CARD = re.compile(rf"{RANK}[{SUIT_NAMES}]?|[x*]")
_PLAIN = re.compile(rf"((?:{_CARD.pattern})*?)((?:ds|ss|np)*|[ro])")
_OTHER_READINGS = {
    "ds": "double-suited, or a diamond and a spade. Write $ds, or *d*s",
    "ss": "single-suited, or two spades. Write $ss, or *s*s",
    "np": "no pair, or two other ranks. Write $np, or ON",
    "r": "rainbow, or another rank. Write :wxyz, or N",
    "o": "offsuit, or another rank. Write suits as in AxKy, or N",
}


def in_generic_syntax(text: str, hole_cards: int, bare_x_is_suit: bool = False) -> str:
    """The text is in lower case. Each end of a span may have the shape."""
    if _HAS_PAIR.fullmatch(text):  # a pair is in no one suit, so these brackets only group
        return text[1:-1]
    if _CLASS_NAME.fullmatch(text):
        return _class(text, hole_cards)
    if "[" in text or (bare_x_is_suit and not text.strip("x")):
        return text
    span, macros = re.split(rf"(?=(?:{SHAPE.pattern})*$)", text, maxsplit=1)[::2]
    pieces = re.split("([-+])", span)
    ends = [_end(end, hole_cards) for end in pieces[::2] if end]
    if len({shapes for _, shapes in ends}) > 1:
        raise InputError("its ends must be suited alike, as in JT98ds-8765ds.")
    cards = iter(cards for cards, _ in ends)
    written = "".join(piece if piece in ("", "-", "+") else next(cards) or "*" for piece in pieces)
    return written + (ends[0][1] if ends else "") + macros


def _class(name: str, hole_cards: int) -> str:
    suits = name.replace("(", "").split(")")
    suits += suits.pop()  # each rank after the brackets has a suit of its own
    if len("".join(suits)) < hole_cards:
        raise InputError(
            f"brackets name a whole class, so it needs all {hole_cards} ranks, as in (AK)QJ. "
            "For two suited cards, write AxKx."
        )
    if len(suits) > SUITS:
        raise InputError("it needs more than four suits. Put the cards that share one in brackets.")
    return "".join([letter.join(ranks) + letter for ranks, letter in zip(suits, "wxyz", strict=False)])


def _end(text: str, hole_cards: int) -> tuple[str, str]:
    """Its cards, and its shapes as macros."""
    if re.fullmatch(rf"{RANK}{{2}}s[x*]*", text):
        raise InputError("the s may mean suited, or a spade. Write suited cards as AxKx, or the spade first, as KsA.")
    if not (found := _PLAIN.fullmatch(text)):
        return text, ""
    cards, suffixes = found[1], re.findall("ds|ss|np|[ro]", found[2])
    cards = cards.replace("x", "*") if _x_is_any_card(cards, hole_cards) else cards
    written = len(re.findall(rf"(?:{RANK}|\*)x?|x", cards))
    for suffix in suffixes:
        is_clear = {"ds": written > 0, "r": written == hole_cards == SUITS, "o": False}
        if not is_clear.get(suffix, written >= FEWEST_CARDS):
            raise InputError(f"the {suffix} may mean {_OTHER_READINGS[suffix]}.")
    shapes = "".join("$rainbow" if suffix == "r" else f"${suffix}" for suffix in suffixes)
    return cards, shapes


def _x_is_any_card(cards: str, hole_cards: int) -> bool:
    """As in AAxx, where it fills the hand. In AxKx it is a suit."""
    after_ranks = len(re.findall(rf"(?:{RANK}|\*)x", cards))
    if "x" not in cards or after_ranks > 1:
        return False
    is_between = re.search(rf"{RANK}x[x*]*{RANK}", cards)
    if FEWEST_CARDS <= len(_CARD.findall(cards)) <= hole_cards and not is_between:
        return True
    if cards.count("x") == 1 and not re.search(f"[{SUIT_NAMES}]", cards):  # as a suit, it sets nothing apart
        return len(_CARD.findall(cards)) <= hole_cards
    if cards.count("x") == 1 and after_ranks:
        return False
    raise InputError(
        "each x may be any card, or a card of one and the same suit. Write * for any card, or y for the suit."
    )
