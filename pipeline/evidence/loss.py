"""What a room has lost to informed cash outs, whoever made them.

Folded hands are no random cards, so blind habits gain or lose a little too, and the sum of all gains is no answer. The
face-up cards forecast both the decision and the *gap*, public less real equity, by linear regression. The loss is the
sum of pot x (decision less its forecast) x (gap less its forecast). For honest play that is 0 if either is right.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.evidence.bets import Offers
from pipeline.evidence.ledger import Floats
from pipeline.poker.rules.card_sets import card_sets, holds
from pipeline.poker.rules.cards import RANKS, SUITS

TERMS = 31  # of the regression
_LEANS = 16  # the first terms, which tell how folding shifts the gap. The next is the constant
_RIDGE = 20  # offers' worth of doubt in each term
# The interval allows for three errors, as if they were independent.
_LUCK = 1.96  # standard errors
_UNFORESEEN = 0.05  # the most that the errors of both forecasts go together, beside the gap's forecast itself
_MISCOUNTED = 0.2  # of the loss: what cheats gain that the face-up cards foretell, as when they pick their deals


class Loss(NamedTuple):
    estimate: float
    low: float
    high: float


def loss_sums(
    terms: NDArray[np.float16],
    cashed_out: NDArray[np.bool],
    gaps: Floats,
    pots: Floats,
    variances: Floats,
    copies: NDArray[np.int64],
) -> Floats:
    """For offers of one game and street: the sums of products of the `forecast_terms`, the decision and the gap.

    They are [weight, one, other], weighted by 1, by the pot, and by the variance of the pot times the gap. `copies`
    counts the earlier offers with the same cards.
    """
    columns = np.column_stack([terms, cashed_out, gaps])
    # Picked deals have larger gaps than random folds would give, and n copies vary n times as far as one.
    variances = (variances + gaps**2) / 2 * (2 * copies + 1)
    weighted = (columns * np.sqrt(weight)[:, None] for weight in (np.ones(len(pots)), pots, pots**2 * variances))
    return np.stack([each.T @ each for each in weighted])


def informed_loss(sums: Iterable[Floats]) -> Loss:
    """From the `loss_sums` of each game and street."""
    estimate, plain, variance, unforeseen = sum(map(_figures, sums), np.zeros(4))
    estimate = max(estimate, 0)

    def margin(loss: float) -> float:
        return np.sqrt(_LUCK**2 * variance + (_UNFORESEEN * unforeseen) ** 2 + (_MISCOUNTED * loss) ** 2)

    # One who picks his deals and always cashes out shows only in part. The cash outs alone then tell more.
    most = plain if plain > estimate + margin(estimate) else estimate
    figures = estimate, max(estimate - margin(estimate), 0), most + margin(most)
    return Loss(*(float(f"{figure:.5g}") for figure in figures))  # the further digits depend on the order of adding


def _figures(sums: Floats) -> Floats:
    """The loss; the same with no forecast of the decision; its variance; and the size of what the forecasts remove."""
    plain, by_pot, by_variance = sums
    terms, offers = len(plain) - 2, plain[_LEANS, _LEANS]
    decision, gap = np.eye(terms + 2)[terms:]

    def inverse(used: int) -> Floats:
        """Of the first terms' products, which are made larger where few offers could overfit them."""
        return np.linalg.inv(plain[:used, :used] + np.diag(plain.diagonal()[:used] * _RIDGE / offers + 1e-18))

    def forecast(of: Floats, used: int = terms) -> Floats:
        return np.append(inverse(used) @ plain[:used] @ of, np.zeros(len(of) - used))

    surprise, unexpected = decision - forecast(decision), gap - forecast(gap)
    fitted = inverse(terms) @ plain[:terms, :terms]
    kept = 1 - np.trace(2 * fitted - fitted @ fitted) / offers  # what fitting leaves of a true covariance
    return np.array(
        [
            surprise @ by_pot @ unexpected / kept,
            decision @ by_pot @ (gap - forecast(gap, _LEANS)),
            abs(surprise @ by_variance @ surprise) / kept,
            np.sqrt(abs(surprise @ by_pot @ surprise * (forecast(gap) @ by_pot @ forecast(gap)))),
        ]
    )


def forecast_terms(
    offers: Offers, holes: NDArray[np.int64], opponents: NDArray[np.int64], lean: Floats
) -> NDArray[np.float16]:
    """[offer, term]: the leans, a constant, and what habits go by. `lean` is from `bets.honest_overpricing`."""

    def by_rank_and_suit(values: Floats) -> tuple[Floats, Floats]:
        values = values.reshape(-1, RANKS, SUITS)
        return np.einsum("ors->or", values), np.einsum("ors->os", values)

    def dot(one: NDArray[Any], other: NDArray[Any]) -> Floats:
        return np.einsum("ok,ok->o", one, other)

    public, chance_of_folded = offers.equities.public, np.bitwise_count(offers.dead) / np.bitwise_count(offers.unseen)
    ranks, suits = (each * -chance_of_folded[:, None] for each in by_rank_and_suit(offers.equities.effects))
    (own, own_suits), (theirs, _), (board, board_suits) = (
        by_rank_and_suit(holds(sets).view(np.int8)) for sets in (holes, opponents, card_sets(offers.boards))
    )
    heights, from_the_top = np.linspace(-1, 1, RANKS), board[:, ::-1].cumsum(axis=1)[:, ::-1]
    high, pairing = ranks @ heights, dot(ranks, board > 0)
    leans = [lean, high, pairing, ranks @ heights**2, ranks[:, -1], dot(ranks, own + theirs)]
    leans += [dot(ranks, from_the_top == 0), dot(ranks, (board > 0) & (from_the_top == board))]
    leans += [dot(suits, board_suits), dot(suits, board_suits > 2)]
    # The better the hands that stayed, the better those that may have folded.
    leans += [each * size for each in leans[:3] for size in ((own + theirs) @ heights, dot(own + theirs, board))]
    suited = (own_suits + board_suits * (own_suits > 0)).max(axis=1)
    habits = [public, *(public > line for line in (0.2, 0.35, 0.5, 0.65, 0.8))]
    lead = (own - theirs) @ np.arange(RANKS)
    habits += [lead > 0, lead < 0, own @ heights, own[:, -1] > 0, own.max(axis=1) > 1]
    habits += [dot(own, board) > 0, own_suits.max(axis=1) > 1, suited == 4]
    return np.column_stack([*leans, np.ones(len(ranks)), *habits]).astype(np.float16)
