"""The detection study's figures, as the terminal and the page both list and explain them."""

import pandas as pd

from pipeline.report.formats import money, percent
from pipeline.support.messages import counted

TESTS = {"audit": "The audit's test", "rank": "Rank test", "uncorrected": "Uncorrected rank test", "2x2": "2x2 test"}
FOLDS = {"random": "random cards", "weak": "weak hands", "board": "hands that miss the board"}
CHEATS_MEANING = (
    "Offers to flag is the number, from a cheat's first, by which half of such accounts are flagged. Taken is the "
    "median gain after the fee, in big blinds, until the flag or the last offer. Colluding accounts pick their deals, "
    "in pots of 200; the others meet the offers that honest players do, in pots that vary."
)
HONEST_MEANING = (
    "The promise is at most alpha. It holds where the mean bet is at most 1, and that depends on how players fold."
)
# By the first word of a stored policy's name. Any of them may be listed alone, or in any order.
WHAT_IT_DOES = {
    "full": "cashes out whenever it pays",
    "late": "cheats after honest play",
    "quarter": "cheats on a quarter of offers",
    "selective": "cheats for over a big blind",
    "decoy": "decides wrongly in small pots",
    "partner": "knows one folded hand",
    "colluding": "picks its deals",
}


def with_kinds(summary: pd.DataFrame) -> pd.DataFrame:
    """`kind` is the policy without its folds. An output that lacks the audit's test gets what the views need."""
    kinds = summary["policy"].str.replace("_(weak|board)_folds$", "", regex=True).str.replace("pct", "%")
    lacking = {"honest_offers": 0} if "honest_offers" not in summary else {}
    return summary.assign(kind=kinds.str.replace("_", " "), **lacking)


def main_test(summary: pd.DataFrame) -> str:
    return next(test for test in TESTS if (summary["test"] == test).any())


def study_size(summary: pd.DataFrame) -> str:
    first = summary.iloc[0]
    return f"{counted(first['accounts'], 'account')} a policy, with {counted(first['offers'], 'offer')} each"


def flagged_of(row: pd.Series) -> str:
    return f"{row['flagged']:,} of {row['accounts']:,}"


def cheat_table(cell: pd.DataFrame) -> tuple[list[str], list[list[str]]]:
    """Of one test, game, table size and way to fold."""
    rows = []
    for _, row in cell[cell["colluding_share"] > 0].iterrows():
        is_new = "offers_to_flag_half" in row
        offers, taken = row[["offers_to_flag_half", "median_taken"] if is_new else ["median_offers", "median_gain"]]
        speed = f"over {row['offers'] - row['honest_offers']:,}" if pd.isna(offers) else f"{offers:,.0f}"
        figures = [speed, "-" if pd.isna(taken) else money(taken)]
        rows.append([row["kind"], WHAT_IT_DOES.get(row["kind"].split()[0], ""), flagged_of(row), *figures])
    heads = ["offers to flag", "taken"] if "median_taken" in cell else ["offers, if flagged", "gain, if flagged"]
    return ["cheat", "what it does", "flagged", *heads], rows


def honest_table(cell: pd.DataFrame) -> tuple[list[str], list[list[str]]]:
    """Of one game, table size and way to fold: the accounts that each test flags."""
    tests, rows = [test for test in TESTS if (cell["test"] == test).any()], []
    for kind, own in cell[cell["colluding_share"] == 0].groupby("kind", sort=False):
        by_test = own.set_index("test")
        rows.append([kind, *(f"{by_test.loc[test, 'flagged']:,}" for test in tests)])
        if "audit" in tests:
            mean, error = by_test.loc["audit", ["mean_bet", "mean_bet_se"]]
            rows[-1].append("-" if pd.isna(mean) else f"{mean:.3f} ± {error:.3f}")
    return ["honest habit", *tests, *["audit's mean bet"] * ("audit" in tests)], rows


def interval(row: pd.Series) -> str:
    return f"{percent(row['flagged_share_low'])} to {percent(row['flagged_share_high'])}"
