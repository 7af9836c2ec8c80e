"""Every scenario plays a shard's paths. Those that see the deals alike share their prices."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.cashout.colluding_table import GIVEN_UP, Hands, Teams, empty_teams, play_hands
from pipeline.cashout.edges import chunk_deals
from pipeline.cashout.outsiders import playing_chances
from pipeline.cashout.plays import price_plays
from pipeline.evidence.watch import Records, Watch
from pipeline.job.study import Shard, as_fractions
from pipeline.poker.equity.groups import held_cards, seat_groups
from pipeline.poker.rules.catalog import GAMES
from pipeline.poker.rules.game import STREETS
from pipeline.poker.sampling.dealing import deal_tables
from pipeline.poker.sampling.raters import rate_deals
from pipeline.studies.bankroll.scenario import Scenario, View, by_view

_OUTSIDERS_STREAM, _REDRAWS_STREAM = 1, 2


class Deals(NamedTuple):
    """Each [path, hand, ...]."""

    hands: NDArray[np.uint8]
    boards: NDArray[np.uint8]
    strengths: NDArray[np.uint32]


class Paths(NamedTuple):
    """A shard's paths under one scenario."""

    teams: Teams
    profits: NDArray[np.float64]  # [path, hand]: so far


def deal_paths(shard: Shard, hands: int) -> Deals:
    game = GAMES[shard.cell.game]
    cards = deal_tables(shard.random_seed(), game, shard.cell.players, shard.trials * hands)
    columns = *cards, rate_deals(game, *cards)
    return Deals._make(column.reshape(shard.trials, hands, *column.shape[1:]) for column in columns)


def play_paths(shard: Shard, scenarios: Sequence[Scenario], deals: Deals) -> dict[Scenario, Paths]:
    played: dict[Scenario, Paths] = {}
    for view, alike in by_view(scenarios, shard.cell.players).items():
        played |= _play_alike(shard, view, alike, deals)
    return played


def _play_alike(shard: Shard, view: View, scenarios: Sequence[Scenario], deals: Deals) -> dict[Scenario, Paths]:
    game, (count, hands, players) = GAMES[shard.cell.game], deals.hands.shape[:3]
    runs = {
        scenario: Paths(empty_teams(count, view.members, players - view.members), np.zeros((count, hands)))
        for scenario in scenarios
    }
    groups = seat_groups(view.members, view.all_in_players)
    watches = {scenario: Watch(game, groups, scenario.audit_alpha) for scenario in scenarios if scenario.audit_alpha}
    is_given_up, seeds = _outsider_plays(shard, view, deals), shard.random_words((count, hands), _REDRAWS_STREAM)
    hands_out = runs[scenarios[0]].teams.hands_out  # only a scenario with a view of its own ever has a member out
    stacks_may_differ = any(scenario.stacks_carry for scenario in scenarios)

    for at in _stretches(view, list(runs.values()), bool(watches)):
        paths, numbers = at
        cards, boards = deals.hands[at], deals.boards[at][:, : STREETS[view.street]]
        seen, dealt = _cards_out(cards, hands_out[paths] == 0)
        is_open = ~is_given_up[at]
        own, out = cards[is_open, : view.members], (seen[is_open], dealt[is_open])
        prices = price_plays(game, own, boards[is_open], view.all_in_players, out, stacks_may_differ)
        stretch = Hands(paths, numbers, np.where(is_open, is_open.cumsum() - 1, GIVEN_UP), deals.strengths[at])
        for scenario, run in runs.items():
            ledgers, played = play_hands(scenario.terms(), prices, stretch, run.teams)
            run.profits[at] = ledgers["profit"]
            if scenario in watches:
                flags = watches[scenario].first_flags(Records(paths, cards, boards, dealt, seeds[at], played))
                for path, deal in flags.items():
                    _end_path(run, path, numbers[deal], ledgers[deal])
    return runs


def _stretches(view: View, runs: list[Paths], is_watched: bool) -> Iterator[tuple[NDArray[np.int64], ...]]:
    """The paths and hand numbers of the deals to play next. Paths go forward together, until caught in every run.

    Any length of stretch gives the same results, but for a team whose next deal depends on who has just left. What is
    played after a flag is work lost, so the stretches of a watched team start short.
    """
    (count, hands), most_deals = runs[0].profits.shape, chunk_deals(view.members, view.all_in_players)
    for live in np.split(np.arange(count), range(most_deals, count, most_deals)):
        first = 0
        while first < hands and len(live):
            longest = 1 if view.resitting else max(first // 4, 8) if is_watched else hands
            length = min(longest, most_deals // len(live), hands - first)
            yield live.repeat(length), np.tile(first + np.arange(length), len(live))
            first += length
            live = live[np.any([run.teams.ledgers["caught_at_hand"][live] == 0 for run in runs], axis=0)]


def _end_path(run: Paths, path: int, hand: int, ledger: np.void) -> None:
    """Undo what was played after that hand."""
    run.teams.ledgers[path] = ledger
    run.teams.ledgers["caught_at_hand"][path] = hand + 1
    run.profits[path, hand:] = ledger["profit"]


def _outsider_plays(shard: Shard, view: View, deals: Deals) -> NDArray[np.bool]:
    """[path, hand]. A hand's weight in the range is the chance that it is played."""
    if not view.outsider_range:
        return np.zeros(deals.hands.shape[:2], bool)
    held = held_cards(deals.hands[:, :, view.members :])
    draws = as_fractions(shard.random_words(deals.hands.shape[:3], _OUTSIDERS_STREAM)[..., view.members :])
    return np.logical_or.reduce(draws < playing_chances(GAMES[shard.cell.game], view.outsider_range, held), axis=-1)


def _cards_out(hands: NDArray[np.uint8], is_seated: NDArray[np.bool]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """By deal, the card sets that the team sees and that were dealt. `is_seated` is [deal, member].

    The cards of a member who is out count as still in the deck. Nobody sees them, so every board is as likely as then.
    """
    held, members = held_cards(hands), is_seated.shape[1]
    seen = (held[:, :members] * is_seated).sum(axis=1)
    return seen, seen + held[:, members:].sum(axis=1)
