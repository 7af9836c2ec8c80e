"""A range of accounts is followed through time, and becomes its rows of the audit's tables."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.evidence import alibis, guilt, loss
from pipeline.evidence.effects import is_overpriced
from pipeline.evidence.ledger import Floats
from pipeline.evidence.singling import singled_out
from pipeline.inputs.facts import Facts
from pipeline.inputs.tables.amounts import Money
from pipeline.inputs.tables.offers.copies import count_copies
from pipeline.inputs.tables.offers.hands import TIME_ORDER, Collected, collect_offers, worded
from pipeline.inputs.tables.offers.holders import holders_text
from pipeline.inputs.tables.rows import LISTED_BAD_ROWS
from pipeline.inputs.tables.unnamed_games import refuse_short_deck
from pipeline.job.study import POSITION
from pipeline.runner.piles import Packed, passing, unpacked
from pipeline.store.bundles import Rows
from pipeline.studies.audit.accounts import ACCOUNT_ORDER, account_rows
from pipeline.studies.audit.company import Company, company_of
from pipeline.studies.audit.pairs import pair_rows
from pipeline.studies.audit.pricing import with_prices
from pipeline.studies.audit.records import Numbered
from pipeline.studies.audit.tables import TABLES


class Levels(NamedTuple):
    alpha: float
    fdr: float
    fee: float  # of cash outs whose payment is not logged

    @property
    def bar(self) -> float:
        return -math.log10(self.alpha)


class Conventions(NamedTuple):
    """What only the whole log could tell."""

    times: str | None  # the column with the right reading of the times, if there are any
    money: Money
    has_several_files: bool
    has_several_rooms: bool
    has_several_currencies: bool


class Scores(NamedTuple):
    offers: Packed
    accounts: Packed
    pairs: Rows  # those that are not flagged, by name
    flagged_accounts: pa.Table
    flagged_pairs: pa.Table
    model_sums: guilt.Sums
    peak: float  # the highest of its accounts


class Followed(NamedTuple):
    facts: pa.Table
    skipped: Packed
    first_bad_rows: list[tuple[int, str]]  # that stop the audit, with their positions
    scores: Scores | None = None  # of all but the suspects
    suspects: Rows | None = None  # their offers
    company: Company | None = None
    loss_sums: Mapping[tuple[str, int], Floats] = {}  # by game and cards on the board
    latest: tuple[float, str] = (-math.inf, "")  # time, in seconds and as logged


def follow_accounts(packed: list[Rows], conventions: Conventions, levels: Levels, may_skip: bool) -> Followed:
    rows, facts = with_conventions(unpacked(packed).combine_chunks(), conventions), Facts()
    refuse_short_deck(rows, by_account=True)
    offers, bad_rows, repeats = offers_of(rows, conventions)
    stopping = bad_rows.filter(pc.equal(bad_rows["room"], "")).sort_by(POSITION)
    _note(facts, offers, repeats, len(stopping))
    first = stopping[:LISTED_BAD_ROWS]
    listed = zip(first[POSITION].to_pylist(), worded(first, conventions.has_several_files), strict=True)
    skipped = Packed.of(bad_rows.select([*TABLES["audit_skipped"].names, POSITION]), [POSITION])
    followed = Followed(facts.table(), skipped, list(listed))
    if not len(offers) or (len(stopping) and not may_skip):
        return followed

    numbered = Numbered(with_prices(offers, conventions.has_several_rooms))
    last = offers["at"].to_numpy().argmax()
    followed = followed._replace(
        company=company_of(offers, rows.filter(pc.invert(pc.is_in(rows[POSITION], bad_rows[POSITION])))),
        loss_sums=_loss_sums(numbered.offers),
        latest=(offers["at"][last].as_py(), offers["time"][last].as_py()),
    )
    evidence, is_suspect = numbered.bare.copy(), np.zeros(len(offers), bool)
    for own in numbered.accounts_above(alibis.harmless(levels.alpha)):
        evidence[own] = alibis.against_habits(evidence[own], numbered.record.at(own), levels.alpha)
        is_suspect[own] = numbered.bare[own].max() >= levels.bar
    if is_suspect.any():
        suspects = numbered.offers.append_column("by_habits", [evidence]).filter(is_suspect)
        followed = followed._replace(suspects=passing(suspects))
        numbered, evidence = Numbered(numbered.offers.filter(~is_suspect)), evidence[~is_suspect]
    return followed._replace(scores=score(numbered, evidence, levels))


def offers_of(rows: pa.Table, conventions: Conventions) -> Collected:
    """The offers in all the rows of some accounts, which have been through `with_conventions`."""
    collected = collect_offers(rows, conventions.times, conventions.money, conventions.has_several_files)
    offers = _up_to_the_cash_out(collected.offers)
    return collected._replace(offers=offers.append_column("copy", [count_copies(offers)]))


def score(numbered: Numbered, evidence: Floats, levels: Levels) -> Scores:
    """These accounts' rows of the tables. `evidence` is what the alibis leave of the bare evidence."""
    known, singled = numbered.pair_evidence.copy(), np.zeros_like(numbered.pair_evidence)
    suspects = list(numbered.accounts_above(levels.bar))
    gaps = numbered.hand_gaps() if suspects else singled
    for own in suspects:
        singled[own] = singled_out(numbered.record.at(own), gaps[own], known[own])
    for own in numbered.accounts_above(alibis.harmless(levels.alpha)):
        known[own] = np.minimum(known[own], evidence[own].max())
    pairs, starts = pair_rows(numbered, known, singled, levels.bar), np.flatnonzero(numbered.is_first)

    columns = dict(zip(numbered.offers.column_names, numbered.offers.columns, strict=True))
    columns |= gains(numbered.offers, levels.fee) | {
        "offer": np.arange(len(evidence)) - starts[numbered.is_first.cumsum() - 1] + 1,
        "log10_evidence": evidence,
        "dead_accounts": holders_text(numbered.offers["partners"].combine_chunks()),
        "opponent_accounts": holders_text(numbered.offers["rivals"].combine_chunks()),
    }
    offers = pa.table(columns)
    accounts, order = account_rows(offers, starts, levels.bar), [*TIME_ORDER, "offer"]
    peaks, flags = accounts["peak_log10_evidence"].to_numpy(), accounts["flagged_at_offer"].to_numpy()
    ratios, carried_by = guilt.account_ratios(numbered.record, starts, peaks), np.full(len(starts), "", object)
    for at in np.flatnonzero(flags):
        carried_by[at] = numbered.best_bet(slice(starts[at], starts[at] + flags[at]))
    accounts = accounts.append_column("carried_by", pa.array(carried_by, pa.string()))
    accounts = accounts.append_column("ratios", pa.FixedSizeListArray.from_arrays(ratios.ravel(), guilt.WAYS))
    return Scores(
        Packed.of(offers.select([*TABLES["audit_offers"].names, *TIME_ORDER]), order),
        Packed.of(accounts, ACCOUNT_ORDER),
        passing(pairs.filter(pc.invert(pairs["flagged"]))),
        accounts.filter(accounts["flagged"]).select(["account", "peak_log10_evidence", "flagged_at_seconds"]),
        pairs.filter(pairs["flagged"]),
        guilt.model_sums(ratios),
        peaks.max(initial=0),
    )


