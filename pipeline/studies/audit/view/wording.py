"""How an audit's accounts are listed, and what a flag does and does not mean."""

import math
from collections.abc import Iterable
from typing import Any

import pandas as pd

from pipeline.report.formats import as_given, money, with_commas
from pipeline.report.model import Column, Listing, words
from pipeline.store.results import Results
from pipeline.support.messages import counted

# The promise of alpha is never printed without this.
CONDITION = "the log is right, and players fold no more selectively than the test allows for"
PAIR_MEANING = (
    "A pair is flagged when one account's decisions followed the hands that the other folded. It makes a team only if "
    "that player is singled out: the account knew his cards, and not just everyone's. That does not show that he told."
)
DUEL_MEANING = (
    "These met on deals that look picked by one who knew the folded cards. The log cannot tell which of the two it "
    "was, so neither is flagged: the other may be his victim."
)
GROUP_MEANING = (
    "These accounts sit together far more often than chance gives, or the room links them. Tested as one, their "
    "decisions follow the folded cards. That is no flag of any member: one may have carried it, among honest ones."
)
CHANCE_MEANING = (
    "The chance rests on the account's own decisions and on how many cheats the room seems to have. It errs on the "
    "low side."
)
# By the column `carried_by`.
_CHEATS = {
    "always": "cashes out whenever the folded cards make it pay",
    "now_and_then": "cashes out only when the folded cards make it pay, though not every time",
    "large_gains": "waits for cash outs that gain much of the pot",
    "among_honest_play": "cheats at times, among honest play",
    "picked_deals": "goes all-in on deals whose folded cards matter most",
    "some_picked_deals": "at times goes all-in on deals whose folded cards matter most",
    "some_hands": "knows some of the folded hands",
    "large_pots": "cheats in large pots",
    "least_gain": "cashes out when that gains more than some sum, and otherwise seldom",
    "partner": "knows one player's folded hand",
}
HEAD_MEANINGS = {
    "account": "The name in the log.",
    "flagged": "The offer, counting the account's own, at which its evidence first reached the bar. “Not testable” "
    "means that none of its offers has folded cards that could matter, so nothing is known about it.",
    "FDR": "Whether the flag survives false-discovery control, which allows for the number of accounts. Act on these.",
    "team": "Accounts have the same number if one's decisions followed the cards that the other folded, and not just "
    "everyone's.",
    "evidence": "The most that a stake of 1 has grown to, in fair bets that the decisions follow the folded cards. "
    "What an opponent could have brought about by picking his deals does not count.",
    "chance": f"That it cheats. {CHANCE_MEANING}",
    "group": "The room's own name for it, or a code if it was found by who sits together.",
    "accounts": "The group's members, with any who only folded.",
    "carried by": "The members whose decisions raised the group's evidence most, with their parts.",
    "part": "Its share of all that members' decisions added to the group's evidence.",
    "offers": "The times that it could have cashed out.",
    "untested": "Offers with no folded cards that could matter, and all but one of the offers on the same cards.",
    "cashed": "The times that it did.",
    "net gain": "What its cash outs paid, after the fee, less what the hands were really worth. It is in the log's "
    "money.",
    "gain": "What its cash outs were priced at, less their worth, before any fee.",
    "honest range": "The net gain that the same cash outs would give, about 19 times in 20, with no knowledge of the "
    "folded cards.",
    "hand": "Its id and its time in the log.",
    "cards": "The account's, then the others'.",
    "board": "The shared cards at the time of the offer.",
    "folded": "The folded hands, which the account should not have known.",
    "decision": "What it did.",
    "pot": "What it could win.",
    "public": "Its equity, or share of the pot, going by the face-up cards. The room prices the cash out on this.",
    "real": "The same, with the folded cards gone.",
    "rise": "The factor by which the decision multiplied the account's evidence.",
    "partners": "The players whose folded cards it followed, in flagged pairs.",
    "file": "The one that holds a row which was left out.",
    "line": "That row's place in it.",
    "cause": "Why it was left out.",
    "who decided": "The account whose decisions followed the other's folded hands.",
    "who folded": "The player who held those hands.",
    "folds": "The offers to the one at which the other had folded.",
    "pair's evidence": "The part of the account's evidence that comes from those hands alone, at its peak.",
    "in a team": "Whether the player is singled out. One who sees every card follows all who sit with him alike.",
}


def evidence(log10: float) -> str:
    """The evidence itself, from its logarithm."""
    if abs(log10) < 5:
        return f"{10**log10:,.0f}" if log10 >= 2 else f"{10**log10:.3g}"
    digits, _, carried = f"{10 ** (log10 % 1):.1e}".partition("e")  # 9.96 rounds to 1.0e+01
    return f"{digits}e{math.floor(log10) + int(carried)}"


