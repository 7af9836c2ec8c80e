"""Figures and phrases that the terminal and the page put alike."""

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from pipeline.poker.games import GAMES

if TYPE_CHECKING:
    import pandas as pd


def cell_title(game: str, players: int) -> str:
    return f"{GAMES[game].title}, {players} players"


def percent(share: float, digits: int = 2) -> str:
    return "-" if share != share else f"{share:.{digits}%}"


def money(amount: float) -> str:
    if abs(amount) >= 1e10:
        return f"{amount:.2e}"
    return f"{amount:,.{0 if abs(amount) >= 100 or amount % 1 == 0 else 2}f}"


def flag_meaning(accounts: int, alpha: float, fdr: float) -> str:
    return (
        f"A flag means that the account's evidence reached {1 / alpha:,.0f} at some point: its decisions tracked the "
        "folded cards better than luck explains. However often you look, an honest account is flagged with a chance "
        f"of at most {alpha:g}, so chance alone would flag up to {accounts * alpha:.2g} of these on average. "
        f"Of the accounts marked FDR, at most {100 * fdr:g}% are expected to be false alarms.\n"
        "A flag is not proof of collusion, nor the chance of guilt, and does not say who told whom. A wrong log or "
        "cards shown at the table can cause one, so read the hands before you act. No flag does not clear an account."
    )


def untested_note(accounts: "pd.DataFrame") -> str:
    untested, offers = accounts["untested_offers"].sum(), accounts["offers"].sum()
    if not untested:
        return ""
    return f"Not tested: {untested:,} of {offers:,} offers, which have no folded cards or none that could matter."


def evidence(log10: float) -> str:
    if abs(log10) < 5:
        return f"{10**log10:,.0f}" if log10 >= 2 else f"{10**log10:.3g}"
    return f"{10 ** (log10 % 1):.1f}e{math.floor(log10)}"


BANKROLL_COLUMNS: dict[str, tuple[str, Callable[[float], str]]] = {
    "p05": ("p05", money),
    "median": ("median", money),
    "p95": ("p95", money),
    "mean": ("mean", money),
    "loses": ("loss_chance", lambda share: percent(share, 1)),
    "bought in": ("median_bought_in", money),
    "bb/100": ("median_bb_per_100", money),
    "played": ("played_share", lambda share: percent(share, 0)),
    "rake": ("mean_rake_paid", money),
    "house": ("mean_house_cash_out_result", money),
    "even edge": ("break_even_edge", percent),
    "even fee": ("break_even_fee", lambda share: percent(share, 1)),
}


BANKROLL_NOTE = (
    "Money is in big blinds. Trust the quantiles: with stacks that carry over, a few paths make the mean. "
    "Bought in, and bb/100 per player, are medians. Rake and the house's cash-out result are means. "
    "Even edge and even fee are where a hand at the buy-in breaks even."
)
SUSPECT_HEADERS = ["account", "flagged", "FDR", "evidence", "offers", "cashed", "2x2 p", "gain"]


def scenario_rows(scenarios: "pd.DataFrame", headers: Iterable[str]) -> list[list[str]]:
    columns = [BANKROLL_COLUMNS[header] for header in headers]
    return [[row["scenario"], *(show(row[name]) for name, show in columns)] for _, row in scenarios.iterrows()]


def suspect_rows(accounts: "pd.DataFrame") -> list[list[str]]:
    return [
        [
            account.account,
            f"offer {account.flagged_at_offer:,}" if account.flagged else "no",
            "yes" if account.survives_fdr else "no",
            evidence(account.peak_log10_evidence),
            f"{account.offers:,}",
            f"{account.cash_outs:,}",
            f"{account.fisher_p_value:.2g}",
            money(account.gain),
        ]
        for account in accounts.itertuples()
    ]
