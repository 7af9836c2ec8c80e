"""Who belongs with whom: by the room's own column `group`, and by who sits together.

A *player* is a name as a number of 64 bits, so that ranges of accounts need no common list of names. A room has too
many pairs for one process, so each account passes on only those whom it meets most.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.evidence.ledger import NOBODY
from pipeline.job.study import OnWorkers
from pipeline.runner.piles import FILE_ROWS, Packed, by_range, in_steps, passing, unpacked
from pipeline.store.bundles import Rows
from pipeline.store.spool import Spool
from pipeline.support.messages import counted, quoted, tell

MOST_OFFERS = 100_000  # of a group. They must fit in one worker, and so many are a whole stake and no ring
MOST_PAIRS = 3_000_000  # that are searched for groups
_MOST_MET = 128  # others, for each account
_SLOTS = 1 << 22  # for players' totals. Two who share one seem busier, which can only hide a group
_FOLDED, _ALL_IN = 2, 1  # half meetings: an opponent may have an offer too, which counts the other half
_LEVELS = 16  # of half meetings, by which an account's pairs are ranked

Players = NDArray[np.int64]


class Company(NamedTuple):
    """Whom the accounts of one range meet, and the groups that the room puts them in."""

    pairs: Rows  # account, other, halves, and `crowd`: how many the account meets at least as often
    crowds: NDArray[np.int64]  # the pairs with each `crowd`
    slots: NDArray[np.int32]
    totals: NDArray[np.int32]  # [half meetings at own offers, those at others', offers; place in `slots`]
    links: Packed  # group, player and his offers


class Candidate(NamedTuple):
    name: str  # the room's own, or empty if it was found by seating
    players: Players  # in rising order
    offers: int  # at most


def players_of(names: pa.Array | pa.ChunkedArray) -> Players:
    coded = pa.chunked_array(names).combine_chunks().dictionary_encode()
    hashes = pd.util.hash_array(coded.dictionary.to_numpy(zero_copy_only=False), categorize=False)
    return hashes.view(np.int64)[coded.indices.to_numpy()]


def company_of(offers: pa.Table, rows: pa.Table) -> Company:
    """From offers and the rows that they were made of. A hand counts once, whatever the account decided in it."""
    hands = offers.select(["account", "partners", "rivals"]).filter(np.diff(offers["hand"].to_numpy(), prepend=-1) != 0)
    own, *seats = (column.combine_chunks() for column in hands.columns)
    names = pa.concat_arrays([pa.array([""]), own, *(each.flatten() for each in seats)]).dictionary_encode()
    numbers, players = names.indices.to_numpy()[1:].astype(np.int64), players_of(names.dictionary)
    owners = np.concatenate([pc.list_parent_indices(each).to_numpy() for each in seats])
    halves = np.repeat([_FOLDED, _ALL_IN], [len(each.flatten()) for each in seats])
    is_named = numbers[len(own) :] > 0
    meetings = np.sort((numbers[owners] << 32 | numbers[len(own) :]).repeat(halves * is_named))
    starts = np.flatnonzero(np.diff(meetings, prepend=-1))
    accounts, others, halves = (
        meetings[starts] >> 32,
        meetings[starts] & 2**32 - 1,
        np.diff(starts, append=len(meetings)),
    )

    cells = accounts * _LEVELS + _LEVELS - np.minimum(halves, _LEVELS)
    counts = np.bincount(cells, minlength=(accounts.max(initial=0) + 1) * _LEVELS)
    crowds = counts.reshape(-1, _LEVELS).cumsum(axis=1).ravel()[cells]
    kept = np.flatnonzero(crowds <= _MOST_MET)
    pairs = {"account": players[accounts[kept]], "other": players[others[kept]]}
    pairs |= {"halves": halves[kept].astype(np.int32), "crowd": crowds[kept].astype(np.uint8)}
    totals = [np.bincount(role, halves, len(players)) for role in (accounts, others)]
    totals.append(np.bincount(numbers[: len(own)], minlength=len(players)))

    links = rows.select(["group", "account"]).filter(pc.not_equal(rows["group"], ""))
    links = links.group_by(links.column_names, use_threads=False).aggregate([])
    linked = pc.index_in(links["account"], names.dictionary).to_numpy()
    links = pa.table({"group": links["group"], "player": players[linked], "offers": totals[-1][linked]})
    return Company(
        passing(pa.table(pairs)),
        np.bincount(crowds[kept], minlength=_MOST_MET + 1),
        (players % _SLOTS).astype(np.int32),
        np.array(totals, np.int32),
        Packed.of(links, ["group"]),
    )


class Gatherer:
    """On the driver: adds up the `Company` of every range of accounts, and finds the groups to test."""

    def __init__(self, spool: Spool, on_workers: OnWorkers) -> None:
        self._spool, self._on_workers, self._samples = spool, on_workers, list[pa.Table]()
        self._crowds, self._totals = np.zeros(_MOST_MET + 1, np.int64), np.zeros((3, _SLOTS), np.int32)
        self._halves = 0

    def add(self, company: Company) -> None:
        self._spool.add([Rows(0, "meetings", company.pairs.data), Rows(0, "links", company.links.data)])
        self._samples.append(company.links.sample)
        self._crowds += company.crowds
        self._halves += int(company.totals[0].sum())
        for totals, more in zip(self._totals, company.totals, strict=True):
            np.add.at(totals, company.slots, more)

    def candidates(self) -> list[Candidate]:
        """The room's groups by name, and then those of the seating. Each set of players comes once in the latter."""
        named = list(self._named())
        if too_large := [group.name for group in named if group.offers > MOST_OFFERS]:
            tell(
                f"Warning: not tested as one, for having over {MOST_OFFERS:,} offers: "
                f"{counted(len(too_large), 'group')}, such as {quoted(too_large[0])}. "
                "Leave `group` empty where it links no accounts."
            )
        known = {group.players.tobytes() for group in named}
        seated = {group.players.tobytes(): group for group in self._seated()}
        found = named + [group for players, group in seated.items() if players not in known]
        return [group for group in found if group.offers <= MOST_OFFERS]

    def _named(self) -> Iterator[Candidate]:
        if len(sample := pa.concat_tables(self._samples)):
            ranges = by_range(self._spool.packed("links"), sample, FILE_ROWS, self._on_workers)
            for groups in self._on_workers(_linked, ((rows,) for rows in ranges)):
                yield from groups

    def _seated(self) -> list[Candidate]:
        most_met = int((self._crowds.cumsum() <= MOST_PAIRS).sum()) - 1
        if not self._crowds[: most_met + 1].any():
            return []
        steps = ((rows, most_met) for rows in in_steps(self._spool.packed("meetings")))
        pairs = list(self._on_workers(_closest, steps))
        return next(self._on_workers(_searched, [(pairs, self._totals, self._halves)]))