def chance(share: float) -> str:
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{math.floor(100 * share)}%"


CHANCE = Column("chance", "chance_of_cheating", chance, is_optional=True)
EVIDENCE = Column("evidence", "peak_log10_evidence", evidence)
OFFERS, NET_GAIN = Column("offers", "offers", with_commas), Column("net gain", "net_gain", money)


def carried_by(account: Any) -> str:
    cheat = _CHEATS.get(account.carried_by)
    return f"The bet that grew most is the one made for a cheat who {cheat}." if cheat else ""


def glossary(heads: Iterable[str]) -> Listing:
    rows = pd.DataFrame([(head, HEAD_MEANINGS[head]) for head in dict.fromkeys(heads)], columns=["column", "meaning"])
    return Listing("What the columns mean", rows, [words("column"), words("meaning")])


def verdict(account: Any) -> str:
    if account.flagged:
        return f"offer {account.flagged_at_offer:,}"
    return "no" if account.untested_offers < account.offers else "not testable"


def _honest_range(account: Any) -> str:
    return f"{money(account.honest_net_gain_low)} to {money(account.honest_net_gain_high)}" * bool(account.cash_outs)


def gain_column(rows: pd.DataFrame) -> Column:
    """The gain after the fee, or before it where that is all that is known."""
    return Column("gain", "gain", money) if rows["net_gain"].isna().all() else NET_GAIN


def account_columns(accounts: pd.DataFrame, name: Column) -> list[Column]:
    return [
        name,
        words("flagged", of_row=verdict),
        words("FDR", "survives_fdr", written=yes_or_no),
        Column("team", "team", lambda team: str(team or "")),
        EVIDENCE,
        CHANCE,
        OFFERS,
        Column("untested", "untested_offers", with_commas),
        Column("cashed", "cash_outs", with_commas),
        gain_column(accounts),
        Column("honest range", "honest_net_gain_high", of_row=_honest_range, is_optional=True),
    ]


def yes_or_no(value: Any) -> str:
    return "yes" if value else "no"


def flag_meaning(accounts: pd.DataFrame) -> str:
    alpha, fdr = accounts["alpha"].iloc[0], accounts["fdr"].iloc[0]
    by_chance = f"{len(accounts) * alpha:,.0f}" if len(accounts) * alpha >= 10 else f"{len(accounts) * alpha:.2g}"
    return (
        f"A flag means that the account's evidence reached {1 / alpha:,.0f} at some point: its decisions followed the "
        "folded cards more closely than luck, or an opponent who picks his deals, explains. However often you "
        "look, an honest account is flagged with a "
        f"chance of at most {alpha:g}, provided that {CONDITION}. Chance alone would then flag up to "
        f"{by_chance} of these on average, and at most {as_given(fdr)} of those marked FDR are expected to "
        "be false alarms.\n"
        "A flag is not proof of collusion, nor the chance of guilt, so read the hands before you act. An account with "
        "no flag may still cheat too seldom to show."
    )


def log_notes(results: Results, accounts: pd.DataFrame) -> list[str]:
    """What the audit could not test, and what it had to assume."""
    total, notes = accounts.sum(numeric_only=True).astype(object), []
    if untested := int(total["untested_offers"]):
        notes.append(
            f"Not tested: {untested:,} of {int(total['offers']):,} offers, which have no folded cards that could "
            "matter, or share them with another offer."
        )
    if untestable := int((accounts["untested_offers"] == accounts["offers"]).sum()):
        notes.append(f"No offer could be tested for {counted(untestable, 'account')}.")
    if unpaid := int((accounts["cash_outs"] - accounts["cash_outs_with_paid"]).sum()):
        notes.append(
            f"The log has no payment for {unpaid:,} of {counted(int(total['cash_outs']), 'cash out')}, so net gains "
            f"assume a fee of {as_given(results.job['audit']['fee'])} there (--fee)."
        )
    for column, how in (("overpaid_cash_outs", "more than"), ("underpaid_cash_outs", "far less than")):
        if count := int(total[column]):
            notes.append(
                f"Paid {how} the pot times the public equity: {count:,} of "
                f"{counted(int(total['cash_outs_with_paid']), 'cash out')}. Check the game, the pots and the payments."
            )
    if not results.row_count("audit_pairs"):
        notes.append("No partners were sought, as the log does not say who folded, in a column dead_accounts.")
    if skipped := results.row_count("audit_skipped"):
        notes.append(f"Left out: {counted(skipped, 'row')} of the log. The table audit_skipped lists them.")
    return notes
