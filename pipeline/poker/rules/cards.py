"""Cards as numbers and as text. A card is 4 x rank + suit, with the deuce as rank 0."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from pipeline.errors import InputError
from pipeline.support.messages import quoted

RANKS, SUITS = 13, 4
CARDS = RANKS * SUITS
ALL_RANKS = (1 << RANKS) - 1  # as a mask, with the deuce in bit 0
RANK_NAMES = "23456789TJQKA"
SUIT_NAMES = "cdhs"
CARD_NAMES = [rank + suit for rank in RANK_NAMES for suit in SUIT_NAMES]

_NUMBERS = {name.lower(): number for number, name in enumerate(CARD_NAMES)}
# Suit symbols, black and white, and Cyrillic look-alikes become letters. Emoji selectors and zero-width marks go.
_PLAIN = str.maketrans("♣♧♦♢♥♡❤♠♤СсАаКкТт", "ccddhhhssccAAKKTT", "\ufe0e\ufe0f\u200b\u200e\u200f\ufeff")
# Unicode's playing cards have a row of 16 for each suit, with a knight (C) that no poker deck has.
_PICTURES = {
    0x1F0A0 + 16 * row + column: f" {rank}{suit} "
    for row, suit in enumerate("shdc")
    for column, rank in enumerate("A23456789TJCQK", 1)
    if rank != "C"
}
_RANK, _SUIT = "(?:10|[2-9tjqka])", "[cdhs]"
# One text keeps to one order: a mix of the two is more likely a slip than a habit.
_RANK_FIRST, _SUIT_FIRST = (
    re.compile(rf"{first}\s?{second}", re.IGNORECASE | re.ASCII) for first, second in ((_RANK, _SUIT), (_SUIT, _RANK))
)
_SEPARATOR = r"""[\s,;|/\[\](){}'"-]"""
_SEPARATORS = re.compile(f"{_SEPARATOR}+")
_ONLY_CARDS = re.compile(
    "|".join(
        f"(?>{_SEPARATOR}*+(?ai:{first}){_SEPARATOR}*+(?ai:{second}))*+{_SEPARATOR}*+"
        for first, second in ((_RANK, _SUIT), (_SUIT, _RANK))
    )
)


def card_text(cards: Iterable[int]) -> str:
    return "".join(CARD_NAMES[card] for card in cards)


def plain_letters(text: str) -> str:
    """With every way to write a rank or a suit as its usual letter."""
    if text.isascii():
        return text
    usual = _PLAIN | _PICTURES  # a letter at a time: normalizing a long run of accents takes quadratic time
    return text.translate({ord(sign): unicodedata.normalize("NFKC", sign).translate(usual) for sign in set(text)})


def are_cards(text: str) -> bool:
    """Whether `parse_cards` can read it."""
    return _ONLY_CARDS.fullmatch(plain_letters(text)) is not None


def parse_cards(text: str) -> list[int]:
    """Cards as people type them: `AhKh`, `ah kh`, `10h, 9h`, `A♥ K♥`, `[Ah Kh]`, `HA HK`, `🂱🂾`."""
    try:  # most text is tidy, and logs have millions of it
        return [_NUMBERS[word[at : at + 2]] for word in text.lower().split() for at in range(0, len(word), 2)]
    except KeyError:
        plain = _SEPARATORS.sub(" ", plain_letters(text))
    if are_cards(plain):
        letters = plain.replace(" ", "").lower().replace("10", "t")
        return parse_cards(letters[::-1])[::-1] if letters.startswith(tuple(SUIT_NAMES)) else parse_cards(letters)
    unknown = (_SUIT_FIRST if _SUIT_FIRST.match(plain.lstrip()) else _RANK_FIRST).sub(" ", plain).split()
    listed = ", ".join(repr(piece[:12]) for piece in unknown[:4])
    raise InputError(
        f"unknown card {listed} in {quoted(text)}. A card is a rank (2-9, T or 10, J, Q, K, A) "
        "and a suit (c, d, h, s), such as Ah."
    )


def refuse_repeats(places: Mapping[str, Sequence[int]]) -> None:
    """`places` are the cards in play, by words for where they are."""
    found: dict[int, list[str]] = {}
    for place, cards in places.items():
        for card in cards:
            found.setdefault(card, []).append(place)
    repeats = [
        f"{CARD_NAMES[card]} is used {'twice' if len(where) == 2 else f'{len(where)} times'}, "
        f"in {' and '.join(dict.fromkeys(where))}"
        for card, where in found.items()
        if len(where) > 1
    ]
    if repeats:
        some = "; ".join(repeats[:3]) + "; and more" * (len(repeats) > 3)
        raise InputError(f"{some}. A deck has each card once: change or remove one.")