def _linked(rows: list[Rows]) -> list[Candidate]:
    links = unpacked(rows).sort_by([("group", "ascending"), ("player", "ascending")])
    groups = links.group_by("group", use_threads=False).aggregate([("player", "list"), ("offers", "sum")])
    groups = groups.filter(pc.greater(pc.list_value_length(groups["player_list"]), 1)).sort_by("group")
    return [Candidate(row["group"], np.array(row["player_list"]), row["offers_sum"]) for row in groups.to_pylist()]


def _closest(rows: list[Rows], most_met: int) -> Rows:
    pairs = unpacked(rows)
    return passing(pairs.filter(pc.less_equal(pairs["crowd"], most_met)))


def _searched(rows: list[Rows], totals: NDArray[np.int32], halves: int) -> list[Candidate]:
    from pipeline.evidence.seating import Seating, find_groups

    pairs = unpacked(rows)
    numbers, players = pd.factorize(np.concatenate([pairs[role].to_numpy() for role in ("account", "other")]), True)
    as_account, as_other, offers = totals[:, players % _SLOTS]
    accounts, others = numbers.reshape(2, -1)
    seating = Seating(accounts, others, pairs["halves"].to_numpy() / 2, as_account / 2, as_other / 2, halves / 2)
    return [
        Candidate("", players[members], int(offers[members].sum()))
        for groups in find_groups(seating)
        for group, members in pd.Series(groups).groupby(groups).indices.items()
        if group != NOBODY
    ]
