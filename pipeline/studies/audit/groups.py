"""Each group of accounts is tested as one. Workers gather its members' rows from the shards a second time."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.evidence import alibis, pooling
from pipeline.evidence.ledger import NOBODY, Floats
from pipeline.inputs.tables.offers.hands import TIME_ORDER
from pipeline.job.study import OnWorkers
from pipeline.runner.piles import by_range, in_steps, passing, unpacked
from pipeline.store.bundles import Rows
from pipeline.studies.audit.accounts import known_seconds
from pipeline.studies.audit.company import Candidate, players_of
from pipeline.studies.audit.pricing import bets_on_hands, with_prices
from pipeline.studies.audit.records import Numbered
from pipeline.studies.audit.scoring import Conventions, Levels, gains, offers_of, with_conventions
from pipeline.studies.audit.tables import TABLES, seated_name

Places = NDArray[np.int64]


class Groups(NamedTuple):
    """The two tables, each with the most suspect group first."""

    groups: pa.Table
    members: pa.Table

    def of_accounts(self) -> pa.Table:
        return self.members.select(["account", "group"])


def weigh_groups(
    candidates: list[Candidate],
    rows: Iterable[Rows],
    conventions: Conventions,
    levels: Levels,
    batch_offers: int,
    on_workers: OnWorkers,
) -> Groups:
    """`rows` are those of all shards. Groups are tested in batches of about `batch_offers`."""
    if not candidates:
        return Groups(TABLES["audit_groups"].empty_table(), TABLES["audit_members"].empty_table())
    offers = np.array([group.offers for group in candidates])
    _, batches = np.unique((offers.cumsum() - offers) // batch_offers, return_inverse=True)
    numbers = np.arange(len(candidates)).repeat([len(group.players) for group in candidates])
    players = np.concatenate([group.players for group in candidates])
    members = pd.DataFrame({"number": numbers, "player": players, "batch": batches[numbers]})

    wanted = members[["player", "batch"]].drop_duplicates()
    own_rows = on_workers(_rows_of, ((step, wanted, conventions) for step in in_steps(rows)))
    each_alone = pa.table({"batch": np.arange(batches[-1] + 1), "weight": np.ones(batches[-1] + 1)})
    by_batch = zip(by_range(own_rows, each_alone, 1, on_workers), members.groupby("batch"), strict=True)
    tested = on_workers(_tested, ((rows, batch, conventions, levels) for rows, (_, batch) in by_batch))
    return _listed(candidates, *(pd.concat(parts) for parts in zip(*tested, strict=True)))


def _rows_of(packed: list[Rows], wanted: pd.DataFrame, conventions: Conventions) -> Rows:
    """The rows of the `wanted` players. Each comes once for each batch that has its account."""
    rows = with_conventions(unpacked(packed).combine_chunks(), conventions)
    found = pd.DataFrame({"player": players_of(rows["account"])}).reset_index().merge(wanted)
    return passing(rows.take(found["index"].to_numpy()).append_column("batch", [found["batch"].to_numpy()]))


class _Batch:
    """The offers of some groups' `members`, who have a group's `number`, and their own as a `player`."""

    def __init__(self, offers: pa.Table, members: pd.DataFrame, conventions: Conventions, fee: float) -> None:
        self._collected, self._numbered = offers, Numbered(with_prices(offers, conventions.has_several_rooms))
        self.offers, self._sizes = self._numbered.offers, members["number"].value_counts()
        names = pa.concat_arrays([self._numbered.names, pc.list_flatten(offers["rivals"]).combine_chunks()]).unique()
        # A member's `seat` is his number in the record.
        seats = pd.DataFrame({"player": players_of(names), "account": names.to_pandas(), "seat": range(len(names))})
        self.members, self._seats = members.merge(seats), len(names)

        gained = gains(self.offers, fee)
        columns = {"seat": self._numbered.accounts, "net_gain": gained["net_gain"], "tested": gained["tested"]}
        columns |= {name: offers[name].to_numpy() for name in ("cashed_out", "face_up", "unchosen")}
        columns["hand"] = players_of(offers["hand_id"])
        order = pc.sort_indices(offers, [(name, "ascending") for name in TIME_ORDER]).to_numpy().astype(np.int64)
        in_order = pd.DataFrame(columns).iloc[order].reset_index(names="row")
        self.all = in_order.merge(self.members[["number", "seat", "player"]])
        self.all = self.all.sort_values("number", kind="stable", ignore_index=True)

        # One set of cards is evidence once. Of two members in a hand, their names say which, and not what they did.
        tested = self.all[self.all["tested"]]
        by_lot = tested.iloc[(tested["hand"] ^ tested["player"]).argsort(kind="stable")]
        tested = by_lot.drop_duplicates(["number", "hand"]).sort_index()
        self.tested = tested.drop_duplicates(["number", "face_up", "unchosen"])

    def followed(self, alpha: float) -> pooling.Pooled:
        """Its group's evidence after each of the offers that are `tested`."""
        rows, numbers, seats = (self.tested[name].to_numpy() for name in ("row", "number", "seat"))
        record = self._numbered.record.at(rows)
        memberships = self.members["number"] * self._seats + self.members["seat"]
        is_known = np.isin(numbers[:, None] * self._seats + record.partners, memberships) & (record.partners != NOBODY)
        gaps, record = self._numbered.hand_gaps()[rows], record.without_partners()
        variances = self.offers["variance"].to_numpy()[rows] * is_known.sum(axis=1) / (~np.isnan(gaps)).sum(1).clip(1)
        deviations = gaps.sum(axis=1, where=is_known) / np.sqrt(variances).clip(1e-12)
        is_promising, is_first = pooling.are_promising(record, deviations, numbers), np.diff(numbers, prepend=-1) != 0

        sizes = self._sizes[numbers].to_numpy()
        evidence = pooling.staked_evidence(record, sizes, is_first)
        beyond_habits = np.zeros_like(evidence)
        of_members = self._on_members(record, rows, is_known & is_promising[:, None])
        for own in _spans(is_first):
            if is_promising[own.start] or evidence[own].max() > alibis.harmless(alpha):
                records = [record.at(own), *[of_members.at(own)] * bool(is_promising[own.start])]
                evidence[own], beyond_habits[own] = pooling.group_evidence(records, seats[own], sizes[own.start], alpha)
        return pooling.Pooled(evidence, beyond_habits)

    def _on_members(self, record: alibis.Record, rows: Places, is_known: NDArray[np.bool]) -> alibis.Record:
        paid, odds = np.ones((2, *record.bets.shape))
        if len(some := np.flatnonzero(is_known.any(axis=1))):
            offers = self._collected.take(rows[some])
            is_dealt = np.arange(is_known.shape[1]) < pc.list_value_length(offers["partners"]).to_numpy()[:, None]
            paid[some], odds[some] = bets_on_hands(offers, is_known[some][is_dealt])
        return record._replace(bets=paid, odds=odds)


