"""`report --account`: all that an audit knows of one account, for a reviewer.

Others appear only by name, as those who sat in its hands. Nothing is said of their decisions, evidence or money.
"""

import hashlib
import re
import shlex
import unicodedata
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.errors import InputError
from pipeline.report.formats import money, percent, with_commas
from pipeline.report.model import Column, Group, Listing, Section, View, words
from pipeline.store.results import Results
from pipeline.studies.audit.view import cases, opponents, room, since, wording
from pipeline.studies.audit.view.offers import LISTED_HANDS, evidence_chart, most_suspect, points_on_lines
from pipeline.support.messages import counted, quoted, suggestion

_EVIDENCE_NOTE = (
    "Evidence is what a stake of 1 has grown to, in fair bets that the account's decisions follow the folded cards. "
    "For an honest account it stays low."
)


def file_name(account: str) -> str:
    """Names that differ get files that do, on any file system."""
    plain = re.sub(r"[^a-z0-9-]+", "_", account.lower())[:60]
    return (
        f"case-{plain}" + f"-{hashlib.sha256(ascii(account).encode()).hexdigest()[:6]}" * (plain != account) + ".html"
    )


def case_view(results: Results, name: str) -> View:
    if "audit_accounts" not in results.tables:
        raise InputError(f"--account is for an audit, and {results.folder.label} holds none. Leave it out.")
    accounts = results.frame("audit_accounts")
    names = accounts["account"]
    row = accounts[names == (name if (names == name).any() else unicodedata.normalize("NFC", name).strip())]
    if row.empty:
        knowing = cases.flagged_pairs(results).query("partner == @name")["account"]
        mend = (
            f"It only folded: see the case of {quoted(knowing.iloc[0])}." if len(knowing) else suggestion(name, names)
        )
        raise InputError(f"no account {quoted(name)} has an offer in this audit. {mend}")
    [account] = row.itertuples()
    offers = _own_offers(results, account.account)
    met = opponents.opponents_of(results, offers)
    offers = _with_holders(offers, met).assign(rise=offers["log10_evidence"].diff().fillna(offers["log10_evidence"]))
    usual = opponents.usual_opponents(met, accounts).get(account.account, "")

    line = offers[["account", "offer", "hand_id", "log10_evidence"]].merge(points_on_lines(row))
    chart = replace(evidence_chart(line, account.alpha), note=_EVIDENCE_NOTE)
    title, lead = f"The case of “{account.account}”", " ".join(filter(None, [*_finding(results, account), usual]))
    yield Section("finding", title, lead, [Group([], [chart])], counted(account.offers, "offer"))
    yield Section("money", "The money", _money(account), [], "")
    yield _hands(offers, results.job["audit"]["fee"])
    yield _company(results, account, met)
    yield _method(account, offers)


def _own_offers(results: Results, account: str) -> pd.DataFrame:
    parts = results.parts("audit_offers")
    return pa.concat_tables(part.filter(pc.equal(part["account"], account)) for part in parts).to_pandas()


def _with_holders(offers: pd.DataFrame, met: pd.DataFrame) -> pd.DataFrame:
    def held(names: list[str], hands: list[str]) -> str:
        return ", ".join(f"{name} {hand}".strip() for name, hand in zip(names or [""] * len(hands), hands, strict=True))

    rivals = met["opponent"].groupby(level=0).agg(list)
    return offers.assign(
        opponents=[held(rivals.get(offer, []), hands.split()) for offer, hands in offers["opponents"].items()],
        dead=list(map(held, opponents.holders(offers["dead_accounts"]), offers["dead"].str.split())),
        cards=offers["opponents"],
        dead_cards=offers["dead"],
    )


def _finding(results: Results, account: Any) -> list[str]:
    peak, bar = wording.evidence(account.peak_log10_evidence), f"{1 / account.alpha:,.0f}"
    if account.flagged:
        sentences = [
            "This account is flagged: it cashed out, or played on, as if it could see folded cards.",
            f"That was reached {cases.when_flagged(account)}. It takes evidence of {bar}, and this peaked at {peak}.",
            wording.carried_by(account),
            "The flag stands once the number of accounts is allowed for (FDR)."
            if account.survives_fdr
            else "It is not marked FDR, which allows for the number of accounts and asks for more evidence.",
            "It had that mark in an earlier run." * (account.account in since.lost_marks(results)),
        ]
    elif account.untested_offers == account.offers:
        sentences = ["This account is not flagged, and none of its offers could be tested."]
    else:
        sentences = [f"This account is not flagged. That takes evidence of {bar}, and this peaked at {peak}."]
    if pd.notna(account.chance_of_cheating):
        sentences.append(f"Its chance of cheating is put at {wording.chance(account.chance_of_cheating)}.")
    return sentences


def _money(account: Any) -> str:
    if not account.cash_outs:
        return "It never cashed out, so it took nothing from the room in this way."
    return (
        f"{cases.gains_in_words(account) or f'Its cash outs gained {money(account.gain)} before fees.'} A gain is what "
        "the room paid, less what the hand was really worth with the folded cards gone. Amounts are in the log's money."
    )


