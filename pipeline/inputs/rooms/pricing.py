"""A shard's questions about equity, answered in as few batches as their shapes allow."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
import pyarrow as pa

from pipeline.inputs.rooms.all_ins import Answers, Question
from pipeline.inputs.rooms.replay import GAME_NUMBERS
from pipeline.poker.equity.pots import spots_alike
from pipeline.poker.equity.spots import FEW_DECKS
from pipeline.poker.rules.card_sets import card_set

_CARD_LISTS = pa.list_(pa.uint8())


def answer(questions: Iterable[Question], is_large_input: bool) -> Answers:
    """A few spots are counted without the kernels, which saves loading them. For a large input that is slower."""
    asked = list(dict.fromkeys(questions))
    batches = spots_alike(
        np.array([GAME_NUMBERS[each.game] for each in asked], np.int64),
        pa.array([list(chain(*each.hands)) for each in asked], _CARD_LISTS),
        pa.array([each.board for each in asked], _CARD_LISTS),
        np.array([card_set(each.exposed) for each in asked], np.int64),
        np.array([card_set(each.folded) for each in asked], np.int64),
    )
    answers = {}
    for rows, spots in batches:
        if is_large_input and len(rows) <= FEW_DECKS:
            spots = spots.at(np.arange(FEW_DECKS + 1) % len(rows))
        public, real = (prices.equity[: len(rows)].tolist() for prices in spots.prices())
        for row, *by_deck in zip(rows.tolist(), public, real, strict=True):
            answers[asked[row]] = list(zip(*by_deck, strict=True))
    return answers
