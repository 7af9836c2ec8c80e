"""A *suspect* is an account whose bare evidence reaches the bar: it knew the folded cards, or an opponent did.

Which it was may show only in the rest of the log, so suspects are scored last. Where it does not show, the two are a
*duel*. The functions that take `Rows` run on workers, each on the suspects of one range of accounts.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.evidence import alibis
from pipeline.evidence.alibis import Record
from pipeline.evidence.ledger import NOBODY, Floats
from pipeline.inputs.tables.columns import Cards
from pipeline.job.study import OnWorkers
from pipeline.runner.piles import in_steps, unpacked
from pipeline.store.bundles import Rows
from pipeline.studies.audit.records import Numbered
from pipeline.studies.audit.scoring import Levels, Scores, score

Meetings = dict[str, pd.DataFrame]  # by suspect, and then by opponent: the offers' `size`, `max` and `last` evidence
Duel = tuple[str, str, int, float]  # account, opponent, offers, peak_log10_evidence


class _Suspect(NamedTuple):
    name: str
    rows: slice
    record: Record
    opponents: NDArray[np.object_]  # names by [offer, seat], with "" if unknown. A row with fewer repeats one


def weigh_suspects(
    suspects: Callable[[], Iterator[Rows]],
    others: Iterable[Rows],
    levels: Levels,
    on_workers: OnWorkers,
    take: Callable[[Scores], None],
) -> list[Duel]:
    """`others` are the other accounts' offers. `take` is given the scores of each of `suspects` in turn."""
    hand_ids = pa.chunked_array(
        list(on_workers(_unnamed_hands, ((rows,) for rows in suspects()))), pa.string()
    ).unique()
    steps = in_steps(chain(suspects(), others)) if len(hand_ids) else ()
    holders = list(on_workers(_holders, ((rows, hand_ids) for rows in steps)))
    meetings, flagged = Meetings(), set[str]()
    for met, by_habits in on_workers(_meet, ((rows, holders, levels.bar) for rows in suspects())):
        meetings, flagged = meetings | met, flagged | by_habits
    rivals = _rival_explanations(meetings, levels.bar)
    # Twice over: the second time, without the offers against those whom the first has flagged.
    flagged = flagged.union(
        *on_workers(_flagged, ((rows, holders, rivals, flagged, levels.bar) for rows in suspects()))
    )
    finally_flagged = set[str]()
    for scores in on_workers(_scored, ((rows, holders, rivals, flagged, levels) for rows in suspects())):
        finally_flagged.update(scores.flagged_accounts["account"].to_pylist())
        take(scores)
    found = on_workers(_duels, ((rows, holders, finally_flagged, levels.bar) for rows in suspects()))
    by_pair: dict[frozenset[str], Duel] = {}
    for duel in sorted(chain.from_iterable(found), key=lambda duel: (-duel[3], duel)):
        by_pair.setdefault(frozenset(duel[:2]), duel)
    return list(by_pair.values())


def _rival_explanations(meetings: Meetings, bar: float) -> dict[str, set[str]]:
    """By suspect: the opponents who meet so many others on picked deals that they may as well be the pickers.

    Of two who meet on such deals, one is blamed only if he meets over twice as many others so.
    """
    picked: dict[frozenset[str], float] = {}  # by pair: how sure it is, up to the bar
    for suspect, met in sorted(meetings.items()):
        for opponent, evidence in met["last"].items():
            pair = frozenset([suspect, opponent])
            picked[pair] = max(picked.get(pair, 0), min(evidence, bar))
    totals = Counter[str]()
    for pair, sureness in picked.items():
        totals.update(dict.fromkeys(pair, sureness))

    def is_rival(suspect: str, opponent: str) -> bool:
        shared = picked[frozenset([suspect, opponent])]
        return 2 * (totals[opponent] - shared) >= totals[suspect] - shared

    return {suspect: {each for each in met.index if is_rival(suspect, each)} for suspect, met in meetings.items()}


def _unnamed_hands(rows: Rows) -> pa.Array:
    """The ids of the hands in which an offer does not name all its opponents."""
    offers = unpacked([rows]).combine_chunks()
    names = pc.binary_join(offers["rivals"], "\0")
    return offers["hand_id"].filter(pc.match_substring_regex(names, r"(^|\x00)($|\x00)")).unique()


def _holders(packed: list[Rows], hand_ids: pa.Array) -> pd.DataFrame:
    """The accounts that have an offer in these hands, with their cards."""
    offers = pa.concat_tables(unpacked([rows]).select(["hand_id", "account", "hole"]) for rows in packed)
    offers = offers.filter(pc.is_in(offers["hand_id"], hand_ids))
    return offers.drop_columns("hole").to_pandas().assign(cards=Cards.of(offers["hole"].combine_chunks()).sets)


