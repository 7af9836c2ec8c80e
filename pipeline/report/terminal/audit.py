"""An audit in the terminal."""

import pandas as pd
from rich.console import Console

from pipeline.report.suspects import SUSPECT_HEADERS, flag_meaning, log_size, suspect_rows, untested_note
from pipeline.report.terminal.console import print_heading, print_note, print_table

LISTED_ACCOUNTS = 10


def print_audit(console: Console, accounts: pd.DataFrame) -> None:
    flagged, alpha, fdr = int(accounts["flagged"].sum()), accounts["alpha"].iloc[0], accounts["fdr"].iloc[0]
    print_heading(console, f"Flagged at alpha {alpha:g}: {flagged:,} of {log_size(accounts)}. The most suspect:")
    print_table(console, SUSPECT_HEADERS, suspect_rows(accounts.head(LISTED_ACCOUNTS)), labels=3)
    if flagged > LISTED_ACCOUNTS:
        console.print(f"The table audit_accounts has the other {flagged - LISTED_ACCOUNTS:,} that are flagged.")
    console.print()
    if note := untested_note(accounts):
        print_note(console, note)
    print_note(console, flag_meaning(len(accounts), alpha, fdr))
