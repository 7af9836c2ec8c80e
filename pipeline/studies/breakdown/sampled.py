"""A breakdown from random deals."""

import numpy as np
from numpy.typing import NDArray

from pipeline.poker.facts.conditions import Condition, passing
from pipeline.poker.facts.deals import Deals
from pipeline.studies.breakdown.question import FAILED, Question

_FEW = 0.25  # of the deals. If fewer pass a condition, the others are dropped at once


def deal_seconds(question: Question) -> float:
    """A rough estimate. It fixes the size of a shard, and so the random streams."""
    game, reads = question.game, len(question.columns) + question.players * len(question.counted)
    showdowns = question.players * len(question.boards) * (0.6 * game.hole_cards + 0.2 * game.pot_parts**2)
    return question.lineup.seconds + (6 + showdowns + reads * (16 + 3 * game.hole_pairs)) / 1e9


def sample(question: Question, deals: int, seed: np.random.SeedSequence) -> NDArray[np.int64]:
    """The keys that occur, rising, above their deals."""
    from pipeline.poker.sampling.batches import batches
    from pipeline.studies.breakdown.counter import Counter

    counter, where = Counter(question.key_count), sorted(question.where, key=lambda each: each.column.name == "count")
    for batch in batches(question.lineup, question.players, question.boards, deals, seed):
        boards, hands, outcomes, categories = (list(part[..., None, :]) for part in batch)
        dealt = Deals(question.game, question.players, boards, hands, outcomes, categories)
        left = _thinned(dealt, where)
        counter.add(np.array([[FAILED]]), np.array([[float(dealt.width - left.width)]]))
        if left.width:
            counter.add(question.keys(left), np.broadcast_to(1.0, (1, left.width)))
    return np.array(counter.totals(), np.int64)


def _thinned(deals: Deals, where: list[Condition]) -> Deals:
    """Without those that fail a condition which few pass, so that no further fact is worked out for them."""
    for condition in where:
        if deals.width and (passes := passing([condition], deals)).mean() < _FEW:
            deals = deals.only(np.flatnonzero(passes))
    return deals