def _opened(rows: Rows, holders: list[pd.DataFrame]) -> tuple[Numbered, list[_Suspect]]:
    """The offers, and each suspect in them. An opponent is named by the offer, or else by his own row of that hand."""
    numbered = Numbered(unpacked([rows]))
    offers, rivals = numbered.offers, numbered.offers["rivals"].combine_chunks()
    hands = pc.split_pattern(offers["opponent_hands"].combine_chunks(), " ")
    owners, counts = pc.list_parent_indices(hands).to_numpy(), pc.list_value_length(hands).to_numpy()
    names = np.full(len(owners), "", object)
    names[pc.list_value_length(rivals).to_numpy()[owners] > 0] = rivals.flatten().to_pylist()
    if holders:
        told = pd.concat(holders).sort_values("account").drop_duplicates(["hand_id", "cards"])
        keys = pd.MultiIndex.from_arrays([offers["hand_id"].take(owners).to_pandas(), Cards.of(hands.flatten()).sets])
        names = np.where(
            names == "", told.set_index(["hand_id", "cards"])["account"].reindex(keys, fill_value=""), names
        )
    opponents = names[(counts.cumsum() - counts)[:, None] + np.minimum(np.arange(counts.max()), counts[:, None] - 1)]
    return numbered, [
        _Suspect(offers["account"][own.start].as_py(), own, numbered.record.at(own), opponents[own])
        for own in numbered.accounts_above(-np.inf)
    ]


def _meet(rows: Rows, holders: list[pd.DataFrame], bar: float) -> tuple[Meetings, set[str]]:
    """Each suspect's meetings, and the suspects whom no habit explains."""
    numbered, suspects = _opened(rows, holders)
    flagged = numbered.offers["account"].filter(pc.greater_equal(numbered.offers["by_habits"], bar))
    return {suspect.name: _meetings(suspect) for suspect in suspects}, set(flagged.unique().to_pylist())


def _meetings(suspect: _Suspect) -> pd.DataFrame:
    is_known = suspect.opponents != ""
    numbers, names = pd.factorize(suspect.opponents[is_known], sort=True)
    numbers, offers = np.unique([numbers, np.nonzero(is_known)[0]], axis=1)
    evidence = _bare(suspect.record.at(offers), np.diff(numbers, prepend=NOBODY) != 0)
    return pd.Series(evidence).groupby(numbers).agg(["size", "max", "last"]).set_axis(pd.Index(names, object))


def _bare(record: Record, is_first: NDArray[np.bool] | None = None) -> Floats:
    return record.with_few_numbers().bare_evidence(is_first)[0]


def _evidence(
    rows: Rows, holders: list[pd.DataFrame], rivals: Mapping[str, set[str]], flagged: set[str]
) -> tuple[Numbered, Floats]:
    """What refutes either alibi. An offer whose deck is in doubt is left out too: a wrong one acts as picking does."""
    numbered, suspects = _opened(rows, holders)
    evidence, in_doubt = numbered.offers["by_habits"].to_numpy().copy(), numbered.offers["may_be_short_deck"].to_numpy()
    for name, own, record, opponents in suspects:
        is_left_out = _are_among(opponents, {"", *flagged, *rivals[name]}) | in_doubt[own, None]
        numbers = np.where(is_left_out, NOBODY, pd.factorize(opponents.ravel())[0].reshape(opponents.shape))
        if not is_left_out.all():
            evidence[own] = np.maximum(evidence[own], alibis.against_opponents(numbered.bare[own], record, numbers))
    return numbered, evidence


def _flagged(
    rows: Rows, holders: list[pd.DataFrame], rivals: Mapping[str, set[str]], flagged: set[str], bar: float
) -> list[str]:
    numbered, evidence = _evidence(rows, holders, rivals, flagged)
    return numbered.offers["account"].filter(evidence >= bar).unique().to_pylist()


def _scored(
    rows: Rows, holders: list[pd.DataFrame], rivals: Mapping[str, set[str]], flagged: set[str], levels: Levels
) -> Scores:
    return score(*_evidence(rows, holders, rivals, flagged), levels)


def _duels(rows: Rows, holders: list[pd.DataFrame], flagged: set[str], bar: float) -> list[Duel]:
    """A flagged player explains his own deals. What no one opponent explains is a duel with an empty name."""
    duels = []
    for suspect in (suspect for suspect in _opened(rows, holders)[1] if suspect.name not in flagged):
        met = _meetings(suspect)
        met = met[(met["max"] >= bar) | met.index.isin(flagged)]
        duels += [(suspect.name, name, size, peak) for name, size, peak, _ in met.itertuples() if name not in flagged]
        rest = suspect.record.at(_are_among(suspect.opponents, met.index).sum(axis=1) == 0)
        if (peak := _bare(rest).max(initial=0)) >= bar:
            duels.append((suspect.name, "", len(rest.pots), peak))
    return duels


def _are_among(names: NDArray[np.object_], others: Collection[str]) -> NDArray[np.bool]:
    return pd.Index(names.ravel(), object).isin(others).reshape(names.shape)
