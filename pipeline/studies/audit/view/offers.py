"""What the page takes from an audit's offers: the lines of evidence, and the most suspect hands."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.poker.rules.catalog import GAMES
from pipeline.report.model import Chart
from pipeline.report.style import category, marker, number, whole_names
from pipeline.store.results import Results
from pipeline.studies.audit.view import opponents
from pipeline.support.messages import counted

DRAWN_ACCOUNTS = 7  # and the one that is chosen
LISTED_HANDS = 10  # for each flagged account
_LINE_POINTS, _FEWEST_POINTS, _ALL_POINTS = 400, 10, 30_000


class ChosenOffers(NamedTuple):
    lines: pd.DataFrame  # points on the lines of the most suspect accounts, and of all that are flagged
    hands: pd.DataFrame  # each flagged account's most suspect offers, with the `rise` in its log10_evidence
    games: str  # the titles of all in the log
    usual_opponents: dict[str, str]  # a sentence for each flagged account that has one


def choose_offers(results: Results, accounts: pd.DataFrame) -> ChosenOffers:
    """One pass over `audit_offers`, which holds one file at a time."""
    drawn = accounts[accounts["flagged"] | (np.arange(len(accounts)) < DRAWN_ACCOUNTS)]
    flagged = accounts.loc[accounts["flagged"], "account"]
    points, meetings = points_on_lines(drawn), list[pd.DataFrame]()
    lines, hands, games = list[pd.DataFrame](), list[pd.DataFrame](), set[str]()
    wanted, latest = pa.array(drawn["account"].tolist(), pa.string()), pd.Series(0.0, flagged)
    for part in results.parts("audit_offers"):
        games.update(part["game"].unique().to_pylist())
        offers = part.filter(pc.is_in(part["account"], wanted)).to_pandas()
        lines.append(offers[["account", "offer", "hand_id", "log10_evidence"]].merge(points))
        offers = offers[offers["account"].isin(flagged)]
        by_account = offers.groupby("account")["log10_evidence"]
        before = by_account.shift().fillna(latest[offers["account"]].set_axis(offers.index))
        offers = offers.assign(rise=offers["log10_evidence"] - before)
        latest.update(by_account.last())
        hands = [most_suspect(pd.concat([*hands, offers]))]
        meetings.append(offers[opponents.COLUMNS])
    usual = opponents.usual_opponents(opponents.opponents_of(results, pd.concat(meetings, ignore_index=True)), accounts)
    titles = ", ".join(game.title for name, game in GAMES.items() if name in games)
    return ChosenOffers(pd.concat(lines), hands[0], titles, usual)


def points_on_lines(accounts: pd.DataFrame) -> pd.DataFrame:
    count = min(max(_ALL_POINTS // len(accounts), _FEWEST_POINTS), _LINE_POINTS)
    points = (
        (each.account, order, int(offer))
        for order, each in enumerate(accounts.itertuples())
        for offer in np.unique([*np.linspace(1, each.offers, count).round(), each.flagged_at_offer])
    )
    return pd.DataFrame(points, columns=["account", "order", "offer"])


def most_suspect(offers: pd.DataFrame) -> pd.DataFrame:
    order = np.lexsort((-offers["gain"], -offers["rise"], ~(offers["cashed_out"] & offers["overpriced"])))
    return offers.iloc[order].groupby("account").head(LISTED_HANDS)


def evidence_chart(lines: pd.DataFrame, alpha: float) -> Chart:
    legend = whole_names() | {"columns": {"expr": "width < 480 ? 1 : 4"}}
    label = "abs(datum.value) < 5 ? format(pow(10, datum.value), ',~r') : '1e' + datum.value"
    layer = {
        "mark": {"type": "line", "strokeJoin": "round", "point": {"size": 14}},
        "encoding": {
            "x": number(
                "offer", "The account's offers, in time order", axis={"tickMinStep": 1, "format": ",d", "grid": False}
            ),
            "y": number("log10_evidence", "Evidence", axis={"labelExpr": label, "tickMinStep": 1}),
            "color": category("account", sort={"field": "order", "op": "min"}, legend=legend),
            "tooltip": [
                category("account", "Account"),
                category("hand_id", "Hand"),
                number("offer", "Offer", format=",d"),
                number("log10_evidence", "log10 of evidence", format=".2f"),
            ],
        },
    }
    spec = {"layer": [layer, *marker("y", -math.log10(alpha), "flag")]}
    return Chart("audit-evidence", "Evidence over time", spec, lines.sort_values(["order", "offer"]), height=380)


def room_chart(lines: pd.DataFrame, accounts: pd.DataFrame, keys: dict[str, str]) -> Chart:
    """It follows the control `account`, whose values are the `keys` of the flagged accounts, if there are any."""
    chart = evidence_chart(lines.assign(key=lines["account"].map(keys)), accounts["alpha"].iloc[0])
    of_all = counted(len(keys), "flagged account") if len(keys) > DRAWN_ACCOUNTS else counted(len(accounts), "account")
    chart.note = (
        f"Lines for the {min(DRAWN_ACCOUNTS, len(accounts))} most suspect of {of_all}"
        f"{', and a thick one for the chosen account' * bool(keys)}. "
        "Evidence starts at 1, and for an honest account it stays low."
    )
    if keys:
        chart.spec["layer"][0]["transform"] = [{"filter": f"datum.order < {DRAWN_ACCOUNTS} || datum.key == account"}]
        chart.spec["layer"][0]["mark"]["strokeWidth"] = {"expr": "datum.key == account ? 4 : 1.5"}
    return chart
