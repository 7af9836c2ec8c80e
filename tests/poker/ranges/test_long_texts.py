"""Any text up to the limit is read or refused in seconds. Quadratic time would take minutes to days."""

import random
import time
import tracemalloc

import numpy as np
import pytest

from pipeline import DealsimError
from pipeline.poker.ranges.combos import choices, combo_cards
from pipeline.poker.ranges.range import Range
from pipeline.poker.ranges.tokens import LONGEST_TEXT
from pipeline.poker.rules.card_sets import card_set
from pipeline.poker.rules.cards import card_text, plain_letters
from pipeline.poker.rules.catalog import GAMES, OMAHA
from pipeline.poker.tables.hand_classes import classes_of, hand_classes
from pipeline.questions.question import _range, read_question
from tests.benchmarks.lists import FORMS
from tests.helpers import dealsim

RUNS = [
    "A,",
    "AA:1,",
    "1",
    "1.",
    "e1",
    "A",
    "x",
    "ds",
    "$ds",
    "A-",
    "1%",
    "(AK)",
    "[1",
    "[A]",
    ":1",
    "\u0301\u0316",
    "\ufdfa",
]


@pytest.fixture(autouse=True)
def _within_seconds():
    start = time.process_time()
    yield
    assert time.process_time() - start < 20


@pytest.mark.parametrize("run", RUNS, ids=ascii)
@pytest.mark.parametrize("length", [150_000, pytest.param(LONGEST_TEXT - 10, marks=pytest.mark.slow)])
def test_a_long_run_is_refused(run, length):
    for start in ("", "AA:["):
        with pytest.raises(DealsimError) as error:
            read_question([start + run * (length // len(plain_letters(run))) + "?", "AAKK"], "", "", "", None, None)
        assert len(str(error.value)) < 400


def test_a_sign_counts_as_its_plain_letters():
    with pytest.raises(DealsimError, match="has 5,400,000 characters"):
        Range.from_text(OMAHA, "\ufdfa" * 300_000)


def test_a_part_that_comes_again_costs_little():
    assert len(Range.from_text(OMAHA, "*,AA," * 20_000)) == 270_725


def test_too_many_wide_parts_are_refused():
    with pytest.raises(DealsimError, match="too many wide parts"):
        Range.from_text(OMAHA, ",".join(f"{50 + number / 1000}%" for number in range(20_000)))


def test_an_export_of_every_class_is_read():
    names = [name for name in hand_classes(OMAHA).names if "(" in name]
    hands = Range.from_text(OMAHA, ",".join(f"{name}@50" for name in names))
    assert (len(hands), hands.weight) == (270_725 - 13**4, (270_725 - 13**4) / 2)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("name", "count"),
    [("omaha", 500), ("omaha5", 500), ("omaha6", 500), pytest.param("omaha6", 100_000, marks=pytest.mark.slow)],
)
def test_an_export_of_exact_hands_is_read_and_shows_its_game(name, count, form):
    rng, game = random.Random(1), GAMES[name]
    listed = [(sorted(rng.sample(range(52), game.hole_cards)), rng.randint(0, 100)) for _ in range(count)]
    listed += [(hand, 50) for hand, _ in listed[:10]]
    text = "".join(FORMS[form](card_text(hand), percent) for hand, percent in listed)
    question = read_question([text, "random"], "", "", "", None, None)
    last = {tuple(hand[::-1]): 1 if form == "no weights" else percent / 100 for hand, percent in listed}
    hands = question.ranges[0]
    assert question.game == game
    assert list(zip(hands.combos.tolist(), hands.weights.tolist(), strict=True)) == [
        (card_set(hand), weight) for hand, weight in sorted(last.items()) if weight
    ]


def test_a_list_of_five_card_classes_is_read():
    game = GAMES["omaha5"]
    classes, numbers = hand_classes(game), np.arange(0, 134_459, 500)
    hands = Range.from_text(game, ",".join(classes.names[numbers]))
    found, counts = np.unique(classes_of(game, combo_cards(hands.combos, 5)), return_counts=True)
    assert (found.tolist(), counts.tolist()) == (numbers.tolist(), classes.combos[numbers].tolist())


def test_a_short_list_takes_little_memory():
    choices.cache_clear()
    tracemalloc.start()
    hands = Range.from_text(
        GAMES["omaha6"], "[50]AsKsQhJh2c3d,(AK)(QJ)(T9)[/50],((AKQ)(J98))!AsKsQsJh9h8h !AsKsQhJh2c3d"
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(hands), hands.weight) == (24 + 11, 12 + 11)
    assert peak < 2_000_000


def test_a_large_range_is_read_once_and_not_kept():
    question = read_question(["A", "A"], "", "", "", "omaha6", None)
    assert question.ranges[0] is question.ranges[1]
    assert _range.cache_info().currsize == 0


def test_a_command_takes_a_range_from_a_file(tmp_path):
    path = tmp_path / "my range.txt"
    path.write_text("AsKsQhJh:0.5\r\nAdKdQcJc:0.25\r\n", "utf-16")
    done = dealsim("equity", f"@{path}", "9s9h8s8h", "--board", "2c3d4h5s7c")
    assert "2 combos, weight 0.75" in done.stdout
    path.write_text("\n")
    assert "is empty" in dealsim("breakdown", "AA", "--folded", f"@{path}").stderr
