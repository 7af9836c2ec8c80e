"""What an audit says of the whole room: its loss, its groups, and whom to review first."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import pandas as pd

from pipeline.report.formats import money, percent, with_commas
from pipeline.report.model import Column, Link, Listing, StandIn, words
from pipeline.report.picker import Picker
from pipeline.store.results import Results
from pipeline.studies.audit.view import wording
from pipeline.support.messages import printable

LEAST_QUEUED = 0.05  # chance of cheating
_CARRIERS = 3  # listed for each group


def room_in_words(results: Results, alpha: float, has_flags: bool) -> list[str]:
    """Sentences on the loss and the alarm. There are none if `audit_room` has no row."""
    sentences = []
    for room in results.frame("audit_room").itertuples():
        if pd.notna(room.informed_loss):
            sentences.append(
                f"Informed cash outs have cost the room about {_rounded(room.informed_loss)} before fees, flagged or "
                f"not (90% interval: {_rounded(room.informed_loss_low)} to {_rounded(room.informed_loss_high)})."
            )
        evidence = f"the evidence for the room as a whole is {wording.evidence(room.log10_evidence)}"
        if room.log10_evidence >= -math.log10(alpha):
            share = f" About {percent(room.cheating_share, 1)} of accounts seem to, each judged alone."
            sentences.append(f"Alarm: someone is cheating, as {evidence}." + share * (room.cheating_share >= 0.001))
        else:
            stands = " That asks for more than a flag does, and takes nothing from one." * has_flags
            sentences.append(f"No alarm: {evidence}, and it takes {1 / alpha:,.0f}.{stands}")
    return sentences


def _rounded(amount: float) -> str:
    return money(float(f"{amount:.3g}"))


def queue(accounts: pd.DataFrame, name: Column, most: int) -> Listing:
    rows = accounts.dropna(subset="chance_of_cheating").query("flagged or chance_of_cheating >= @LEAST_QUEUED")
    columns = [
        name,
        wording.CHANCE,
        words("flagged", of_row=wording.verdict),
        wording.EVIDENCE,
        wording.OFFERS,
        wording.gain_column(accounts),
    ]
    rows = rows.sort_values("chance_of_cheating", ascending=False, kind="stable")
    note = f"Accounts that are flagged, or whose chance of cheating is {LEAST_QUEUED:.0%} or more. "
    note += wording.CHANCE_MEANING
    return Listing(
        "Queue for review", rows, columns, note, name="audit-queue", searched=["account"], most=most, noun="account"
    )


def flagged_groups(results: Results, linked: Callable[[str], str | Link], most: int | None) -> tuple[Listing, Listing]:
    """The groups, and their members."""
    groups, members = results.frame("audit_groups").query("flagged"), results.frame("audit_members")
    members = with_shares(members[members["group"].isin(groups["group"])])
    carriers = {group: _carriers(rows) for group, rows in members.groupby("group")}
    groups = groups.assign(carriers=groups["group"].map(carriers))
    columns = [
        words("group"),
        Column("accounts", "accounts", with_commas),
        wording.OFFERS,
        wording.EVIDENCE,
        wording.NET_GAIN,
        words("carried by", "carriers"),
    ]
    of_members = [
        words("group"),
        words("account", written=linked),
        Column("part", "share", lambda share: percent(share, 0)),
        wording.OFFERS,
        Column("cashed", "cash_outs", with_commas),
        wording.NET_GAIN,
    ]
    return (
        Listing("Flagged groups", groups, columns, wording.GROUP_MEANING, most=most, noun="group"),
        Listing(
            "Whose decisions carried them", members, of_members, name="audit-members", searched=["group", "account"]
        ),
    )


def groups_in_brief(groups: Listing, picker: Picker) -> Iterator[StandIn]:
    """A terminal has no room for the last column, which follows in lines."""
    if len(groups.rows):
        shown = picker.excerpt(groups)
        lines = [printable(f"“{row.group}” was carried by {row.carriers}.") for row in shown.rows.itertuples()]
        yield replace(shown, columns=shown.columns[:-1], note="\n".join([*lines, wording.GROUP_MEANING]))


def with_shares(members: pd.DataFrame) -> pd.DataFrame:
    """With each one's `share` of all that members added to their group's evidence."""
    rises = members["log10_rise"].clip(lower=0)
    return members.assign(share=(rises / rises.groupby(members["group"]).transform("sum")).fillna(0))


def _carriers(members: pd.DataFrame) -> str:
    """Names the fewest members who make up half of the evidence, but at most _CARRIERS."""
    count = int((members["share"].cumsum() < 0.5).sum()) + 1
    named = [f"{row.account} {row.share:.0%}" for row in members.head(min(count, _CARRIERS)).itertuples()]
    others = int((members["share"] > 0).sum()) - len(named)
    return ", ".join(named) + f" and {others:,} more" * (others > 0)
