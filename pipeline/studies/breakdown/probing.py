"""What some trial deals tell before a run: how many pass `where`, whether any can, and how many groups there are."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pipeline.errors import InputError
from pipeline.studies.breakdown.exact import Plan, enumerate_deals, exact_plan
from pipeline.studies.breakdown.question import FAILED, Question
from pipeline.studies.breakdown.rows import merged
from pipeline.studies.breakdown.sampled import deal_seconds, sample
from pipeline.support.messages import rough_number

MOST_GROUPS = 10_000_000

_WHERE_SECONDS, _GROUPS_SECONDS = 0.02, 0.3  # of sampling, by the estimate
_PROOF_SECONDS = 30.0  # for each part of a `where` that no trial deal passed
_PROOF_STEPS = 32


def passing_share(question: Question, most_deals: float) -> float:
    """The share of deals that pass `where`, roughly and never 0. It refuses a question with no group, or too many."""
    may_be_too_many = min(question.possible_groups, most_deals) > MOST_GROUPS
    if not (question.where or may_be_too_many) or question.lineup.is_rare:
        return 1.0
    deals = int((_GROUPS_SECONDS if may_be_too_many else _WHERE_SECONDS) / deal_seconds(question)) + 1
    keys, counts = sample(question, deals, np.random.SeedSequence(0))
    keys, counts = keys[keys != FAILED], counts[keys != FAILED]
    if not len(keys):
        _refuse_if_impossible(question)
    elif may_be_too_many:
        _, sizes = merged([(keys - 1) // len(question.takings.whole)], [counts])
        if (groups := _groups_in(sizes, most_deals / deals)) > MOST_GROUPS:
            raise InputError(
                f"the facts of `by` would make some {rough_number(min(groups, question.possible_groups))} groups, and "
                "the limit is ten million. Leave a fact out, or narrow `hands` or `where`."
            )
    return max(float(counts.sum()), 0.5) / deals


def _groups_in(sizes: np.ndarray, times: float) -> float:
    """The groups in so many times the deals, by Chao's estimate from those met once and twice. It errs low."""
    once, twice = (int(np.count_nonzero(sizes == size)) for size in (1, 2))
    unseen = once * (once - 1) / (2 * (twice + 1))
    return len(sizes) + (unseen * -np.expm1(-max(times - 1, 0) * once / unseen) if unseen else 0)


def _refuse_if_impossible(question: Question) -> None:
    for part in _parts(question):
        if (plan := exact_plan(part, _PROOF_SECONDS)) and not _any_passes(plan):
            names = " and ".join(condition.column.name for condition in part.where)
            raise InputError(
                f"no deal of {question.game.name} can pass `where`: with these hands and this board, it asks the "
                f"impossible of {names}. Loosen it."
            )


def _parts(question: Question) -> Iterator[Question]:
    """Looser questions, which are quicker to count: one seat's conditions up to some street. Then the whole."""
    alone = [condition for condition in question.where if not condition.column.reads_others]
    on_board = [condition for condition in alone if condition.column.fact.reads == "board"]
    for seat in range(question.players):
        own = [each for each in alone if each.column.seat == seat and each.column.fact.reads == "hand"]
        for cards in sorted({condition.column.cards for condition in on_board + own} if own or not seat else ()):
            where = [each._replace(column=each.column._replace(seat=0)) for each in on_board + own]
            where = [condition for condition in where if condition.column.cards <= cards]
            yield replace(question, players=1, ranges=[question.ranges[seat]], by=[], where=where, counted=[])
    yield replace(question, by=[])


def _any_passes(plan: Plan) -> bool:
    """From the highest cards down, as rare hands are mostly high ones."""
    step = -(-plan.trials // _PROOF_STEPS)
    steps = (range(plan.trials)[first : first + step] for first in range(0, plan.trials, step)[::-1])
    return any((enumerate_deals(plan, trials)[0] != FAILED).any() for trials in steps)
