"""A hand's money is always written with its currency, so that none is taken for big blinds."""

import pandas as pd

from pipeline.report.model import Column


def _in_currency(amount: float, currency: str, plus: str) -> str:
    if pd.isna(amount):
        return "-"
    sign, digits = "-" if round(amount, 2) < 0 else plus, f"{abs(amount):,.2f}"
    return f"{sign}{currency}{digits}" if len(currency) == 1 else f"{sign}{digits} {currency or 'chips'}"


def money_column(head: str, source: str = "", plus: str = "") -> Column:
    """For rows that have a `currency`."""
    source = source or head
    return Column(head, source, of_row=lambda row: _in_currency(getattr(row, source), row.currency, plus))
