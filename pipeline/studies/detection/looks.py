"""Each test looks at the simulated accounts after every offer."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.evidence import alibis, pooling, rank_test
from pipeline.evidence.weights import as_measured
from pipeline.studies.detection.policies import GROUPS, Decisions, Floats, Offers, Played


class Looks(NamedTuple):
    test: str
    alarms: Decisions  # [account, offer]
    bets: Floats  # [offer of any account, kind of bet]
    names_partner: NDArray[np.bool] | None = None  # [account]: its pair with the first who folds is flagged


def look(played: Played, board_cards: int, alpha: float) -> Iterator[Looks]:
    """The plainer tests know of no group, and follow each of its members alone."""
    offers, cashed_out, group = played.offers, played.cashed_out, GROUPS.get(played.policy.kind)
    members = group.members(cashed_out.shape[1]) if group else np.zeros(cashed_out.shape[1], np.int64)
    bets = rank_test.log_bets(*rank_test.rank_among_redraws(offers.equities, cashed_out))
    alarms = rank_test.log10_evidence(_so_far(bets, members)) >= -math.log10(alpha)
    yield Looks("rank", alarms, np.exp(bets).reshape(cashed_out.size, -1))

    overpriced = offers.is_overpriced()
    counts = (cashed_out & overpriced, cashed_out, overpriced, np.ones_like(cashed_out))
    p_values = rank_test.fisher_p_value(*(_so_far(events.astype(np.int64), members) for events in counts))
    yield Looks("2x2", p_values <= alpha, np.ones((cashed_out.size, 1)))

    record = _record(offers, cashed_out, board_cards)
    yield _at_groups(record, played, members, alpha) if group else _at_accounts(record, cashed_out.shape, alpha)


def _so_far(values: NDArray[Any], members: NDArray[np.int64]) -> NDArray[Any]:
    """[account, offer, ...]: the sum over the offers of the member who has that one."""
    sums = np.empty_like(values)
    for member in range(members.max() + 1):
        sums[:, members == member] = values[:, members == member].cumsum(axis=1)
    return sums


def _as_decided(bets: Floats, cashed_out: Decisions) -> Floats:
    return bets[*np.indices(cashed_out.shape), cashed_out * 1]


def _record(offers: Offers, cashed_out: Decisions, board_cards: int) -> alibis.Record:
    """Account after account. The same players fold at all its offers, and its opponents are not named."""
    bets, pair_bets = (_as_decided(each, cashed_out) for each in (offers.bets, offers.pair_bets))
    partners, streets = np.indices(pair_bets.shape[:3])[2], np.full(cashed_out.shape, board_cards)
    tells = cashed_out, offers.public, offers.pots, streets, offers.rank_leads
    columns = *tells, bets, offers.odds, partners, pair_bets, offers.pair_odds
    return alibis.Record._make(column.reshape(cashed_out.size, *column.shape[2:]) for column in columns)


def _first_offers(bare_alarms: Decisions) -> list[slice]:
    """Those to put to the alibis. Only the first alarm matters, and it is seldom much later than with no alibi."""
    return [slice(bare_alarms.argmax() * 5 // 4 + 20), slice(None)] if bare_alarms.any() else []


def _at_accounts(record: alibis.Record, shape: tuple[int, ...], alpha: float) -> Looks:
    bar, is_first = -math.log10(alpha), np.indices(shape)[1].ravel() == 0
    bare, of_pairs = record.bare_evidence(is_first)
    bare, alarms = bare.reshape(shape), np.zeros(shape, bool)
    for account in np.flatnonzero(bare.max(axis=1) >= bar):
        own = record.at(slice(account * shape[1], (account + 1) * shape[1]))
        for soon in _first_offers(bare[account] >= bar):
            alarms[account, soon] = alibis.against_habits(bare[account, soon], own.at(soon), alpha) >= bar
            if alarms[account].any():
                break
    named = (of_pairs[:, 0].reshape(shape).max(axis=1) >= bar) & (alarms.sum(axis=1) > 0)
    return Looks("audit", alarms, np.hstack([as_measured(record.bets), record.pair_bets[:, 0]]), named)


def _at_groups(record: alibis.Record, played: Played, members: NDArray[np.int64], alpha: float) -> Looks:
    """Habits are fitted to the offers so far, so each look is a new audit. One follows each tenth more offers."""
    (groups, offers), records = played.cashed_out.shape, [record.without_partners()]
    alarms, deviations = np.zeros((groups, offers), bool), np.zeros((groups, offers))
    if played.on_members:
        bets, odds, deviations = played.on_members
        paid = _as_decided(bets, played.cashed_out).reshape(record.bets.shape)
        records.append(records[0]._replace(bets=paid, odds=odds.reshape(paid.shape)))
    for group in range(groups):
        own = [each.at(slice(group * offers, (group + 1) * offers)) for each in records]
        most = np.sum([10 ** pooling.staked_evidence(each, 2) for each in own], axis=0)  # with the largest stake
        seen = int((most >= 1 / alpha).argmax()) + 1
        while most.max() >= 1 / alpha:
            so_far = [each.at(slice(seen)) for each in own]
            alarms[group, seen - 1] = _is_flagged(so_far, deviations[group, :seen], members[:seen], alpha)
            if alarms[group, seen - 1] or seen == offers:
                break
            seen = min(seen + seen // 10 + 1, offers)
    return Looks("audit", alarms, np.hstack([as_measured(each.bets) for each in records]))


def _is_flagged(records: list[alibis.Record], deviations: Floats, members: NDArray[np.int64], alpha: float) -> bool:
    is_promising = pooling.are_promising(records[0], deviations, np.zeros_like(members))[0]
    pooled = pooling.group_evidence(records[: 1 + is_promising], members, max(members.max() + 1, 2), alpha)
    return bool(pooled.evidence.max() >= -math.log10(alpha))
