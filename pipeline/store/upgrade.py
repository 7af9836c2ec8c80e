"""Brings what earlier code stored up to today's columns, as it is read, so that no view need ask what it lacks.

Format 1 gained columns over time, so a table gets just those that it lacks. It keeps any that are no longer written.
"""

from collections.abc import Callable, Collection
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.job.study import schema
from pipeline.poker.rules.catalog import GAMES
from pipeline.store.parts import missing_as_null
from pipeline.support.intervals import share_interval

TableReader = Callable[[str], pa.Table]  # gives another table of the same output
Derivation = Callable[[pa.Table, TableReader], pa.Array | pa.ChunkedArray]

# Format 1 has these, and format 2 does not.
REMOVED_COLUMNS = {"loss_chance_se", "fisher_p_value", "more_suspect_redraws", "tied_redraws"}

_NO_FIGURE, _NO_COUNT, _NOT_KNOWN = (pa.scalar(None, kind) for kind in (pa.float64(), pa.int64(), pa.bool_()))


def _of_hand_class(field: str) -> Derivation:
    def derive(rows: pa.Table, _: TableReader) -> pa.Array:
        from pipeline.poker.tables.hand_classes import hand_classes

        classes = hand_classes(GAMES[rows["game"][0].as_py()])
        return pa.array(getattr(classes, field), pa.string()).take(pc.index_in(rows["hand"], pa.array(classes.names)))

    return derive


def _interval_of(share: str) -> dict[str, Derivation]:
    """The columns for the two ends of the interval of a share of paths."""

    def end(place: int) -> Derivation:
        return lambda rows, _: pa.array(
            [share_interval(round(row[share] * row["paths"]), row["paths"])[place] for row in rows.to_pylist()]
        )

    return {f"{share}_low": end(0), f"{share}_high": end(1)}


def _all_in_seats(rows: pa.Table, _: TableReader) -> pa.ChunkedArray:
    seats = rows["insured_seat"], rows["other_seat"]
    lower, higher = (end(*seats).cast(pa.string()) for end in (pc.min_element_wise, pc.max_element_wise))
    return pc.binary_join_element_wise(lower, higher, " ")


def _offers_to_flag_half(rows: pa.Table, read: TableReader) -> pa.Array:
    keys = ["game", "players", "policy", "test"]
    firsts = read("detection_curve").to_pandas().query("flagged_share >= 0.5").groupby(keys)["offers"].min()
    return pa.array(rows.select(keys).to_pandas().join(firsts, on=keys)["offers"].astype(float))


def _of_boards(count: str) -> Derivation:
    return lambda rows, _: pc.divide(rows[count], rows["boards"].cast(pa.float64()))


def _fee(rows: pa.Table, _: TableReader) -> pa.ChunkedArray:
    return pc.if_else(rows["cashed_out"], pc.subtract(rows["expected"], rows["paid"]), 0.0)


def _room_time(rows: pa.Table, _: TableReader) -> pa.ChunkedArray:
    """The room's clock stands in for UTC, as its zone was not stored."""
    return rows["time"]