def _hands(offers: pd.DataFrame, fee: float) -> Section:
    gains = offers["pot"] * ((1 - fee) * offers["public_equity"] - offers["real_equity"])
    offers = offers.assign(given_up=gains.where(~offers["cashed_out"], -gains))
    tested, columns = offers[offers["tested"].ne(False)], cases.hand_columns(offers)
    against = most_suspect(tested[tested["given_up"] < 0])
    in_favour = tested[tested["given_up"] > 0].nlargest(LISTED_HANDS, "given_up")
    items = [
        Listing("Hands that speak against it", against, columns, cases.HANDS_ORDER),
        Listing(
            "Hands that speak for it",
            in_favour,
            [*columns[:-1], Column("given up", "given_up", money)],
            "One who saw the folded cards would have done better, by that much, to decide otherwise.",
        ),
        Listing("All its offers", offers, columns, name="case-offers", searched=["hand", "cards", "folded"]),
    ]
    lead = (
        f"Of its {counted(len(tested), 'tested offer')}, it decided {(tested['given_up'] < 0).sum():,} in the way that "
        f"paid, given the folded cards and the fee, and {(tested['given_up'] > 0).sum():,} in the other. "
    ) + ("No hand speaks for it." if in_favour.empty else "No one hand proves anything, either way.")
    return Section("hands", "The hands", lead, [Group([], items)], "")


def _company(results: Results, account: Any, met: pd.DataFrame) -> Section:
    counts = met.loc[met["opponent"] != "", "opponent"].value_counts().head(10).reset_index()
    pairs = cases.flagged_pairs(results).query("account == @account.account")
    of_pairs = [words("who folded", "partner"), *cases.PAIR_FIGURES]
    items = [
        Listing("Whose cards it followed", pairs, of_pairs, wording.PAIR_MEANING),
        Listing("Its most frequent opponents", counts, [words("opponent"), Column("all-ins", "count", with_commas)]),
    ]
    sentences = [_group(results, account), *_duels(results, account.account)]
    sentences.append("No one player's folded cards are shown to explain its decisions." * pairs.empty)
    sentences.append("The log does not name its opponents." * counts.empty)
    lead = " ".join(filter(None, sentences)) or "To be named here is no finding about that player."
    return Section("company", "Who sat with it", lead, [Group([], items)], "")


def _group(results: Results, account: Any) -> str:
    if not account.group:
        return ""
    groups, members = (
        rows[rows["group"] == account.group] for rows in map(results.frame, ("audit_groups", "audit_members"))
    )
    [group], own = groups.itertuples(), room.with_shares(members).set_index("account").loc[account.account]
    how = f"the room links as “{group.group}”" if group.found_by == "log" else "often sit together"
    text = f"It is one of {group.accounts:,} accounts that {how}. Tested as one, they are "
    if not group.flagged:
        return text + "not flagged."
    return text + (
        f"flagged{f', since {group.flagged_at_time}' * bool(group.flagged_at_time)}. This account's decisions made "
        f"{percent(own['share'], 0)} of that evidence. A group's flag is no flag of its members."
    )


def _duels(results: Results, name: str) -> list[str]:
    duels = results.frame("audit_duels")
    return [
        f"It met {f'“{other}”' if other else 'unnamed opponents'} on {counted(duel.offers, 'deal')} that look picked "
        "by one who knew the folded cards. The log cannot tell which side that was: this account may be the victim."
        for duel in duels[(duels["account"] == name) | (duels["opponent"] == name)].itertuples()
        for other in {duel.account, duel.opponent} - {name}
    ]


def _method(account: Any, offers: pd.DataFrame) -> Section:
    steps = {
        "Audit again, with the job at the end of this page saved as job.toml": "dealsim run job.toml --output again",
        "Write this page again": shlex.join(["dealsim", "report", "again", f"--account={account.account}"]),
    }
    for hand in most_suspect(offers[(offers["cards"] != "") & (offers["pots"] == 1)]).head(1).itertuples():
        options = {"game": hand.game, "board": hand.board, "dead": hand.dead_cards.replace(" ", "")}
        given = [f"--{option} {value}" for option, value in options.items() if value]
        steps[f"Price hand {hand.hand_id}"] = " ".join(["dealsim equity", hand.hole, hand.cards, *given])
    commands = pd.DataFrame(list(steps.items()), columns=["to", "run"])
    note = "The same files and version of dealsim give the same figures: the test's random cards are fixed by the log."
    heads = [column.head for column in cases.hand_columns(offers)] + ["evidence"]
    lead = (
        f"However often anyone looks, an honest account is flagged with a chance of at most {account.alpha:g}, "
        f"provided that {wording.CONDITION}. A flag is evidence and not proof, and does not say how the player knew."
    )
    items = [Listing("How to reproduce it", commands, [words("to"), words("run")], note), wording.glossary(heads)]
    return Section("method", "The method", lead, [Group([], items)], "")
