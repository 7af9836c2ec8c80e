"""One part of a range: a word, a percentage, one of a game's own forms, or else the generic syntax."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple, cast

import numpy as np

from pipeline.errors import InputError
from pipeline.poker.ranges import many_cards, two_cards
from pipeline.poker.ranges.combos import Places, combo_count, place_of
from pipeline.poker.ranges.generic import RANK, Part, generic_part
from pipeline.poker.ranges.patterns import ALL_SUITS, Spend, class_places
from pipeline.poker.ranges.percentages import band
from pipeline.poker.ranges.tokens import NUMBER
from pipeline.poker.ranges.wording import in_words
from pipeline.poker.rules.cards import SUIT_NAMES, card_text, parse_cards, refuse_repeats
from pipeline.poker.rules.catalog import USUAL_GAMES
from pipeline.poker.rules.game import Game
from pipeline.support.messages import quoted

PERCENTAGE = re.compile(rf"(?:({NUMBER})%?-)?({NUMBER})%", re.IGNORECASE)

_LONGEST_PART = 200
_EVERY_HAND = re.compile(r"random|any|all|100%", re.IGNORECASE)
_ANY_CARDS = re.compile(r"\*+|xx?|x{4,}", re.IGNORECASE)
_EXACT_CARDS = re.compile(f"(?:{RANK}[{SUIT_NAMES}])+")
_SUITED_BY_LETTERS = re.compile(f"(?:{RANK}[wxyz])+")
_STRAY_LETTER = re.compile(r"(?<!\$)(?<!\$\d)[befgilmuv]")  # in capitals they are ranks; thus words are not hands


class Hands(NamedTuple):
    places: Places
    words: Callable[[], str]


class Habits(NamedTuple):
    """How to read an x where tools differ."""

    bare_x_is_suit: bool = False  # xx is two suited cards, and not any two
    x_is_lower: bool = False  # Kx is a king and a lower card, and not any hand with a king


def is_every_hand(game: Game, text: str) -> bool:
    fills = len(text) <= game.hole_cards and _ANY_CARDS.fullmatch(text)
    return bool(_EVERY_HAND.fullmatch(text) or (fills and (text.lower() != "xx" or game.hole_cards == 2)))


def read_part(game: Game, text: str, habits: Habits, spend: Spend) -> Hands:
    try:
        hands = _hands(game, text, habits, spend) if len(text) <= _LONGEST_PART else None
        if hands and not hands.places:
            refuse_repeats({"it": parse_cards("".join(re.findall(f"{RANK}[{SUIT_NAMES}]", _spelling(text))))})
    except InputError as error:
        raise InputError(f"{quoted(text)}: {error}") from None
    if hands is None:
        examples = (two_cards if game.hole_cards == 2 else many_cards).EXAMPLES
        raise InputError(f"{quoted(text)} is not understood in {game.name}. Write parts such as {examples}.")
    if not hands.places:
        raise InputError(f"{quoted(text)} fits no hand of {game.name}. Check it and the game.")
    spend(3 * len(hands.places) // 4)  # they are kept, so this bounds the memory
    return hands


def cards_written(text: str) -> int:
    """The hole cards that a part spells out, in the smallest Omaha hand that can be read into it; or else 0."""
    return _cards_written(text) if len(text) <= _LONGEST_PART else 0


@lru_cache(maxsize=4096)
def _cards_written(text: str) -> int:
    if _EVERY_HAND.fullmatch(text) or _STRAY_LETTER.search(text):
        return 0
    for size in sorted(size for size in USUAL_GAMES if size >= many_cards.FEWEST_CARDS):
        with suppress(InputError):
            part = generic_part(many_cards.in_generic_syntax(_spelling(text), size))
            return part.cards if part else 0
    return 0


def _hands(game: Game, text: str, habits: Habits, spend: Spend) -> Hands | None:
    spelled = _spelling(text)
    if len(spelled) == 2 * game.hole_cards and _EXACT_CARDS.fullmatch(spelled):
        spend(500)
        return Hands(place_of(game, parse_cards(spelled)), lambda: card_text(parse_cards(spelled)))
    if is_every_hand(game, text) and not (habits.bare_x_is_suit and spelled[0] == "x"):
        spend(combo_count(game))
        return Hands(np.arange(combo_count(game), dtype=np.int32).tobytes(), lambda: "any hand")
    if found := PERCENTAGE.match(text):
        spend(4000 + combo_count(game) // 2)
        return _percentage(game, found)
    spend(2000)
    if game.hole_cards == 2 and (places := two_cards.two_card_part(game, spelled, habits.x_is_lower)) is not None:
        return Hands(places, lambda: text)
    if _STRAY_LETTER.search(text):
        return None
    if game.hole_cards == 2:
        return _generic(game, two_cards.in_generic_syntax(spelled), spend)
    return _generic(game, many_cards.in_generic_syntax(spelled, game.hole_cards, habits.bare_x_is_suit), spend)


def _generic(game: Game, text: str, spend: Spend) -> Hands | None:
    if len(text) == 2 * game.hole_cards and _SUITED_BY_LETTERS.fullmatch(text):  # solvers list classes by the thousand
        return Hands(class_places(game, text), lambda: in_words(cast("Part", generic_part(text))))
    spend(1000 + 300 * len(text))
    part = generic_part(text)
    if part is None or _is_slip(game, part):
        return None
    if part.cards > game.hole_cards:
        raise InputError(f"it has {part.cards} cards, and a hand of {game.name} has {game.hole_cards}. Check the game.")
    return Hands(part.places(game, spend), partial(in_words, part))


def _is_slip(game: Game, part: Part) -> bool:
    """Among two-card hands: too many cards, or one suit letter that sets nothing apart, as in AKz."""
    slots = [slot for choice in part.choices for slot in choice[0]]
    suited = [slot for slot in slots if slot.suit_letter or slot.suits != ALL_SUITS]
    return game.hole_cards == 2 and (len(slots) > 2 or (len(suited) == 1 and bool(suited[0].suit_letter)))


def _percentage(game: Game, found: re.Match[str]) -> Hands | None:
    """`15%`, or the band `5-15%`."""
    if (rest := found.string[found.end() :].lower()) == "6h":
        raise InputError("there is no order of hands for six players. Leave out the 6h to use the one for four.")
    if rest:
        return None
    better, worse = sorted([float(found[1] or 0), float(found[2])])
    if worse > 100:
        raise InputError("it is over 100%. Use at most that.")
    return Hands(
        band(game, better, worse),
        lambda: f"the best {worse:g}% of hands" + f" without the best {better:g}%" * (better > 0),
    )


def _spelling(text: str) -> str:
    return text.lower().replace("10", "t")
