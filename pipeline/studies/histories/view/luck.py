"""Each account's luck in its all-ins."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pipeline.poker.rules.catalog import GAMES
from pipeline.report.formats import percent, with_commas
from pipeline.report.model import Chart, Column, Control, Group, Link, Listing, PageOnly, Spec, Varying, anchor, words
from pipeline.report.picker import Picker
from pipeline.report.style import category, marker, number
from pipeline.studies.histories.view.money import money_column
from pipeline.support.messages import counted

LISTED_ACCOUNTS = 15  # in a terminal
CHARTED_POINTS, _POINTS_FOR_WORDS = 50_000, 5  # some 3 MB; the room that an account's name and sentences take
_PATH_POINTS, _TREND_STEPS = 200, 16
_CHART = "histories-luck"
_ACCOUNT = ["account", "room", "tournament"]  # a tournament's big blinds are not money, so they count apart
_MEANING = (
    "In big blinds (bb), over called all-ins with cards to come. Luck is what an account won before the fees of its "
    "cash outs, less its share of the pots by equity when the betting ended."
)
_PLAY = {False: "cash", True: "tournament"}
_COLUMNS = [  # after the account's name
    words("room"),
    words("play", "tournament", written=lambda is_tournament: _PLAY[is_tournament]),
    Column("all-ins", "all_ins", with_commas),
    *(Column(f"{total} (bb)", total, "{:z,.1f}".format) for total in ("expected", "won", "fees")),
    Column("luck (bb)", "luck", "{:+z,.1f}".format),
    Column("cash outs", "cashed_out", with_commas),
    Column("fees paid", "fees", of_row=lambda account: account.fees_paid),
]


def luck_group(all_ins: pd.DataFrame) -> PageOnly[Group]:
    """Each account's totals and line, from the all-ins whose result is known."""
    won, fees, luck = (all_ins[column] / all_ins["big_blind"] for column in ("won", "fee", "luck"))
    in_big_blinds = all_ins.assign(all_ins=1, expected=won + fees - luck, won=won, fees=fees, luck=luck)
    in_order = in_big_blinds.sort_values("utc_time", kind="stable")
    by_account = in_order.groupby(_ACCOUNT)
    totals = by_account[["all_ins", "expected", "won", "fees", "luck", "cashed_out"]].sum()
    totals["fees_paid"] = _fees_paid(all_ins).reindex(totals.index, fill_value="")
    accounts = totals.reset_index().sort_values("all_ins", ascending=False, kind="stable")

    def trend_of(account: Any) -> str:
        return _trend(by_account.get_group((account.account, account.room, account.tournament))["luck"].cumsum())

    def with_trends(picker: Picker) -> Iterator[Listing]:
        columns = [words("account"), *_COLUMNS, Column("over time", "luck", of_row=trend_of)]
        yield picker.excerpt(
            Listing(
                "All-in luck", accounts, columns, _MEANING, most=LISTED_ACCOUNTS, noun="account", order="busiest first"
            )
        )

    return PageOnly(lambda: [_charted(accounts, in_order)], with_trends)


def every_all_in(all_ins: pd.DataFrame, count: int) -> Listing:
    columns = [
        words("account"),
        words("room"),
        words("hand", "hand_id"),
        words("cards", "hole", of_row=lambda row: f"{row.hole} v {row.opponents}"),
        words("board", is_optional=True),
        Column("equity", "public_equity", percent),
        *map(money_column, ("pot", "won")),
        money_column("luck", plus="+"),
    ]
    sample = f"{sample_of(all_ins, 'player')} in {counted(count, 'all-in')}"
    listing = Listing("Every all-in", all_ins, columns, "A row for each of its players.", sample)
    return replace(listing, name="histories-all-ins", searched=["account", "hand"], table="history_all_ins")


def _fees_paid(all_ins: pd.DataFrame) -> pd.Series:
    """By account, in each of its currencies."""
    fees = all_ins[all_ins["cashed_out"]].groupby([*_ACCOUNT, "currency"], as_index=False)["fee"].sum()
    return fees.assign(fee=money_column("fee").cells(fees)).groupby(_ACCOUNT)["fee"].agg(", ".join).astype(object)


