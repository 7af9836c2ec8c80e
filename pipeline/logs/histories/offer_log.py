"""The output of `dealsim histories`, as a log that the audit can take."""

import os
import re
from os.path import realpath

import pandas as pd

from pipeline.errors import InputError
from pipeline.logs.histories.room_terms import TERMS
from pipeline.store.folder import Folder
from pipeline.store.journal import is_unfinished
from pipeline.store.manifest import MANIFEST
from pipeline.store.results import Results
from pipeline.support.messages import counted, tell
from pipeline.support.text_files import is_uri, typed_path

_DECISION = ["room", "hand_id", "account"]
_NAME = re.compile(r"(?:\\.|[^|\\])+")  # in dead_accounts
_TABLE_FILE = re.compile(r"\.(csv|tsv|gz|parquet)(\?|$)", re.IGNORECASE)


def is_output(location: object) -> bool:
    """Whether it is a folder that dealsim wrote, or is writing."""
    if not isinstance(location, str | os.PathLike):
        return False
    if is_uri(os.fspath(location)):
        return not _TABLE_FILE.search(os.fspath(location))
    path = typed_path(location)
    return os.path.isdir(path) and ((path / MANIFEST).is_file() or is_unfinished(Folder(path), None))  # noqa: PTH112


def offer_log(location: str | os.PathLike[str], audit_output: str | os.PathLike[str] | None) -> pd.DataFrame:
    """In time order. It says what it infers and leaves out."""
    results = Results(location)
    if "history_offers" not in results.tables:
        raise InputError(f"{results.folder.label} is no output of `dealsim histories`. Give one, or a log of offers.")
    if audit_output is not None and realpath(Folder(audit_output).root) == realpath(results.folder.root):
        raise InputError("the audit would replace the histories that it reads. Give --output a folder of its own.")
    offers = results.frame("history_offers")
    log = _up_to_the_cash_out(_auditable(offers))
    log = log.assign(id_length=log["hand_id"].str.len()).sort_values(["time", "id_length", "hand_id"], kind="stable")
    for room, rows in log.groupby("room"):
        taken = rows.drop_duplicates([*_DECISION, "board"])["cashed_out"]
        tell(
            f"{room}: {counted(int(taken.sum()), 'cash out')} recorded, and "
            f"{counted(int((~taken).sum()), 'declined offer')} inferred. No history records a declined offer, so one "
            f"is assumed where the room's terms make one: in cash games with one board, {TERMS[room].in_words}."
        )
    if log["room"].nunique() > 1:
        log["account"] = log["room"] + ": " + log["account"]
        log["dead_accounts"] = [
            _NAME.sub(rf"{room}: \g<0>", names) for room, names in zip(log["room"], log["dead_accounts"], strict=True)
        ]
    if log["currency"].nunique() > 1:
        tell("The hands are in several currencies, so the audit's amounts are in big blinds.")
        log[["pot", "paid"]] = log[["pot", "paid"]].div(log["big_blind"], axis="index")
    return log.drop(columns=["time"] * bool((log["time"] == "").any())).reset_index(drop=True)


def _auditable(offers: pd.DataFrame) -> pd.DataFrame:
    if offers.empty:
        raise InputError(
            "these histories cannot be audited: they hold no cash-out offer. Offers are made in called all-ins at the "
            "cash tables of PokerStars and GGPoker, and PHH has no way to record one. Give the text of such hands, "
            "with every seat's folded cards."
        )
    kept = offers[offers["all_cards"]]
    if kept.empty:
        raise InputError(
            "these histories cannot be audited: a player's own export has almost no folded cards, and the audit asks "
            "whether decisions follow them. Give the room's own records, which have every seat's cards."
        )
    if left_out := len(offers[~offers["all_cards"]].drop_duplicates(["room", "hand_id"])):
        tell(f"Left out: the offers in {counted(left_out, 'hand')} from players' own exports, with no folded cards.")
    return kept


def _up_to_the_cash_out(offers: pd.DataFrame) -> pd.DataFrame:
    """A record does not say what was left of a pot after a first cash out, so a second is left out."""
    street = offers["board"].str.len()
    taken_at = street.where(offers["cashed_out"]).groupby([offers[column] for column in _DECISION]).transform("min")
    return offers[~(street > taken_at)]
