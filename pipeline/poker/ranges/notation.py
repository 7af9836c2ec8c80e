"""A range's text becomes combos and their weights.

    list   = item, item, ...         commas or spaces between; of items that overlap, the last wins
    item   = [!] unit {!unit or :unit} [:0.5 or @50]
    unit   = (part | (list) | 50%(list) | [50]list[/50]) [$ds]

A `!` that starts an item takes hands out of all the items before it. Parts are the business of other modules.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.errors import InputError
from pipeline.poker.ranges.combos import Places, combo_count
from pipeline.poker.ranges.generic import SHAPE
from pipeline.poker.ranges.layers import Flat, Layers, flattened, narrowed
from pipeline.poker.ranges.parts import PERCENTAGE, Habits, Hands, read_part
from pipeline.poker.ranges.tokens import Token, tokens_of
from pipeline.poker.ranges.two_cards import UNSUITED_X
from pipeline.poker.rules.game import Game
from pipeline.support.messages import quoted

DEEPEST_NESTING = 8

_MOST_AS_FRACTION = 1.5  # solvers export weights such as 1.005; above this, weights after colons are percentages
_MOST_STEPS, _MORE_STEPS_A_COMBO = 400_000_000, 30  # some seconds
_MOST_PHRASES = 400
_MOST_REMEMBERED = 5000  # parts of one game
_DECIMAL_COMMA = re.compile(r"[:@] ?0,\d++(?![^\s,;])")
_LABEL = re.compile(r"\d{1,3}(\.\d{1,9})?%")
_END, _USUAL_HABITS = Token("end", ""), Habits()

_plain_parts: defaultdict[Game, dict[str, Places]] = defaultdict(dict)  # those that runs have had


class Reading(NamedTuple):
    places: NDArray[np.integer]  # rising
    weights: NDArray[np.float64]  # above 0
    words: str  # none for two cards, which `describe` tells better


class _TooMuchWorkError(Exception):
    pass


def read_range(game: Game, text: str) -> Reading:
    """The text is `tidied`."""
    if "0," in text and (found := _DECIMAL_COMMA.search(text)):
        raise InputError(f"{quoted(found[0])} is ambiguous. Write a decimal point, or put a space after the comma.")
    tokens = tokens_of(text, has_class_names=game.hole_cards > 2)
    try:
        reader = _Reader(game, tokens)
        if _may_have_label(tokens) and _is_size(game, tokens[0].text, rest := reader.read_either_way(tokens[2:])):
            return rest
        return reader.read_either_way(tokens)
    except _TooMuchWorkError:
        raise InputError(
            "there are too many wide parts to read in a few seconds. Join them into spans and lists, or drop some."
        ) from None


def _may_have_label(tokens: Sequence[Token]) -> bool:
    """Charts start with the size of the range: `10.4%, 22+ A9s+`."""
    return (
        len(tokens) > 2
        and bool(_LABEL.fullmatch(tokens[0].text))
        and tokens[1].kind == "gap"
        and tokens[2].kind in ("run", "part", "class_name", "open")
        and not any(token.kind == "part" and PERCENTAGE.match(token.text) for token in tokens[2:])
    )


def _is_size(game: Game, label: str, reading: Reading) -> bool:
    """By combos or by weight, rounded; decimals may also be cut off."""
    decimals = len(label[:-1].partition(".")[2])
    sizes = 100 * np.array([len(reading.places), reading.weights.sum()]) / combo_count(game)
    excess = (sizes - float(label[:-1])) * 10**decimals
    return bool(((excess >= -0.5) & (excess < (1 if decimals else 0.5))).any())


class _Reader:
    """Reads each distinct part once, and stops at a fixed amount of work."""

    def __init__(self, game: Game, tokens: Sequence[Token]) -> None:
        self.game, self.combos = game, combo_count(game)
        self.steps_left = _MOST_STEPS + _MORE_STEPS_A_COMBO * self.combos
        self.parts: dict[tuple[str, Habits], Hands] = {}
        self.left: list[Token] = []  # tokens, with the next one last
        self.phrases: list[str] = []
        self.most_phrases = 0 if game.hole_cards == 2 else _MOST_PHRASES
        self.runs: dict[str, tuple[Sequence[str], list[float]]] = {}  # parts, and weights where -1 is none
        self.habits, self.unclear_part, largest = _USUAL_HABITS, "", 0.0
        for token in tokens:
            kind, text = token
            if kind == "run":
                parts, written = token.items()
                self.spend(150 * len(parts))
                self.runs[text] = parts, (numbers := [float(each) if each else -1 for each in written])
                largest = max(largest, *numbers) if ":" in text else largest
            elif kind == "weight" and text[0] == ":":
                largest = max(largest, _number(text))
            elif kind == "and_also":  # only ProPokerTools has the colon as "and", so such a text is in its syntax
                self.habits = Habits(bare_x_is_suit=True)
            elif kind == "part" and game.hole_cards == 2 and UNSUITED_X.fullmatch(text):
                self.unclear_part = self.unclear_part or text
        self.has_percentages = largest > _MOST_AS_FRACTION

    def read_either_way(self, tokens: Sequence[Token]) -> Reading:
        """Tools differ on Kx. That seldom matters, since charts list the pairs and the higher cards beside it."""
        reading = self.read(tokens, self.habits)
        if part := self.unclear_part:
            other = self.read(tokens, self.habits._replace(x_is_lower=True))
            if not (np.array_equal(reading.places, other.places) and np.array_equal(reading.weights, other.weights)):
                rank = part.lower().partition("x")[0].upper()
                raise InputError(
                    f"the x of {quoted(part)} may be any card, or a lower one. Write {rank}*, or {rank}xs,{rank}xo."
                )
        return reading

    def read(self, tokens: Sequence[Token], habits: Habits) -> Reading:
        self.spend(150 * len(tokens))
        self.left, self.phrases = [_END, *reversed(tokens)], []
        layers = self.item_list(0, habits)
        if self.left[-1] is not _END:
            raise InputError(f"{quoted(self.left[-1].text)} closes nothing. Remove it, or open it.")
        places, weights = self.flat(layers)
        return Reading(places, weights, "".join(self.phrases) + " ..." * (len(self.phrases) >= _MOST_PHRASES))

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise _TooMuchWorkError

    def say(self, words: str) -> None:
        if len(self.phrases) < self.most_phrases:
            self.phrases.append(words)

    def take(self, kind: str) -> str:
        return self.left.pop().text if self.left[-1].kind == kind else ""

    def flat(self, layers: Layers, keeps_zeros: bool = False) -> Flat:
        return flattened(layers, self.combos, self.spend, keeps_zeros)

    def item_list(self, depth: int, habits: Habits) -> Layers:
        """Up to a closing token or the end."""
        if depth > DEEPEST_NESTING:
            raise InputError(f"its brackets are nested more than {DEEPEST_NESTING} deep. Flatten it.")
        layers, is_first = Layers([], []), True
        while (kind := self.left[-1].kind) not in ("close", "end"):
            if kind == "gap":
                self.left.pop()
                continue
            if kind == "run":
                item = self.run(self.left.pop().text)
            elif kind == "but_not":
                self.left.pop()
                layers = self.part("random", habits) if is_first else layers
                self.say("; but of all these, not ")
                item = Layers([self.removed(depth, habits)[0].astype(np.int32).tobytes()], [0.0])
                if self.left[-1].kind == "and_also":
                    raise InputError("a ! that starts a part may cover what follows the colon, or not. Add brackets.")
            else:
                self.say("" if is_first else "; or ")
                item = self.item(depth, habits)
            layers.places.extend(item.places)
            layers.weights.extend(item.weights)
            is_first = False
        return layers

    def run(self, text: str) -> Layers:
        (parts, numbers), known = self.runs[text], _plain_parts[self.game]
        try:
            places = list(map(known.__getitem__, parts))
        except KeyError:
            places = [known.get(part) or self.part(part, _USUAL_HABITS).places[0] for part in parts]
            if len(known) + len(parts) > _MOST_REMEMBERED:
                known.clear()
            known.update(zip(parts[:_MOST_REMEMBERED], places, strict=False))
        whole = 100 if self.has_percentages or "@" in text else 1
        return Layers(places, [1.0 if number < 0 else number / whole for number in numbers] or [1.0] * len(parts))

    def item(self, depth: int, habits: Habits) -> Layers:
        item = self.unit(depth, habits)
        while self.left[-1].kind in ("but_not", "and_also"):
            is_wanted = self.left.pop().kind == "and_also"
            self.say(", and also " if is_wanted else ", but not ")
            other = self.flat(self.unit(depth, habits)) if is_wanted else self.removed(depth, habits)
            item = narrowed(self.flat(item, keeps_zeros=True), other, is_wanted, self.spend)
        if written := self.take("weight"):
            item = self.weighed(item, written)
        kind, text = self.left[-1]
        if kind not in ("gap", "close", "end") and not (kind == "open" and text[0] == "["):
            raise InputError(f"{quoted(text)} is out of place. Put a comma between parts, and one weight after each.")
        return item

    def removed(self, depth: int, habits: Habits) -> Flat:
        """Nobody takes out every hand, so the xx of AK!xx is two suited cards."""
        return self.flat(self.unit(depth, habits._replace(bare_x_is_suit=True)))

    def weighed(self, item: Layers, written: str) -> Layers:
        number, follows_colon = _number(written), written[0] == ":"
        if number > 100:
            hint = " For ranks, put them before the colon." * follows_colon
            raise InputError(f"the weight {quoted(written)} is over 100%. Write 0 to 1, or a percentage.{hint}")
        weight = number if follows_colon and not self.has_percentages else number / 100
        self.spend(100 + 5 * len(item.weights))
        self.say(f", at weight {weight:g}")
        return Layers(item.places, [each * weight for each in item.weights])

    def unit(self, depth: int, habits: Habits) -> Layers:
        kind, text = self.left.pop()
        if kind == "open":
            self.say("(")
            unit = self.item_list(depth + 1, habits)
            if self.take("close")[:1] != ("[" if text[0] == "[" else ")"):
                raise InputError(f"{quoted(text)} is never closed. Close it, as in 50%(AK) or [50]AK[/50].")
            self.say(")")
            unit = unit if text == "(" else self.weighed(unit, text)
        elif kind in ("part", "class_name"):
            unit = self.part(text, habits)
        else:
            raise InputError(f"a hand is missing before {quoted(text) if text else 'the end'}. Add it.")
        if self.left[-1].text[:1] == "$" and not SHAPE.sub("", self.left[-1].text.lower()):
            self.say(", and also ")
            shape = self.flat(self.part(self.take("part"), habits))
            unit = narrowed(self.flat(unit, keeps_zeros=True), shape, is_wanted=True, spend=self.spend)
        return unit

    def part(self, text: str, habits: Habits) -> Layers:
        if (hands := self.parts.get((text, habits))) is None:
            hands = self.parts[text, habits] = read_part(self.game, text, habits, self.spend)
        if len(self.phrases) < self.most_phrases:
            self.say(hands.words())
        return Layers([hands.places], [1.0])


def _number(weight: str) -> float:
    return float(weight.strip(":@[]%( "))
