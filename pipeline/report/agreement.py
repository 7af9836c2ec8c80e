"""How well a sampled Hold'em table agrees with the exact one."""

import numpy as np
import pandas as pd

from pipeline.store.results import Results

HEADERS = ["players", "win", "tie", "equity", "largest gap, points"]
NOTE = (
    "Win, tie and equity give the root mean square of (sampled - exact) / standard error over the hands. "
    "It is near 1 when the sample agrees and its errors are honest; tiny samples stray."
)
_ERRORS = {"win_rate": "win_se", "tie_rate": "tie_se", "equity": "equity_se"}


def z_scores(results: Results) -> pd.DataFrame:
    """One row per player count and hand that both tables hold. Empty if there is none."""
    if not {"starting_hands", "exact_starting_hands"} <= set(results.tables):
        return pd.DataFrame()
    both = results.frame("starting_hands").merge(
        results.frame("exact_starting_hands"), on=["game", "players", "hand"], suffixes=("", "_exact")
    )
    scores = {rate: (both[rate] - both[f"{rate}_exact"]) / both[se].replace(0, np.nan) for rate, se in _ERRORS.items()}
    gaps = (both["equity"] - both["equity_exact"]).abs()
    return both[["players", "hand"]].assign(**scores, gap=gaps).dropna(subset="equity")


def rms(scores: pd.Series) -> str:
    return f"{(scores**2).mean() ** 0.5:.2f}" if scores.notna().any() else "-"


def agreement_rows(scores: pd.DataFrame) -> list[list[str]]:
    return [
        [str(players), *(rms(hands[rate]) for rate in _ERRORS), f"{100 * hands['gap'].max():.2g}"]
        for players, hands in scores.groupby("players")
    ]