_HAND_COLUMNS = {"low_equity": 0.0, "ranks": _of_hand_class("ranks"), "suits": _of_hand_class("suits")}
# By table, in today's order: each column's derivation, or its value in every row.
_ADDED_COLUMNS: dict[str, dict[str, Any]] = {
    "starting_hands": _HAND_COLUMNS,
    "exact_starting_hands": _HAND_COLUMNS,
    "edge_samples": {
        "all_in_seats": _all_in_seats,
        "cash_out_seats": lambda rows, _: rows["insured_seat"].cast(pa.string()),
    },
    "edge_summary": {"all_in_players": 2, "min_equity": 0.0},
    "bankroll_paths": {"outsiders_result": 0.0, "caught_at_hand": 0},
    "bankroll_summary": {
        **_interval_of("loss_chance"),
        "mean_outsiders_result": 0.0,
        "caught_share": 0.0,
        **_interval_of("caught_share"),
        **dict.fromkeys(["median_caught_at_hand", "caught_p05", "caught_median", "caught_p95"], _NO_FIGURE),
        **dict.fromkeys(["honest_offered_share", "honest_rake", "honest_fee"], _NO_FIGURE),
    },
    "detection_summary": {
        "cheat": lambda rows, _: pc.if_else(pc.greater(rows["colluding_share"], 0), "colluding", ""),
        "honest_offers": 0,
        "offers_to_flag_half": _offers_to_flag_half,
        **dict.fromkeys(["median_taken", "mean_taken", "partner_named_share", "mean_bet", "mean_bet_se"], _NO_FIGURE),
    },
    "spot_equities": {
        "win_rate": _of_boards("wins"),
        "tie_rate": _of_boards("ties"),
        "equity_se": 0.0,
        "exact": True,
        "weight": 1.0,
    },
    "audit_offers": {
        **dict.fromkeys(["game", "time", "opponents", "dead", "dead_accounts", "opponent_accounts"], ""),
        "tested": _NOT_KNOWN,
        **dict.fromkeys(["paid", "implied_fee", "net_gain"], _NO_FIGURE),
    },
    "audit_accounts": {
        "team": 0,
        **dict.fromkeys(["net_gain", "honest_net_gain_low", "honest_net_gain_high"], _NO_FIGURE),
        **dict.fromkeys(["cash_outs_with_paid", "overpaid_cash_outs", "underpaid_cash_outs"], _NO_COUNT),
        **dict.fromkeys(["flagged_at_time", "carried_by", "group"], ""),
        **dict.fromkeys(["flagged_at_seconds", "chance_of_cheating"], _NO_FIGURE),
    },
    "audit_pairs": {"singled_out": _NOT_KNOWN},
    "audit_skipped": {"file": ""},
    "history_hands": {"utc_time": _room_time},
    "history_all_ins": {"fee": _fee, "utc_time": _room_time},
    "history_skipped": {"room": ""},
    "history_offers": {"opponent_accounts": "", "utc_time": _room_time},
}
# Each as it was first stored, so these never change: a later column goes in _ADDED_COLUMNS, as for any table.
_ADDED_AUDIT_TABLES = {
    "audit_pairs": schema(account=str, partner=str, offers=int, peak_log10_evidence=float, flagged=bool, team=int),
    "audit_duels": schema(account=str, opponent=str, offers=int, peak_log10_evidence=float),
    "audit_groups": schema(
        group=str,
        accounts=int,
        offers=int,
        peak_log10_evidence=float,
        flagged=bool,
        net_gain=float,
        found_by=str,
        flagged_at_time=str,
        flagged_at_seconds=float,
    ),
    "audit_members": schema(group=str, account=str, offers=int, cash_outs=int, net_gain=float, log10_rise=float),
    "audit_room": schema(
        offers=int,
        informed_loss=float,
        informed_loss_low=float,
        informed_loss_high=float,
        log10_evidence=float,
        cheating_share=float,
    ),
}
# How every bankroll scenario was played before these keys could say otherwise.
_ADDED_SCENARIO_KEYS = {
    "street": "preflop",
    "min_equity": 0.0,
    "all_in_players": 2,
    "team": 0,
    "adapts": False,
    "resit_hands": 0,
    "audit_alpha": 0.0,
}


def with_added_columns(table: str, rows: pa.Table, read: TableReader) -> pa.Table:
    """One file's rows with all of today's columns. No stored value changes, but that format 1's NaN becomes null."""
    rows = missing_as_null(rows)
    for name, source in _ADDED_COLUMNS.get(table, {}).items():
        if name not in rows.column_names:
            rows = rows.append_column(name, source(rows, read) if callable(source) else pa.repeat(source, len(rows)))
    return rows


def with_todays_meanings(table: str, rows: pa.Table, read: TableReader) -> pa.Table:
    """The same, with figures that were once defined otherwise restated: before `fee`, `luck` had the fee in it."""
    if table == "history_all_ins" and "fee" not in rows.column_names:
        rows = rows.set_column(rows.column_names.index("luck"), "luck", pc.add(rows["luck"], _fee(rows, read)))
    return with_added_columns(table, rows, read)


def added_tables(stored: Collection[str]) -> dict[str, pa.Table]:
    """The tables that an output with these would have today, and lacks. They have no rows."""
    added = _ADDED_AUDIT_TABLES if "audit_accounts" in stored else {}
    return {table: columns.empty_table() for table, columns in added.items() if table not in stored}


def with_added_keys(job: dict[str, Any]) -> dict[str, Any]:
    """A manifest's job, with the later keys that views read."""
    if "audit" in job:
        job = job | {"audit": {"fee": 0.0} | job["audit"]}  # the first audits knew of no fee
    if "bankroll" in job:
        scenarios = [_ADDED_SCENARIO_KEYS | keys for keys in job["bankroll"]["scenario"]]
        job = job | {"bankroll": job["bankroll"] | {"scenario": scenarios}}
    return job