def sample_of(all_ins: pd.DataFrame, noun: str) -> str:
    games = ", ".join(GAMES[game].title for game in all_ins["game"].unique())
    return f"{games} · {counted(len(all_ins), noun)}"


def _charted(accounts: pd.DataFrame, in_order: pd.DataFrame) -> Group:
    """Lines for the busiest accounts that fit. One is picked by a key, since a name must not reach a spec."""
    fits = (accounts["all_ins"].clip(upper=_PATH_POINTS) + _POINTS_FOR_WORDS).cumsum() <= CHARTED_POINTS
    accounts = accounts.assign(key=[f"a{place}" if has_line else "" for place, has_line in enumerate(fits)])
    names, leads, samples = {}, Varying(["account"], {}), Varying(["account"], {})
    for account in accounts[fits].itertuples():
        names[account.key] = f"{account.account} ({account.room}, {_PLAY[account.tournament]})"
        after = f", after {account.fees:z,.1f} in fees," * bool(account.cashed_out)
        leads.texts[account.key,] = (
            f"It won {account.won:z,.1f} big blinds{after} where it could expect {account.expected:z,.1f}, "
            f"which is a luck of {account.luck:+z,.1f}."
        ) + f" Its {counted(account.cashed_out, 'cash out')} cost {account.fees_paid} in fees." * bool(after)
        drawn = f", of which {_PATH_POINTS} are drawn" * (account.all_ins > _PATH_POINTS)
        samples.texts[account.key,] = counted(account.all_ins, "all-in") + drawn
    lines = _lines(in_order.merge(accounts.loc[fits, [*_ACCOUNT, "key"]]))
    chart = Chart(_CHART, "All-in luck over time", _line_spec(), lines, _MEANING, sample=samples)
    note = "An all-in counts once for each player in it."
    note += f" The chart has lines for the {fits.sum():,} busiest of {len(accounts):,} accounts." * (not fits.all())
    name = words(
        "account", of_row=lambda row: Link(row.account, anchor(_CHART, account=row.key)) if row.key else row.account
    )
    listing = Listing("All accounts", accounts, [name, *_COLUMNS], note, counted(len(accounts), "account"))
    listing = replace(listing, name="histories-accounts", searched=["account"], table="history_all_ins")
    return Group([Control("account", "Account", names, caption="{}")], [chart, listing], leads)


def _lines(in_order: pd.DataFrame) -> pd.DataFrame:
    """By `key`: the luck so far, from 0, at up to _PATH_POINTS all-ins that are evenly spread."""
    by_key = in_order.groupby("key")["luck"]
    points = in_order[["key", "time", "hand_id"]].assign(number=by_key.cumcount() + 1, luck=by_key.cumsum())
    is_drawn = points["number"] * _PATH_POINTS % by_key.transform("size") < _PATH_POINTS
    starts = points[points["number"] == 1].assign(time="", hand_id="", number=0, luck=0.0)
    return pd.concat([starts, points[is_drawn]], ignore_index=True)


def _line_spec() -> Spec:
    whole = "datum.value % 1 ? '' : format(datum.value, ',d')"
    line = {
        "transform": [{"filter": "datum.key == account"}],
        "mark": {"type": "line", "point": {"size": 18}},
        "encoding": {
            "x": number("number", "All-ins, in time order", axis={"labelExpr": whole, "grid": False}),
            "y": number("luck", "Luck so far, in big blinds"),
            "tooltip": [
                number("number", "All-in", format=","),
                category("time", "Time"),
                category("hand_id", "Hand"),
                number("luck", "Luck so far", format="+,.1f"),
            ],
        },
    }
    return {"layer": [line, *marker("y", 0, "as expected")]}


def _trend(running: pd.Series) -> str:
    """A line of bars from 0 to the last total, scaled to its own range."""
    heights = "▁▂▃▄▅▆▇█" if sys.stdout.encoding.lower().startswith("utf") else "_.-'"
    totals = np.append(0, running)
    shown = totals[np.linspace(0, len(totals) - 1, min(len(totals), _TREND_STEPS)).round().astype(int)]
    levels = (shown - shown.min()) / (np.ptp(shown) or 1) * (len(heights) - 1)
    return "".join(heights[level] for level in levels.round().astype(int))
