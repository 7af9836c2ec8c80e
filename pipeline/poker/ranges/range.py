"""A range: the hands that a player may hold, each with a weight."""

import re
from dataclasses import dataclass
from heapq import nlargest
from math import comb
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import InputError
from pipeline.poker.ranges.combos import all_combos, combo_count, combos_at
from pipeline.poker.ranges.tokens import tidied, tokens_of
from pipeline.poker.rules.card_sets import card_set
from pipeline.poker.rules.cards import card_text
from pipeline.poker.rules.game import Game
from pipeline.support.messages import quoted

_OMAHA_MACRO = re.compile(r"\$(?![so]\b)", re.IGNORECASE)  # $s and $o are for two cards
_KINDS_OF_BYTES = bytes(ord("," if byte in b" ,;:@!+-" else "." if byte in b"." else "A") for byte in range(256))
_PARTS_JUDGED = 2000  # the longest. If a shorter one has more cards, reading it says so


@dataclass(frozen=True, eq=False)
class Range:
    """Every hand, with equal weights, is common and may be 20 million combos, so it lists none until it must."""

    game: Game
    text: str
    listed: tuple[NDArray[np.int64], NDArray[np.float64]] | None  # combos and their weights; None for every hand
    words: str = ""  # how the text was read, for hands of more than two cards
    scale: float = 1.0  # by which the text's weights were divided

    @classmethod
    def from_text(cls, game: Game, text: str) -> Self:
        # Here, as a spot of known hands starts sooner without them.
        from pipeline.poker.ranges.notation import read_range
        from pipeline.poker.ranges.parts import is_every_hand

        text = tidied(text)
        if is_every_hand(game, text):
            return cls(game, text, None, "any hand")
        try:
            places, weights, words = read_range(game, text)
        except InputError as error:
            raise InputError(f"in the range {quoted(text)}, {error}") from None
        if not len(places):
            raise InputError(f"the range {quoted(text)} holds no hand. Add one, with a weight above 0.")
        return cls(game, text, (combos_at(game, places), weights), words)

    @classmethod
    def of_hand(cls, game: Game, cards: list[int]) -> Self:
        return cls(game, card_text(cards), (np.array([card_set(cards)]), np.ones(1)))

    @property
    def is_random(self) -> bool:
        return self.listed is None

    @property
    def is_even(self) -> bool:
        """All its combos weigh the same."""
        return self.is_random or bool((self.weights == self.weights[0]).all())

    @property
    def combos(self) -> NDArray[np.int64]:
        return all_combos(self.game) if self.listed is None else self.listed[0]

    @property
    def weights(self) -> NDArray[np.float64]:
        return np.ones(len(self)) if self.listed is None else self.listed[1]

    @property
    def weight(self) -> float:
        return float(len(self) if self.listed is None else self.weights.sum())

    def __len__(self) -> int:
        return combo_count(self.game) if self.listed is None else len(self.listed[0])

    def live_count(self, cards: int) -> int:
        """Of the combos that hold none of a card set."""
        if self.is_random:
            return comb(self.game.deck_size - cards.bit_count(), self.game.hole_cards)
        return len(self) - int(np.count_nonzero(self.combos & cards))

    def without(self, cards: int) -> "Range":
        """The combos that hold none of a card set, listed, with the largest weight scaled to 1."""
        combos = self.combos
        is_live = np.logical_not(combos & cards)
        weights = self.weights[is_live]
        largest = weights.item(weights.argmax()) if len(weights) else 0.0  # `max` takes longer on a short array
        weights = weights if largest == 1 else weights / largest
        return Range(self.game, self.text, (combos[is_live], weights), "", self.scale * largest)


def hole_cards_in(text: str) -> int:
    """The size of hand that a range shows it is for. Only four or more cards written out, or a $, mean Omaha."""
    text = tidied(text)
    outline = f",{text}".encode(errors="replace").translate(_KINDS_OF_BYTES).decode()
    if not (",AAAA" in outline or "[" in text or "(" in text or "$" in text):
        return 2  # no part has room for four cards
    from pipeline.poker.ranges.parts import cards_written

    parts: dict[str, None] = {}
    for token in tokens_of(text, has_class_names="(" in text):
        if token.kind == "run":
            parts.update(dict.fromkeys(token.items()[0]))
        elif token.kind in ("part", "class_name"):
            parts[token.text] = None
    written = max(map(cards_written, nlargest(_PARTS_JUDGED, parts, key=len)), default=0)
    return written if written >= 4 else 4 if _OMAHA_MACRO.search(text) else 2
