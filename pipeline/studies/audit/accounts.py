"""Each account's totals, and the verdicts on it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.evidence import guilt

ACCOUNT_ORDER = ["innocence", "account"]  # the most suspect first

_HONEST_ERRORS = 1.96  # either way, for a range of 95%
_PAYMENT_ROUNDING = 0.02
_HIGHEST_FEE = 0.1  # above it, a mistake in the log is more likely


def account_rows(offers: pa.Table, starts: NDArray[np.intp], bar: float) -> pa.Table:
    """From each account's offers in time order, which begin at `starts`. `Verdicts` adds the other columns."""
    seen = np.diff(starts, append=len(offers))
    owners = np.arange(len(starts)).repeat(seen)
    cashed, overpriced, paid, evidence = (
        offers[name].to_numpy() for name in ("cashed_out", "overpriced", "paid", "log10_evidence")
    )
    price = offers["pot"].to_numpy() * offers["public_equity"].to_numpy()
    events = {
        "untested_offers": ~offers["tested"].to_numpy(),
        "cash_outs": cashed,
        "cashed_overpriced": cashed & overpriced,
        "cashed_not_overpriced": cashed & ~overpriced,
        "played_overpriced": ~cashed & overpriced,
        "played_not_overpriced": ~cashed & ~overpriced,
        "cash_outs_with_paid": paid > 0,
        "overpaid_cash_outs": paid > price + _PAYMENT_ROUNDING,
        "underpaid_cash_outs": cashed & (paid < (1 - _HIGHEST_FEE) * price - _PAYMENT_ROUNDING),
    }
    gain, net_gain, lean, spread = (
        offers[name].to_numpy().astype(float) for name in ("gain", "net_gain", "honest_lean", "honest_spread")
    )
    gain, net_gain, lean, variance = (
        np.bincount(owners, each).astype(float) for each in (gain, net_gain, lean, spread**2)
    )
    less_fees, luck = net_gain - gain, _HONEST_ERRORS * np.sqrt(variance)
    peak = np.maximum.reduceat(evidence, starts)
    flags = np.minimum.reduceat(np.where(evidence >= bar, np.arange(len(offers)), len(offers)), starts)
    flagged = peak >= bar
    flagging = offers.select(["hand_id", "time", "at"]).take(pa.array(flags, mask=~flagged))
    return pa.table(
        {name: np.bincount(owners[happened], minlength=len(starts)) for name, happened in events.items()}
        | {
            "account": offers["account"].take(starts),
            "offers": seen,
            "flagged": flagged,
            "flagged_at_offer": (flags - starts + 1) * flagged,
            "flagged_at_hand_id": flagging["hand_id"].fill_null(""),
            "flagged_at_time": flagging["time"].fill_null(""),
            "flagged_at_seconds": known_seconds(flagging["at"].to_numpy()),
            "log10_evidence": evidence[starts + seen - 1],
            "peak_log10_evidence": peak,
            "innocence": 0 - peak,
            "gain": gain,
            "net_gain": net_gain,
            "honest_net_gain_low": less_fees + np.minimum(lean, 0) - luck,
            "honest_net_gain_high": less_fees + np.maximum(lean, 0) + luck,
        }
    )


def known_seconds(at: NDArray[np.float64]) -> NDArray[np.float64]:
    """The offers' column `at`, with NaN in place of the minus infinity that stands for no time."""
    return np.where(np.isfinite(at), at, np.nan)


class Verdicts(NamedTuple):
    """What an account's row takes from the other accounts."""

    alpha: float
    fdr: float
    fdr_peak: float
    teams: Mapping[str, int]
    groups: pa.Table  # `account` and `group`. An account's first row counts
    fit: guilt.Fit
    accounts: int  # in the whole room

    def added_to(self, accounts: pa.Table) -> pa.Table:
        teams = pc.index_in(accounts["account"], pa.array(list(self.teams), pa.string()))
        ratios = pc.list_flatten(accounts["ratios"]).to_numpy().reshape(-1, guilt.WAYS)
        alone = guilt.lone_chances(accounts["peak_log10_evidence"].to_numpy(), self.accounts)
        columns = {
            "survives_fdr": pc.greater_equal(accounts["peak_log10_evidence"], self.fdr_peak),
            "team": pa.array(list(self.teams.values()), pa.int64()).take(teams).fill_null(0),
            "alpha": pa.repeat(self.alpha, len(accounts)),
            "fdr": pa.repeat(self.fdr, len(accounts)),
            "group": self.groups["group"].take(pc.index_in(accounts["account"], self.groups["account"])).fill_null(""),
            "chance_of_cheating": np.maximum(guilt.chances_of_cheating(ratios, self.fit), alone),
        }
        return pa.table(dict(zip(accounts.column_names, accounts.columns, strict=True)) | columns)


def least_surviving_peak(flagged_peaks: NDArray[np.float64], accounts: int, rate: float) -> float:
    """log10 of the peak from which a flag survives false-discovery control.

    One over an honest account's peak is a p-value, however long it is watched, and later play cannot raise it.
    Benjamini and Yekutieli's rule on these holds however accounts depend on each other.
    """
    from scipy.special import digamma

    peaks, harmonic = np.sort(flagged_peaks)[::-1], digamma(accounts + 1) + np.euler_gamma
    return float(peaks[10**-peaks * accounts * harmonic <= rate * np.arange(1, len(peaks) + 1)].min(initial=np.inf))
