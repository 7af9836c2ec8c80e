"""Lists to search of all an audit's pairs, offers and skipped rows."""

import pandas as pd

from pipeline.report.formats import with_commas
from pipeline.report.model import Column, Listing, PageOnly, words
from pipeline.report.stored import stored_rows
from pipeline.store.results import Results
from pipeline.studies.audit.view.cases import PAIR_FIGURES, hand_columns


def every_row(results: Results, accounts: pd.DataFrame) -> list[PageOnly[Listing]]:
    """The three lists. `accounts` tell whether gains after the fee are known."""
    pairs = [words("who decided", "account"), words("who folded", "partner"), *PAIR_FIGURES]
    offers = [words("account"), *(column for column in hand_columns(accounts) if column.source != "rise")]
    skipped = [words("file", is_optional=True), Column("line", "line", with_commas), words("cause")]
    return [
        stored_rows(results, "audit_pairs", "audit-pairs", "All pairs", pairs, "The flagged ones come first."),
        stored_rows(results, "audit_offers", "audit-offers", "All offers", offers, searched=["account", "hand"]),
        stored_rows(results, "audit_skipped", "audit-skipped", "Left out", skipped, searched=["cause"]),
    ]
