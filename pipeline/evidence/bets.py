"""Bets that an account's decision followed the folded cards, which are fair if it did not.

Each kind of bet (`weights`) averages 1 if the true cards are just one more redraw.

Real folds are no random cards. So there are two sets of redraws, and the bet pays the lesser. One is uniform. In the
other, each card that would make the decision look innocent is as rare as `folds.least_fold_chances` allows.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.evidence.effects import SAME_EQUITY, Equities
from pipeline.evidence.folds import least_fold_chances
from pipeline.evidence.redraws import redrawn_sums
from pipeline.evidence.weights import ALWAYS, BET_KINDS, PAIR_BET_KINDS, WITH_SOME_HANDS, Decisions, Floats, bets_paid
from pipeline.poker.rules.card_sets import holds
from pipeline.poker.rules.game import Game

REDRAWS, _PAIR_REDRAWS = 128, 32  # in each set
_CHUNK = 500  # offers at a time, so that their redraws stay in the cache


class Offers(NamedTuple):
    """Offers of one game and street. Arrays are [offer, ...]."""

    game: Game
    boards: NDArray[np.uint8]
    unseen: NDArray[np.int64]  # the card set that is not face up, the dead cards too
    dead: NDArray[np.int64]
    equities: Equities
    seeds: NDArray[np.uint64]  # of its redraws


class Bets(NamedTuple):
    paid: Floats  # [offer, kind of bet], on a stake of 1
    is_tested: NDArray[np.bool]  # the folded cards could have mattered
    gaps: Floats  # [offer]: the part of public less real equity that comes from the cards that are bet on
    odds: Floats  # [offer, kind of bet]: what a cash out would pay over what playing on would, by the uniform redraws


def place_bets(
    offers: Offers, cashed_out: NDArray[np.bool], known: NDArray[np.int64] | None = None, of_a_group: bool = False
) -> Bets:
    """With the card sets `known`, the bets are that the account knew those of the dead cards. Only they are redrawn.

    They are then the few kinds for a pair, unless those cards are `of_a_group`.
    """
    is_pair = known is not None and not of_a_group
    # With the known cards in its seed, one hand's redraws are not another's.
    seeds = offers.seeds if known is None else offers.seeds ^ known.view(np.uint64)
    known, redraws = offers.dead if known is None else known, _PAIR_REDRAWS if is_pair else REDRAWS
    overpricing, least = _overpricing(offers, known), least_fold_chances(offers.game, offers.boards, known)
    may_be_drawn, counts = holds(offers.unseen ^ offers.dead | known), np.bitwise_count(known).astype(np.int64)
    looks_innocent = np.where(cashed_out[:, None], overpricing < 0, overpricing > 0)
    chances = [np.where(may_be_drawn, chance, 0.0) for chance in (1, np.where(looks_innocent, least, 1))]
    held, spread = overpricing * holds(known), np.sqrt(_variance(offers, known, overpricing))
    truth = np.stack([held.sum(axis=1), (held**2).sum(axis=1)])[..., None]

    of_others = (overpricing * holds(offers.dead ^ known)).sum(axis=1)
    decisions, chunks = Decisions(cashed_out, offers.equities.public, spread, of_others, counts), []
    for first in range(0, max(len(known), 1), _CHUNK):
        some = slice(first, first + _CHUNK)
        redrawn = [redrawn_sums(overpricing[some], each[some], counts[some], seeds[some], redraws) for each in chances]
        uniform, allowed = (np.concatenate([truth[:, some], each], axis=2) for each in redrawn)
        these = Decisions._make(column[some] for column in decisions)
        chunks.append(_settle(uniform, allowed, these, PAIR_BET_KINDS if is_pair else BET_KINDS))
    placed = Bets(*map(np.concatenate, zip(*chunks, strict=True)))
    if not is_pair:  # A group knows all its members' hands, and of one hand there is no part to know.
        is_whole = of_a_group | (counts <= offers.game.hole_cards)
        for each in (placed.paid, placed.odds):
            each[is_whole, WITH_SOME_HANDS] = each[is_whole, ALWAYS]
    return placed


def honest_overpricing(offers: Offers) -> tuple[Floats, Floats]:
    """Public less real equity, to one who cannot see the folded cards.

    Its mean if players keep all the cards that they like (with random folds it is 0), and its variance.
    """
    overpricing, unseen = _overpricing(offers, offers.dead), holds(offers.unseen)
    chances = unseen * least_fold_chances(offers.game, offers.boards, offers.dead)
    folded, cards = np.bitwise_count(offers.dead), np.maximum(unseen.sum(axis=1), 1)
    per_card = (chances * overpricing).sum(axis=1) / np.maximum(chances.sum(axis=1), SAME_EQUITY)
    return per_card * folded * (1 - folded / cards), _variance(offers, offers.dead, overpricing)


def _overpricing(offers: Offers, known: NDArray[np.int64]) -> Floats:
    """[offer, card]: its part in public less real equity. The more cards are gone, the more each one matters."""
    cards, gone = (np.bitwise_count(each).astype(np.int64) for each in (offers.unseen, known))
    return -offers.equities.effects * ((cards - 1) / np.maximum(cards - gone, 1))[:, None]


def _variance(offers: Offers, known: NDArray[np.int64], overpricing: Floats) -> Floats:
    """Of a sum of random cards, drawn without replacement. The effects average 0."""
    cards, gone = (np.bitwise_count(each).astype(np.int64) for each in (offers.unseen, known))
    return (overpricing**2).sum(axis=1) * gone * (cards - gone) / np.maximum(cards * (cards - 1), 1)


def _settle(uniform: Floats, allowed: Floats, decisions: Decisions, kinds: int) -> Bets:
    """From the two sets of redraws, as `bets_paid` takes them."""
    cashed_out, gaps = decisions.cashed_out, uniform[0]
    taken, other = (bets_paid(uniform, decisions._replace(cashed_out=did), kinds) for did in (cashed_out, ~cashed_out))
    odds = np.where(cashed_out[:, None], taken / other, other / taken)
    is_tested = (np.abs(gaps[:, 1:] - gaps[:, :1]) > SAME_EQUITY).any(axis=1)
    paid = np.minimum(taken, bets_paid(allowed, decisions, kinds))
    return Bets(np.where(is_tested[:, None], paid, 1), is_tested, gaps[:, 0], np.where(is_tested[:, None], odds, 1))