def _spans(is_first: NDArray[np.bool]) -> Iterator[slice]:
    return (slice(*ends) for ends in pairwise([*np.flatnonzero(is_first), len(is_first)]))


def _tested(
    packed: list[Rows], members: pd.DataFrame, conventions: Conventions, levels: Levels
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Rows for the two tables, with each group's `number`."""
    batch = _Batch(offers_of(unpacked(packed).combine_chunks(), conventions).offers, members, conventions, levels.fee)
    pooled = batch.followed(levels.alpha)
    tested = batch.tested.assign(evidence=pooled.evidence, log10_rise=_rises(batch.tested["number"].to_numpy(), pooled))
    totals = {"offers": ("row", "size"), "cash_outs": ("cashed_out", "sum"), "net_gain": ("net_gain", "sum")}
    of_members = batch.all.groupby(["number", "seat"]).agg(**totals)
    of_members["log10_rise"] = tested.groupby(["number", "seat"])["log10_rise"].sum()
    members = batch.members.join(of_members, on=["number", "seat"]).fillna(0)

    groups = batch.all.groupby("number").agg(**totals, first=("row", "first"))
    groups["first"] = batch.offers["account"].take(groups["first"].to_numpy()).to_pylist()
    groups["accounts"] = members["number"].value_counts()
    peaks = tested.groupby("number")["evidence"].max().reindex(groups.index, fill_value=0).clip(lower=0)
    flags = tested[tested["evidence"] >= levels.bar].groupby("number")["row"].first().reindex(groups.index)
    flagging = batch.offers.select(["time", "at"]).take(pa.array(flags, pa.int64()))
    groups = groups.assign(
        peak_log10_evidence=peaks,
        flagged=flags.notna(),
        flagged_at_time=flagging["time"].fill_null("").to_pylist(),
        flagged_at_seconds=known_seconds(flagging["at"].to_numpy()),
    )
    return groups.reset_index(), members


def _rises(numbers: Places, pooled: pooling.Pooled) -> Floats:
    """What each offer added beyond its member's habit, up to the offer at which the group's evidence peaked."""
    evidence, beyond_habits = (pd.Series(each).groupby(numbers) for each in pooled)
    is_before_peak = np.arange(len(numbers)) <= evidence.transform("idxmax").to_numpy()
    return beyond_habits.diff().fillna(0).to_numpy() * is_before_peak


def _listed(candidates: list[Candidate], groups: pd.DataFrame, members: pd.DataFrame) -> Groups:
    """Seating finds groups within groups. Of those that share an account, only the first in this order is listed."""
    names = pd.Series([candidates[number].name for number in groups["number"]], dtype=str).to_numpy()
    groups = groups.assign(
        group=np.where(names == "", groups["first"].map(seated_name), names),
        found_by=np.where(names == "", "seating", "log"),
        innocence=-groups["peak_log10_evidence"] * groups["flagged"],
    ).sort_values(["innocence", "number"])
    taken, hidden = set[int](), []
    for number in groups.loc[groups["found_by"] == "seating", "number"]:
        if taken.isdisjoint(players := candidates[number].players.tolist()):
            taken.update(players)
        else:
            hidden.append(number)
    groups = groups[~groups["number"].isin(hidden)]
    groups = groups.sort_values(["peak_log10_evidence", "found_by", "group"], ascending=[False, True, True])
    members = groups[["number", "group"]].assign(place=range(len(groups))).merge(members)
    members = members.sort_values(["place", "log10_rise", "account"], ascending=[True, False, True])
    tables = {"audit_groups": groups, "audit_members": members}
    return Groups(
        *(
            pa.table({name: rows[name].to_numpy() for name in TABLES[table].names}).cast(TABLES[table])
            for table, rows in tables.items()
        )
    )
