"""What has changed from one run of an audit to the next.

The tables are those of a fresh run, so this is kept in the manifest's memo: the `marks` and the `latest` time of the
last run, and `runs`, with the changes that each extension brought.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.studies.audit.tables import SEATED, seated_name
from pipeline.support.messages import printable

# Each kind of change, in the order in which they are told.
HEADINGS = {
    "flagged": "Newly flagged",
    "group_flagged": "Newly flagged as a group",
    "fdr_gained": "Now marked FDR",
    "fdr_lost": "No longer marked FDR, though still flagged",
    "flag_lost": "No longer flagged",
    "group_flag_lost": "No longer flagged as a group",
}
_NAMED = 10  # in a line


class Change(NamedTuple):
    kind: str
    name: str
    seconds: float | None = None  # the time of a flag, in the log


class Marks(NamedTuple):
    """All that is flagged, the most suspect first."""

    accounts: dict[str, tuple[bool, float | None]]  # whether it is marked FDR, and when it was flagged
    groups: dict[str, tuple[list[str], float | None]]  # its members, and the same


def marks_of(flagged: pa.Table, fdr_peak: float, groups: pa.Table, members: pa.Table) -> Marks:
    flagged = flagged.sort_by([("peak_log10_evidence", "descending"), ("account", "ascending")])
    accounts = {
        row["account"]: (row["peak_log10_evidence"] >= fdr_peak, _known(row["flagged_at_seconds"]))
        for row in flagged.to_pylist()
    }
    groups = groups.filter(groups["flagged"])
    marks = Marks(accounts, {row["group"]: ([], _known(row["flagged_at_seconds"])) for row in groups.to_pylist()})
    for row in members.filter(pc.is_in(members["group"], groups["group"])).to_pylist():
        marks.groups[row["group"]][0].append(row["account"])
    return marks


def note_changes(memo: dict[str, Any], marks: Marks, latest: float, latest_as_logged: str) -> list[str]:
    """Brings the memo up to this run, and gives the news in words. A first run has none."""
    if "marks" in memo:
        changes = _changes(Marks(**memo["marks"]), marks)
        run = {"after": memo["latest"], "after_as_logged": memo["latest_as_logged"], "latest": _known(latest)}
        memo["runs"] = [*memo.get("runs", []), run | {"changes": changes}]
    memo |= {
        "marks": marks._asdict(),
        "latest": _known(latest),
        "latest_as_logged": latest_as_logged * math.isfinite(latest),
    }
    return latest_news(memo)


def latest_news(memo: Mapping[str, Any]) -> list[str]:
    if not memo.get("runs"):
        return []
    run = memo["runs"][-1]
    ending = f", whose log ended at {run['after_as_logged']}" * bool(run["after_as_logged"])
    return in_words(f"the run before{ending}", [Change(*each) for each in run["changes"]], _NAMED)


def changes_since(memo: Mapping[str, Any], seconds: float) -> list[Change]:
    """The flags that were reached from then on, and all else that runs on later hands have changed, if it still holds.

    That includes a flag with an earlier time, which only a late file or a group's further members brought out.
    """
    marks, found = Marks(**memo["marks"]), dict[tuple[str, str], Change]()
    for run in memo.get("runs", []):
        after, latest = (-math.inf if run[end] is None else run[end] for end in ("after", "latest"))
        if after >= seconds or latest > seconds:
            changes = (Change(*each) for each in run["changes"])
            found |= {change[:2]: change for change in changes if change.seconds is None or change.seconds <= after}
    flags = _changes(Marks({}, {}), marks)
    found |= {change[:2]: change for change in flags if change.seconds is not None and change.seconds >= seconds}
    # A group that was found by seating takes another name if it gains an earlier member.
    renamed = {seated_name(member): group for group, (members, _) in marks.groups.items() for member in members}
    for kind, name in [key for key in found if key[0] == "group_flagged" and key[1] in renamed.keys() - marks.groups]:
        found[kind, renamed[name]] = Change(kind, renamed[name])

    def still_holds(kind: str, name: str) -> bool:
        is_fdr = marks.accounts[name][0] if name in marks.accounts else None
        return {
            "flagged": is_fdr is not None,
            "fdr_gained": is_fdr is True,
            "fdr_lost": is_fdr is False,
            "flag_lost": is_fdr is None,
            "group_flagged": name in marks.groups,
            "group_flag_lost": name not in marks.groups,
        }[kind]

    return [change for key, change in found.items() if still_holds(*key)]


def in_words(since: str, changes: Iterable[Change], most: int | None) -> list[str]:
    """A heading, and a line for each kind of change."""
    by_kind: dict[str, list[str]] = {kind: [] for kind in HEADINGS}
    for change in changes:
        by_kind[change.kind].append(change.name)
    lines = [f"Changes since {since}."] + ["Nothing is newly flagged."] * (
        not by_kind["flagged"] and not by_kind["group_flagged"]
    )
    lines += [f"{HEADINGS[kind]}: {first_of(names, most)}." for kind, names in by_kind.items() if names]
    return list(map(printable, lines))


def first_of(items: list[str], most: int | None, between: str = ", ") -> str:
    shown = items[:most]
    return between.join(shown + [f"and {len(items) - len(shown):,} more"] * (len(items) > len(shown)))


def _changes(before: Marks, now: Marks) -> list[Change]:
    changes = []
    for name, (is_fdr, seconds) in now.accounts.items():
        if name not in before.accounts:
            changes.append(Change("flagged", name, seconds))
        elif is_fdr != before.accounts[name][0]:
            changes.append(Change("fdr_gained" if is_fdr else "fdr_lost", name))
    changes += [Change("flag_lost", name) for name in before.accounts if name not in now.accounts]
    changes += [Change("group_flagged", name, now.groups[name][1]) for name in _groups_only_in(now, before)]
    return changes + [Change("group_flag_lost", name) for name in _groups_only_in(before, now)]


def _groups_only_in(marks: Marks, others: Marks) -> list[str]:
    """A group of the seating may change its name, so it is the same as any with which it shares a member."""
    known = {member for members, _ in others.groups.values() for member in members}
    return [
        name
        for name, (members, _) in marks.groups.items()
        if name not in others.groups and (known.isdisjoint(members) or not name.startswith(SEATED))
    ]


def _known(seconds: float | None) -> float | None:
    return seconds if seconds is not None and math.isfinite(seconds) else None
