"""`show --since`: what an audit has flagged from some time on, and which marks have changed."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

from pipeline.errors import InputError
from pipeline.inputs.facts import Facts
from pipeline.inputs.tables.times import read_times
from pipeline.report.model import Listing, PageOnly, StandIn, View, words
from pipeline.report.picker import Picker
from pipeline.store.results import Results
from pipeline.studies.audit import news
from pipeline.studies.audit.view import room, wording
from pipeline.support.messages import quoted

_EPOCH_SECONDS = 1e8, 1e10  # from 1973 to 2286


def memo_of(results: Results) -> Mapping[str, Any]:
    return results.manifest.get("memos", {}).get("audit", {})


def lost_marks(results: Results) -> list[str]:
    """The accounts that an earlier run marked FDR, and that are now only flagged."""
    changes = news.changes_since(memo, -math.inf) if (memo := memo_of(results)) else []
    return [change.name for change in changes if change.kind == "fdr_lost"]


def view_since(results: Results, time: str) -> View:
    if "audit_accounts" not in results.tables:
        raise InputError(f"--since is for an audit, and {results.folder.label} holds none. Leave it out.")
    if not (memo := memo_of(results)):
        raise InputError("this audit is too old to know when it flagged. Run it again, with --overwrite.")
    if memo["latest"] is None:
        raise InputError("--since needs the times of the offers, and this log has none. Give it a column `time`.")
    changes = news.changes_since(memo, _seconds(time, memo))

    def named(kind: str) -> list[str]:
        return [change.name for change in changes if change.kind == kind]

    def listed(picker: Picker) -> Iterator[StandIn]:
        yield "\n".join(news.in_words(time.strip(), changes, None))
        accounts, groups = results.frame("audit_accounts"), room.flagged_groups(results, str, None)[0]
        groups.rows = groups.rows[groups.rows["group"].isin(named("group_flagged"))]
        if named("flagged"):
            yield picker.excerpt(_accounts(accounts[accounts["account"].isin(named("flagged"))]))
        yield from room.groups_in_brief(groups, picker)

    yield PageOnly(list, listed)


def _accounts(rows: pd.DataFrame) -> Listing:
    columns = [
        words("account"),
        words("flagged at", "flagged_at_time"),
        words("FDR", "survives_fdr", written=wording.yes_or_no),
        wording.CHANCE,
        wording.EVIDENCE,
        wording.OFFERS,
        wording.NET_GAIN,
    ]
    return Listing("Newly flagged accounts", rows, columns, noun="account")


def _seconds(time: str, memo: Mapping[str, Any]) -> float:
    """A time with no zone is on the log's clock."""
    given, logged = Facts(), Facts()
    one, other = (
        seconds[0] for seconds in read_times(pa.array([time.encode(errors="replace").decode()]), given).values()
    )
    read_times(pa.array([memo["latest_as_logged"]]), logged)
    readings = {each for each in (one, other) if math.isfinite(each)}
    if len(readings) != 1:
        fault = "may have the day or the month first" if readings else "is no time"
        raise InputError(f"--since {quoted(time)} {fault}. Write it as 2026-03-09, or as '2026-03-09 12:05:00'.")
    has_dates = "numbers" not in logged.values("clock") or _EPOCH_SECONDS[0] < memo["latest"] < _EPOCH_SECONDS[1]
    if set(given.values("clock")) - {*logged.values("clock"), *["UTC"] * has_dates}:
        like = quoted(memo["latest_as_logged"])
        raise InputError(
            f"--since {quoted(time)} is not on the log's clock. Write it like the log's last time, {like}."
        )
    return readings.pop()