def with_conventions(rows: pa.Table, conventions: Conventions) -> pa.Table:
    """With several rooms, a name starts with its room. With several currencies, amounts are in big blinds."""
    changed: dict[str, Any] = {}
    if conventions.has_several_rooms:
        rooms = pc.replace_substring_regex(rows["room"].combine_chunks(), "(.)$", r"\1: ")

        def in_room(names: pa.Array, rooms: pa.Array) -> pa.Array:
            return pc.if_else(pc.equal(names, ""), names, pc.binary_join_element_wise(rooms, names, ""))

        changed["account"] = in_room(rows["account"].combine_chunks(), rooms)
        for name, lists in ((name, rows[name].combine_chunks()) for name in ("partners", "rivals")):
            names = in_room(lists.flatten(), rooms.take(pc.list_parent_indices(lists)))
            changed[name] = pa.ListArray.from_arrays(lists.offsets.to_numpy() - lists.offsets[0].as_py(), names)
    if conventions.has_several_currencies:
        amounts = (f"{name}_{reading}" for name in ("pot", "paid") for reading in ("with_point", "with_comma"))
        changed |= {name: pc.divide(rows[name], rows["big_blind"]) for name in amounts}
    return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | changed)


def _up_to_the_cash_out(offers: pa.Table) -> pa.Table:
    """A hand history does not say what was left of a pot after a first cash out, so a second is left out."""
    hands, stands = offers["hand"].to_numpy(), offers["stands_for_hand"].to_numpy()
    is_later = np.arange(len(offers)) > np.flatnonzero(stands)[hands[stands].searchsorted(hands)]
    is_left_out = is_later & pc.not_equal(offers["room"], "").to_numpy()
    return offers.filter(~is_left_out) if is_left_out.any() else offers


