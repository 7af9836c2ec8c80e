"""How a table of ranges is dealt, and what that costs. It loads no kernel, and is the same on every machine.

A narrow range's hand is *drawn* from its combos, and may clash with another. A wide range's is *dealt* from the deck
that is left, and may lie outside the range. Either failure starts the whole deal again, so no deal is favoured.
"""

from collections.abc import Sequence
from math import comb, inf, prod
from typing import NamedTuple

import numpy as np

from pipeline.errors import InputError
from pipeline.poker.ranges.range import Range

MOST_TRIES = 200_000  # for one deal of a job, which then takes a millisecond or so
MOST_IN_16_BITS = 1 << 14  # combos of even weight that are drawn the quickest way

_CARD_SECONDS, _TRY_SECONDS = 0.6e-9, 1.5e-9  # with `_draw_seconds`, these choose the way, and so fix the streams
_FIRST_TRIALS, _MOST_TRIALS, _ENOUGH_FITS = 2_000, 2_000_000, 200


class Lineup(NamedTuple):
    ranges: Sequence[Range]  # by seat, as `seated` gives them
    gone: int  # a card set
    drawn: list[int]  # seats. The random ones are in neither list
    dealt: list[int]
    tries: float  # estimates for one deal, which are infinite if none was found
    seconds: float

    def all_drawn(self) -> "Lineup":
        return self._replace(drawn=self.drawn + self.dealt, dealt=[])

    @property
    def is_rare(self) -> bool:
        return self.tries > MOST_TRIES

    def refuse_if_rare(self) -> None:
        if self.is_rare:
            raise InputError(
                "these ranges fit together in under one deal in 100,000. Widen them, or use fewer players."
            )


def line_up(ranges: Sequence[Range], gone: int) -> Lineup:
    """Draws the narrowest ranges and deals the others, with the line between them where that is quickest."""
    game = ranges[0].game
    size, live = game.hole_cards, game.deck_size - gone.bit_count()
    weights = {seat: hands.weight for seat, hands in enumerate(ranges) if not hands.is_random}
    order = sorted(weights, key=weights.__getitem__)
    fitting = _fitting_shares([ranges[seat] for seat in order])
    if not fitting[-1]:
        return Lineup(ranges, gone, order, [], inf, inf)
    draw_seconds = [_draw_seconds(ranges[seat]) for seat in order]

    def drawing(count: int) -> Lineup:
        # All ways are right, so the chance that a try succeeds follows from that of drawing every seat.
        shares = (weights[order[turn]] / comb(live - turn * size, size) for turn in range(count, len(order)))
        accepted = min(fitting[-1] / fitting[count] * prod(shares), 1)
        dealing = (_TRY_SECONDS + _CARD_SECONDS * size * len(order)) * (count < len(order))
        seconds = (sum(draw_seconds[:count]) / fitting[count] + dealing) / accepted
        return Lineup(ranges, gone, order[:count], order[count:], 1 / (fitting[count] * accepted), seconds)

    return min(map(drawing, range(len(order) + 1)), key=lambda lineup: lineup.seconds)


def _draw_seconds(hands: Range) -> float:
    return 0.7e-9 if hands.is_even and len(hands) <= MOST_IN_16_BITS else 2e-9


def _fitting_shares(ranges: Sequence[Range]) -> list[float]:
    """[count]: how often the first so many ranges, each drawn on its own, share no card. From trial deals."""
    bits, shares, deals = np.random.PCG64(0), [1.0], np.zeros(1, np.int64)
    for hands in ranges:
        totals, longer, trials = hands.weights.cumsum(), [deals[:0]], 0
        while shares[-1] and sum(map(len, longer)) < _ENOUGH_FITS and trials < _MOST_TRIALS:
            used = np.resize(deals, trials or _FIRST_TRIALS)
            fractions = (bits.random_raw(len(used)) >> 11) / 2**53
            drawn = hands.combos[totals[:-1].searchsorted(fractions * totals[-1], "right")]
            longer.append((used | drawn)[used & drawn == 0])
            trials += len(used)
        deals = np.concatenate(longer)
        shares.append(shares[-1] * len(deals) / max(trials, 1))
    return shares
