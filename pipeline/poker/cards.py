"""Cards as numbers and as text. A card is 4 x rank + suit, with the deuce as rank 0."""

from collections.abc import Iterable

RANK_NAMES = "23456789TJQKA"
SUIT_NAMES = "cdhs"
CARD_NAMES = [rank + suit for rank in RANK_NAMES for suit in SUIT_NAMES]


def card_text(cards: Iterable[int]) -> str:
    return "".join(CARD_NAMES[card] for card in cards)
