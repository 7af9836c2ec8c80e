"""A range's text, cut into tokens. No pattern here may go back over a long run: texts reach millions of characters."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import islice, repeat
from typing import NamedTuple

from pipeline.errors import InputError
from pipeline.poker.ranges.many_cards import CLASS_NAME
from pipeline.poker.rules.cards import plain_letters
from pipeline.support.messages import quoted

LONGEST_TEXT = 5_000_000
MOST_TOKENS = 1_000_000  # `[50]AsKsQhJh[/50],` has four
NUMBER = r"(?:\d++\.?+\d*+|\.\d++)(?:e-?\d++)?"

_OPEN_TAG, _CLOSE_TAG = rf"\[{NUMBER}%?\]", rf"\[/ ?(?:{NUMBER})?%?\]"
# Most ranges of two cards are a *run*: parts that every tool reads alike, with gaps and at most a plain weight each.
# It is one token, so that it can be read at one go. Its weights all have one sign, and none is over 100.
_PLAIN_PARTS, _PLAIN_WEIGHT = r"(?-i:[-+0-9AKQJTakqjtcdhso ,;]+)(?<![ ,;])", r"(?:100|\d\d?+(?:\.\d*+)?+)"
_RUNS = "|".join(rf"(?>{_PLAIN_PARTS}(?:{sign}{_PLAIN_WEIGHT})?(?![^ ,;]))++" for sign in ":@")
# A group before ++ is atomic, since Python before 3.11.5 may otherwise end the match in the wrong place.
_KINDS = {
    "gap": r"[ ,;]+",
    "run": rf"(?<![^ ,;])(?<![!:] )(?:{_RUNS})",
    "weight": rf"@ ?{NUMBER}%?|: ?{NUMBER}(?=$|[ ,;:@!)]|{_OPEN_TAG}|{_CLOSE_TAG})",
    "and_also": r": ?",
    "close": rf"\)|{_CLOSE_TAG}",
    "class_name": rf"{CLASS_NAME}(?![^ ,;:@!)\[$])",
    "open": rf"(?:{NUMBER}%)?\(|{_OPEN_TAG}",
    "but_not": r"! ?",
    "part": rf"[\d.%-]++(?<=%)(?=\$)|(?>[^ ,;:@!()\[\]]++|(?!{_OPEN_TAG})\[[^/()\[\]]*+\])++",
    "stray": r".",
}


class Token(NamedTuple):
    kind: str
    text: str

    def items(self) -> tuple[Sequence[str], Sequence[str]]:
        """Of a run: its parts, and their weights with no sign. A missing weight is "", and all may be left out."""
        words = self.text.replace(",", " ").replace(";", " ").split()
        if (sign := "@" if "@" in self.text else ":") not in self.text:
            return words, ()
        parts, _, weights = zip(*map(str.partition, words, repeat(sign)), strict=True)
        return parts, weights


def refuse_if_long(text: str) -> None:
    """One sign may stand for many plain letters."""
    if (length := len(text)) > LONGEST_TEXT or (length := len(plain_letters(text))) > LONGEST_TEXT:
        raise InputError(f"a range has {length:,} characters, and the limit is {LONGEST_TEXT:,}. Shorten it.")


def tidied(text: str) -> str:
    """In plain letters, with single spaces, and without braces or quotes around the whole."""
    refuse_if_long(text)
    text = " ".join(plain_letters(text).split()).strip("\"'“”‘’ ")
    if text[:1] + text[-1:] == "{}":
        text = text[1:-1].strip()
        if _may_forbid_pairs(text):
            raise InputError(
                f"braces around {quoted(text)} may only wrap it, or may forbid a pair among its cards. "
                "Leave them out, and add $np for a hand with no pair."
            )
    return text.replace("–", "-").replace("—", "-").replace("−", "-").replace(" -", "-").replace("- ", "-")


def _may_forbid_pairs(text: str) -> bool:
    """That is what ProPokerTools' braces do to a single part, typically one with lists."""
    has_list = re.search(rf"(?!{_OPEN_TAG})\[[^/]|\$(?!n[pt])[bmzlnfrw]", text, re.IGNORECASE)
    return bool(has_list and re.fullmatch(_KINDS["part"], text))


def tokens_of(text: str, has_class_names: bool) -> list[Token]:
    """The text is `tidied`. One that may have class names has no runs."""
    each = islice(_any_token(has_class_names).finditer(text.replace(" :", ":").replace(" @", "@")), MOST_TOKENS + 1)
    if len(tokens := [Token(found.lastgroup or "", found[0]) for found in each]) > MOST_TOKENS:
        raise InputError(f"a range may have {MOST_TOKENS:,} parts, weights and signs between them. Shorten it.")
    return tokens


@cache
def _any_token(has_class_names: bool) -> re.Pattern[str]:
    left_out = "run" if has_class_names else "class_name"
    return re.compile(
        "|".join(f"(?P<{kind}>{form})" for kind, form in _KINDS.items() if kind != left_out), re.IGNORECASE
    )
