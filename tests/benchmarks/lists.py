"""Reading ranges from text: solvers' long lists of Omaha hands, and ordinary ranges of two cards."""

import random
from functools import partial

from pipeline.poker.ranges.describing import describe
from pipeline.poker.ranges.percentages import ORDERS
from pipeline.poker.ranges.range import Range
from pipeline.poker.rules.cards import CARDS, card_text
from pipeline.poker.rules.catalog import GAMES, HOLDEM
from pipeline.poker.tables.hand_classes import hand_classes
from pipeline.questions.question import _range, read_question
from tests.benchmarks.timing import best_cpu_seconds, print_row, seconds_each

LISTED = 100_000
FORMS = {
    "no weights": lambda hand, _: f"{hand}\n",
    ":0.5": lambda hand, percent: f"{hand}:{percent / 100},",
    "@50": lambda hand, percent: f"{hand}@{percent}, ",
    "[50]": lambda hand, percent: f"[{percent}]{hand}[/{percent}],",
}


def read_afresh(text):
    """With the game guessed."""
    _range.cache_clear()
    read_question([text, "random"], "", "", "", None, None)


def print_lists(rng):
    print_row(f"CPU s for {LISTED:,}", *FORMS, "classes, @50")
    for game in (GAMES["omaha"], GAMES["omaha5"], GAMES["omaha6"]):
        combos = [card_text(rng.sample(range(CARDS), game.hole_cards)) for _ in range(LISTED)]
        classes = rng.choices(hand_classes(game).names.tolist(), k=LISTED)
        lists = [*((form, combos) for form in FORMS.values()), (FORMS["@50"], classes)]
        texts = ("".join(form(hand, rng.randint(1, 100)) for hand in hands) for form, hands in lists)
        print_row(game.name, *(f"{best_cpu_seconds(partial(read_afresh, text), 1):.1f}" for text in texts))


def print_two_cards(rng):
    classes = (ORDERS / "holdem.txt").read_text().split()
    texts = {
        "15%": "15%",
        "8 spans": "22+,A2s+,K9s+,QTs+,JTs,T9s,ATo+,KJo+",
        "30 classes": ",".join(classes[:30]),
        "90 classes": ",".join(classes[:90]),
        "60 weighted classes": ",".join(name + rng.choice(["", ":0.5", ":0.25"]) for name in classes[:60]),
    }
    print_row("CPU microseconds", "to read", "to describe")
    for name, text in texts.items():
        works = partial(Range.from_text, HOLDEM, text), partial(describe, Range.from_text(HOLDEM, text))
        print_row(name, *(f"{1e6 * seconds_each(work):.0f}" for work in works))


def main():
    print_two_cards(random.Random(1))
    print_lists(random.Random(1))
