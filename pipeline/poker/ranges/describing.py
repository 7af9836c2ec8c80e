"""A range written out again from its combos, so that users see what was understood."""

from functools import cache
from itertools import pairwise
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.ranges.combos import PAIR_SLOTS, all_combos, combo_cards
from pipeline.poker.ranges.range import Range
from pipeline.poker.rules.cards import RANK_NAMES, card_text
from pipeline.poker.rules.catalog import HOLDEM
from pipeline.poker.tables.hand_classes import classes_of, hand_classes, has_grid

# Pairs, then suited and offsuit hands, as *ladders* on which neighbours are joined: TT+, A5s-A2s.
_RANKS = RANK_NAMES[::-1]
_LADDERS = [[2 * rank for rank in _RANKS]]
_LADDERS += [[high + low + suit for low in _RANKS[at + 1 :]] for suit in "so" for at, high in enumerate(_RANKS[:-1])]
_RUNGS = ["", *(name for ladder in _LADDERS for name in (*ladder, ""))]  # an empty one parts two ladders


def describe(hands: Range) -> str:
    """Text that reads back as the same range. Larger hands have no short form, so their text stands."""
    if hands.listed is None or not has_grid(hands.game):
        return "random" if hands.is_random else hands.text
    (combos, weights), (rung_by_slot, sizes) = hands.listed, _rung_tables()
    rungs, whole = rung_by_slot[combos % PAIR_SLOTS], np.zeros(len(_RUNGS))
    whole[rungs] = weights
    whole[np.bincount(rungs, whole[rungs] == weights, len(_RUNGS)) != sizes] = 0  # left: the weights of whole classes

    (ends,) = (whole[1:] != whole[:-1]).nonzero()
    runs = zip(pairwise(ends.tolist()), whole[ends[1:]].tolist(), strict=True)
    parts = [(_run(*between), weight) for between, weight in runs if weight]
    if np.count_nonzero(in_whole := whole[rungs]) < len(combos):
        loose = np.flatnonzero(in_whole == 0)[::-1]
        cards = np.sort(combo_cards(combos[loose], 2))[:, ::-1]
        parts += zip(map(card_text, cards.tolist()), weights[loose].tolist(), strict=True)
    parts.sort(key=itemgetter(1), reverse=True)
    return ",".join([part if weight == 1 else f"{part}:{weight:.10g}" for part, weight in parts])


@cache
def _run(above: int, last: int) -> str:
    """The rungs after one, up to another."""
    if last == above + 1:
        return _RUNGS[last]
    return f"{_RUNGS[above + 1]}-{_RUNGS[last]}" if _RUNGS[above] else f"{_RUNGS[last]}+"


@cache
def _rung_tables() -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """[slot of a combo]: its rung. [rung]: its number of combos. They serve short decks too."""
    pairs, rung_by_slot = all_combos(HOLDEM), np.zeros(PAIR_SLOTS, np.intp)
    by_class = np.array([_RUNGS.index(name) for name in hand_classes(HOLDEM).names.tolist()])
    rung_by_slot[pairs % PAIR_SLOTS] = rungs = by_class[classes_of(HOLDEM, combo_cards(pairs, 2))]
    return rung_by_slot, np.bincount(rungs, minlength=len(_RUNGS)).astype(np.float64)
