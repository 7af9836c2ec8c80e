"""The view of an audit: what is new, the flagged accounts and groups, the room as a whole, and every other account."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from pipeline.report.model import Group, Listing, PageOnly, Section, StandIn, View, sources_by_head, words
from pipeline.report.picker import Picker
from pipeline.store.results import Results
from pipeline.studies.audit import news
from pipeline.studies.audit.view import room, since, stored, wording
from pipeline.studies.audit.view.cases import cases_group, flagged_pairs, linked_name
from pipeline.studies.audit.view.offers import choose_offers, room_chart
from pipeline.support.messages import counted, printable

LISTED = 10  # in a terminal: accounts, duels, teams, and members of a team
_LEFT_TO_THE_PAGE = ("untested", "cashed", "chance")  # so that a row fits 80 columns


def view(results: Results) -> View:
    findings = _Findings(results)
    yield PageOnly(lambda: [findings.with_cases()], findings.in_brief)


class _Findings:
    """All that is known of an audit without reading its offers."""

    def __init__(self, results: Results) -> None:
        self.results, self.accounts = results, results.frame("audit_accounts")
        self.flagged, self.alpha = self.accounts[self.accounts["flagged"]], self.accounts["alpha"].iloc[0]
        offers = counted(int(self.accounts["offers"].sum()), "offer")
        self.size = f"{counted(len(self.accounts), 'account')} with {offers}"
        self.keys = {name: f"a{place}" for place, name in enumerate(self.flagged["account"])}
        linked = partial(linked_name, self.keys)
        self.columns = wording.account_columns(self.accounts, words("account", written=linked))
        self.queue = room.queue(self.accounts, self.columns[0], LISTED)
        self.groups, self.members = room.flagged_groups(results, linked, LISTED)
        self.room = room.room_in_words(results, self.alpha, bool(len(self.flagged) or len(self.groups.rows)))
        self.news = news.latest_news(since.memo_of(results))
        self.pairs, self.duels = flagged_pairs(results), _duels(results)
        by_team = self.pairs[self.pairs["team"] > 0].groupby("team")
        self.teams = {team: sorted({*pairs["account"], *pairs["partner"]}) for team, pairs in by_team}
        self.notes, self.meaning = wording.log_notes(results, self.accounts), wording.flag_meaning(self.accounts)
        if lost := since.lost_marks(results):
            self.notes.append(
                f"Marked FDR in an earlier run, and no longer: {printable(news.first_of(lost, LISTED))}. The mark asks "
                "for more evidence as the room grows. The flags stand."
            )

    def with_cases(self) -> Section:
        offers = choose_offers(self.results, self.accounts)
        teams = pd.DataFrame({"team": list(self.teams), "members": list(map(", ".join, self.teams.values()))})
        overview = (
            Listing("Flagged accounts", self.flagged, self.columns, self.meaning),
            Listing("Teams", teams, [words("team"), words("members")], wording.PAIR_MEANING),
            self.groups,
            self.members,
            self.queue,
            self.duels,
        )
        chart = room_chart(offers.lines, self.accounts, self.keys)
        cases, note = cases_group(self.flagged, self.keys, offers, self.pairs, chart), self.meaning * self.flagged.empty
        partners = self.pairs.groupby("account")["partner"].agg(", ".join).to_dict()
        accounts = self.accounts.assign(partners=[partners.get(name, "") for name in self.accounts["account"]])
        columns = [*self.columns, *[words("partners")] * bool(partners)]
        searched = ["account", *["partners"] * bool(partners)]
        everyone = Listing("All accounts", accounts, columns, note, name="audit-accounts", searched=searched)
        rest = Group(
            [], [replace(everyone, table="audit_accounts"), *stored.every_row(self.results, accounts)]
        ).page_items
        explained = [*rest, *cases.page_items, *Group([], [self.groups, self.members]).page_items]
        heads = (column.head for item in explained if isinstance(item, Listing) for column in item.columns)
        groups = [Group([], overview), cases, Group([], [*rest, wording.glossary(heads)])]
        return Section("audit", "Audit", self._lead(), groups, self.size, subject=offers.games)

    def _lead(self) -> str:
        flagged, duels = len(self.flagged), len(self.duels.rows)
        found = f"Of {self.size}, {flagged:,} {'is' if flagged == 1 else 'are'} flagged at alpha {self.alpha:g}"
        found += f", and flagged pairs link {counted(len(self.teams), 'team')}" * bool(self.teams)
        unsettled = [f"In {counted(duels, 'duel')}, the log cannot tell which of two knew."] * bool(duels)
        groups = len(self.groups.rows)
        as_one = [f"Tested as one, {counted(groups, 'group')} of accounts {'is' if groups == 1 else 'are'} flagged."]
        return " ".join([*self.news, f"{found}.", *as_one * bool(groups), *unsettled, *self.room, *self.notes])

    def in_brief(self, picker: Picker) -> Iterator[StandIn]:
        yield "\n".join(self.news)
        heads = sources_by_head(self.columns)
        rows = picker.pick(self.accounts, LISTED, heads)
        order = picker.order_in_words(rows.columns, heads).capitalize() or "The most suspect"
        title = f"Flagged at alpha {self.alpha:g}: {len(self.flagged):,} of {self.size}. {order}:"
        unlisted = len(self.flagged) - int(rows["flagged"].sum())
        note = f"Not listed: {unlisted:,} more that are flagged. The report has all, as has `show --top N`."
        yield Listing(
            title, rows, [each for each in self.columns if each.head not in _LEFT_TO_THE_PAGE], note * bool(unlisted)
        )
        if self.teams:
            most = picker.top or LISTED
            lines = [f"Team {team}: {printable(news.first_of(members, most))}" for team, members in self.teams.items()]
            yield news.first_of(lines, most, "\n") + f"\n{wording.PAIR_MEANING}"
        yield from room.groups_in_brief(self.groups, picker)
        yield from (picker.excerpt(listing) for listing in (self.queue, self.duels) if len(listing.rows))
        yield "\n".join(self.room)
        yield "\n".join(self.notes)
        yield self.meaning


def _duels(results: Results) -> Listing:
    opponent = words("opponent", written=lambda name: name or "(not known)")
    columns = [words("account"), opponent, wording.OFFERS, wording.EVIDENCE]
    rows, searched = results.frame("audit_duels"), ["account", "opponent"]
    duels = Listing("Duels", rows, columns, wording.DUEL_MEANING, most=LISTED, noun="duel")
    return replace(duels, name="audit-duels", searched=searched, table="audit_duels")