def _loss_sums(offers: pa.Table) -> dict[tuple[str, int], Floats]:
    terms = pc.list_flatten(offers["forecast_terms"]).to_numpy().view(np.float16).reshape(-1, loss.TERMS)
    cashed_out, pots, public, real, variance, copies = (
        offers[name].to_numpy() for name in ("cashed_out", "pot", "public_equity", "real_equity", "variance", "copy")
    )
    columns = terms, cashed_out, public - real, pots, variance, copies
    kinds = offers.select(["game", "board_cards", "can_be_tested"]).to_pandas()
    return {
        (game, int(street)): loss.loss_sums(*(column[rows] for column in columns))
        for (game, street, can_be_tested), rows in kinds.groupby(list(kinds)).indices.items()
        if can_be_tested
    }


def _note(facts: Facts, offers: pa.Table, repeats: int, bad_rows: int) -> None:
    cashed_out, has_dead = offers["cashed_out"].to_numpy(), pc.not_equal(offers["dead"], "").to_numpy()
    counts = {
        "offers": len(offers),
        "repeats": repeats,
        "bad rows": bad_rows,
        "with dead": has_dead.sum(),
        "cashed again": (cashed_out & ~offers["stands_for_hand"].to_numpy()).sum(),
        "copies": (has_dead & (offers["copy"].to_numpy() > 0)).sum(),
    }
    for kind, count in counts.items():
        facts.note(kind, count=count)
    for row in offers.group_by(["room", "cashed_out"], use_threads=False).aggregate([([], "count_all")]).to_pylist():
        facts.note("taken" if row["cashed_out"] else "declined", row["room"], row["count_all"])


def gains(offers: pa.Table, fee: float) -> dict[str, Any]:
    cashed, pot, public, real, paid, lean, variance, copies = (
        offers[name].to_numpy()
        for name in ("cashed_out", "pot", "public_equity", "real_equity", "paid", "lean", "variance", "copy")
    )
    price, gain = pot * public, np.where(cashed, pot * (public - real), 0.0)
    return {
        "overpriced": is_overpriced(public, real),
        "gain": gain,
        "paid": np.where(cashed, paid, 0.0),
        "implied_fee": 1 - paid / np.where(price > 0, price, np.nan),
        "net_gain": np.where(cashed, gain - np.where(np.isnan(paid), fee * price, price - paid), 0.0),
        "tested": offers["can_be_tested"].to_numpy() & offers["stands_for_hand"].to_numpy() & (copies == 0),
        "honest_lean": (lean * pot * cashed).astype(np.float32),
        # n copies vary n times as far as one.
        "honest_spread": (np.sqrt(variance * (2 * copies + 1)) * pot * cashed).astype(np.float32),
    }
