"""The detection study and the audit in the terminal."""

import math

import pandas as pd
from rich.console import Console

from pipeline.messages import counted
from pipeline.report.console import cell_title, money, percent, print_heading, print_table

LISTED_ACCOUNTS = 10


def print_detection(console: Console, summary: pd.DataFrame) -> None:
    for (game, players), cell in summary.groupby(["game", "players"], sort=False):
        first = cell.iloc[0]
        size = f"{counted(first['accounts'], 'account')} a policy, {counted(first['offers'], 'offer')} each"
        print_heading(console, f"{cell_title(game, players)}: flagged at alpha {first['alpha']:g} ({size})")
        rows = []
        for policy, tests in cell.groupby("policy", sort=False):
            rank = tests[tests["test"] == "rank"].iloc[0]
            caught = rank["colluding_share"] and rank["flagged"]
            speed = [f"{rank['median_offers']:g}", money(rank["median_gain"])] if caught else ["", ""]
            rows.append([policy, *map(percent, tests["flagged_share"]), *speed])
        print_table(console, ["policy", *cell["test"].unique(), "offers", "gain"], rows)
        console.print()
    console.print(
        "Each account is looked at after every offer. Only `colluding` policies cheat.\n"
        "`rank` is the audit's test; `uncorrected` lacks its allowance for weak folds.\n"
        "Offers and gain (big blinds) are medians, up to the rank test's flag.\n"
    )


def print_audit(console: Console, accounts: pd.DataFrame) -> None:
    flagged, alpha, fdr = int(accounts["flagged"].sum()), accounts["alpha"].iloc[0], accounts["fdr"].iloc[0]
    size = f"{counted(len(accounts), 'account')} with {counted(int(accounts['offers'].sum()), 'offer')}"
    print_heading(console, f"Flagged at alpha {alpha:g}: {flagged:,} of {size}. The most suspect:")
    rows = [
        [
            account.account[:40],
            f"offer {account.flagged_at_offer:,}" if account.flagged else "no",
            "yes" if account.survives_fdr else "no",
            evidence(account.peak_log10_evidence),
            f"{account.offers:,}",
            f"{account.cash_outs:,}",
            f"{account.fisher_p_value:.2g}",
            money(account.gain),
        ]
        for account in accounts.head(LISTED_ACCOUNTS).itertuples()
    ]
    print_table(console, ["account", "flagged", "FDR", "evidence", "offers", "cashed", "2x2 p", "gain"], rows, labels=3)
    if flagged > LISTED_ACCOUNTS:
        console.print(f"The table audit_accounts has the other {flagged - LISTED_ACCOUNTS:,} that are flagged.")
    console.print(f"\n{flag_meaning(len(accounts), alpha, fdr)}", width=min(console.width, 100))


def flag_meaning(accounts: int, alpha: float, fdr: float) -> str:
    return (
        f"A flag means that the account's evidence reached {1 / alpha:,.0f} at some point: its decisions tracked the "
        "folded cards better than luck explains. However often you look, an honest account is flagged with a chance "
        f"of at most {alpha:g}, so chance alone would flag up to {accounts * alpha:.2g} of these on average. "
        f"Of the accounts marked FDR, at most {fdr:.0%} are expected to be false alarms.\n"
        "A flag is not proof of collusion, nor the chance of guilt, and does not say who told whom. A wrong log or "
        "cards shown at the table can cause one, so read the hands before you act. No flag does not clear an account."
    )


def evidence(log10: float) -> str:
    if abs(log10) < 5:
        return f"{10**log10:,.0f}" if log10 >= 2 else f"{10**log10:.3g}"
    return f"{10 ** (log10 % 1):.1f}e{math.floor(log10)}"
