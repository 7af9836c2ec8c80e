"""How soon the audit's tests catch a colluder, and how often they accuse an honest player."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.cashout.costs import edge_seconds, offer_seconds
from pipeline.job.settings import Settings
from pipeline.job.study import Cell, CellTally, DealStudy, Partition, Shard, Tally, Workload, as_fractions, schema
from pipeline.poker.rules.catalog import GAMES
from pipeline.poker.rules.game import STREETS
from pipeline.studies.detection.policies import (
    CHEATS,
    CLUBS,
    COLLUDING,
    GROUPS,
    HABITS,
    POT,
    RINGS,
    USUAL_CHEATS,
    Offers,
    Played,
    Policy,
    honest_offers,
)
from pipeline.support.intervals import share_interval

MAX_ACCOUNTS = 10_000_000  # the driver holds those of one policy and test at once
MAX_OFFERS = 10_000
TESTS = ("rank", "2x2", "audit")
_SHARD_OFFERS = 8000
_BET_UNIT = 2**20  # bets are summed as whole numbers of such parts


@dataclass(frozen=True)
class Detection(DealStudy):
    name: ClassVar[str] = "detection"
    unit: ClassVar[str] = "offers"
    budget: ClassVar[str] = "accounts"
    tables: ClassVar[dict[str, pa.Schema]] = {
        "detection_summary": schema(
            policy=str,
            test=str,
            alpha=float,
            accounts=int,
            flagged=int,
            flagged_share=float,
            flagged_share_low=float,
            flagged_share_high=float,
            median_offers=float,
            p90_offers=float,
            median_gain=float,
            mean_gain=float,
            offers=int,
            colluding_share=float,
            folds=str,
            cheat=str,
            honest_offers=int,
            offers_to_flag_half=float,
            median_taken=float,
            mean_taken=float,
            partner_named_share=float,
            mean_bet=float,
            mean_bet_se=float,
        ),
        "detection_curve": schema(policy=str, test=str, offers=int, flagged_share=float),
    }

    accounts: int
    offers: int
    alpha: float
    colluding_shares: tuple[float, ...]
    folds: tuple[str, ...]
    street: str
    cheats: tuple[str, ...]

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        games, street = settings.games(), settings.choice("street", list(STREETS))
        folds = settings.choices("folds", ["random", "weak", "board"], ["random", "weak"])
        if "board" in folds and not STREETS[street]:
            raise settings.refuse("folds", 'has "board", but there is none before the flop. Add street = "flop".')
        return cls(
            games,
            settings.players(games, least=3),
            settings.count("accounts", 2000, most=MAX_ACCOUNTS),
            settings.count("offers", 200, most=MAX_OFFERS),
            settings.chance("alpha", 0.001),
            settings.portions("colluding_shares", [1.0, 0.5]),
            folds,
            street,
            settings.choices("cheats", [*CHEATS, *RINGS], USUAL_CHEATS),
        )

    def policies(self) -> list[Policy]:
        kinds = [(habit, 0.0) for habit in HABITS] + [(COLLUDING, share) for share in self.colluding_shares]
        kinds += [(cheat, 0.25 if cheat == "quarter" else 1.0) for cheat in self.cheats]
        kinds += [(club, 0.0) for club in CLUBS if self._folded_members()]
        return [Policy(*kind, folds) for folds in self.folds for kind in kinds]

    def _folded_members(self) -> set[int]:
        """The counts that a group may have among those who fold. Honest clubs are played beside any ring."""
        return {club.folded for club in CLUBS.values() if RINGS.keys() & self.cheats}

    def workload(self, cell: Cell) -> Workload:
        game = GAMES[cell.game]
        seconds = 3.3 * (1 + len(self.folds)) * offer_seconds(game, STREETS[self.street])
        seconds += edge_seconds(game, cell.players, self.street) + 2e-6 * len(self.policies())
        seconds += len(self.folds) * 5e-5 * (len(self._folded_members()) + len(RINGS.keys() & self.cheats))
        return Workload(
            trials=self.accounts,
            shard_trials=self._shard_accounts(),
            cpu_seconds=self.accounts * self.offers * seconds,
            stored_bytes=8000 + 4 * self.offers * len(self.policies()),
            units_per_trial=self.offers,
        )

    def _shard_accounts(self) -> int:
        return max(_SHARD_OFFERS // self.offers, 1)

    def simulate(self, shard: Shard) -> Tally:
        from pipeline.studies.detection.looks import look

        tally = Tally()
        for played in self._play(shard):
            policy, flagged_at = played.policy, np.zeros((shard.trials, len(TESTS)), np.int16)
            for test, alarms, bets, names_partner in look(played, STREETS[self.street], self.alpha):
                flagged_at[:, TESTS.index(test)] = np.where(alarms.any(axis=1), alarms.argmax(axis=1) + 1, 0)
                staked = np.array([np.where(bets != 1, bets**power, 0).sum(axis=0) for power in range(3)])
                tally.sums[f"{policy.name} {test} bets"] = np.round(staked * _BET_UNIT).astype(np.int64)
                if names_partner is not None:
                    tally.sums[f"{policy.name} {test} named"] = names_partner.sum(keepdims=True)
            tally.rows[policy.name] = self._ends(played, flagged_at)
        return tally

    def _ends(self, played: Played, flagged_at: NDArray[np.int16]) -> pa.Table:
        """A row for each account and test that flagged it, and for a cheat the others too, with 0 for `offers`.

        All rows pass through the driver, so they are made to compress: an account's repeats are neighbours, and what
        no figure reads is 0.
        """
        policy, offers, cashed_out, _ = played
        counted = cashed_out & (np.arange(self.offers) >= honest_offers(policy.kind, self.offers))
        by_offer = offers.pots * (offers.public - offers.real), offers.gain()
        accounts, tests = np.nonzero((flagged_at > 0) | bool(policy.colluding_share))
        flags = flagged_at[accounts, tests]
        last = np.where(flags, flags, self.offers) - 1
        gains, taken = (np.where(counted, each, 0.0).cumsum(axis=1)[accounts, last] for each in by_offer)
        ends = {"gain": np.where(flags, gains, 0.0), "taken": taken if policy.colluding_share else np.zeros_like(taken)}
        return pa.table({"test": tests.astype(np.int8), "offers": flags, **ends})

    def _play(self, shard: Shard) -> Iterator[Played]:
        """All policies meet the same offers, so each further policy costs next to nothing."""
        from pipeline.studies.detection.dealing import deal_offers

        sizes = STREETS[self.street], self.offers, self._shard_accounts()
        picked, _ = deal_offers(shard, COLLUDING, *sizes)
        tables = {table: deal_offers(shard, table, *sizes, self._folded_members()) for table in self.folds}
        when_colluding = as_fractions(shard.random_words((shard.trials, self.offers)))
        for policy in self.policies():
            offers, on_members = tables[policy.folds]
            if group := GROUPS.get(policy.kind):
                yield Played(policy, offers, group.decide(offers), on_members.get(group.folded))
                continue
            if policy.kind in CHEATS:
                yield Played(policy, offers, CHEATS[policy.kind](offers))
                continue
            colludes = when_colluding < policy.colluding_share
            by_habit = HABITS["random" if policy.kind == COLLUDING else policy.kind](offers)
            mixed = (np.where(colludes.T, rigged.T, own.T).T for rigged, own in zip(picked, offers, strict=True))
            offers = Offers(*mixed)._replace(pots=np.full(colludes.shape, POT))
            yield Played(policy, offers, np.where(colludes, offers.is_overpriced(), by_habit))

    def summarize(self, cell: Cell, tally: CellTally) -> Iterator[Partition]:
        summaries, curves = [], []
        for policy in self.policies():
            for test in TESTS:
                key = f"{policy.name} {test}"
                accounts = pa.concat_tables(of_test(rows, test) for rows in tally.rows(policy.name))
                named = tally.sums.get(f"{key} named", [np.nan])[0]
                shares = np.bincount(accounts["offers"], minlength=self.offers + 1)[1:].cumsum() / self.accounts
                summaries.append(
                    {"policy": policy.name, "test": test, "partner_named_share": named / self.accounts}
                    | self._figures(policy, accounts, shares)
                    | _worst_mean_bet(tally.sums[f"{key} bets"])
                )
                curve = {
                    "policy": [policy.name] * self.offers,
                    "test": [test] * self.offers,
                    "offers": np.arange(1, self.offers + 1),
                    "flagged_share": shares,
                }
                curves.append(pa.table(curve, schema=self.tables["detection_curve"]))
        yield Partition("detection_summary", cell, [pa.Table.from_pylist(summaries, self.tables["detection_summary"])])
        yield Partition("detection_curve", cell, curves)

    def _figures(self, policy: Policy, accounts: pa.Table, shares: NDArray[np.float64]) -> dict[str, Any]:
        """`accounts` has the rows of `_ends` for one test."""
        start, (flags, gains, taken) = honest_offers(policy.kind, self.offers), map(np.asarray, accounts.columns)
        offers, gains = np.maximum(flags[flags > 0] - start, 0), gains[flags > 0]
        of_flagged = [*np.quantile(offers, [0.5, 0.9]), np.median(gains), gains.mean()] if len(offers) else [np.nan] * 4
        low, high = share_interval(len(offers), self.accounts)
        return {
            "alpha": self.alpha,
            "accounts": self.accounts,
            "offers": self.offers,
            "colluding_share": policy.colluding_share,
            "folds": policy.folds,
            "cheat": policy.kind if policy.colluding_share else "",
            "honest_offers": start,
            "flagged": len(offers),
            "flagged_share": len(offers) / self.accounts,
            "flagged_share_low": low,
            "flagged_share_high": high,
            **dict(zip(("median_offers", "p90_offers", "median_gain", "mean_gain"), of_flagged, strict=True)),
            "offers_to_flag_half": max(shares.searchsorted(0.5) + 1.0 - start, 0) if shares[-1] >= 0.5 else np.nan,
            "median_taken": np.median(taken) if policy.colluding_share else np.nan,
            "mean_taken": taken.mean() if policy.colluding_share else np.nan,
        }


def of_test(ends: pa.Table, test: str) -> pa.Table:
    return ends.filter(ends["test"].to_numpy() == TESTS.index(test)).drop_columns("test")


def _worst_mean_bet(sums: NDArray[np.int64]) -> dict[str, float]:
    """From the sums of the 0th, 1st and 2nd powers, by kind of bet, over the offers on which it staked anything."""
    count, total, squares = sums[:, sums[0] > 0] / _BET_UNIT
    if not len(count):
        return {"mean_bet": np.nan, "mean_bet_se": np.nan}
    means = total / count
    errors = np.sqrt(np.maximum(squares / count - means**2, 0) / count)
    return {"mean_bet": means.max(), "mean_bet_se": errors[means.argmax()]}
