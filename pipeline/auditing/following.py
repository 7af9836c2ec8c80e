"""The driver's part of an audit: it follows each account's evidence through its priced offers."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.auditing.accounts import Accounts
from pipeline.auditing.pairs import Pairs
from pipeline.auditing.tables import TABLES
from pipeline.cashout.bets import BET_KINDS, PAIR_BET_KINDS
from pipeline.cashout.effects import is_overpriced
from pipeline.cashout.evidence import NOBODY, Ledger
from pipeline.job.study import Partition
from pipeline.logs.offers import ACCOUNT_KEY
from pipeline.store.bundles import Rows
from pipeline.store.spool import Spool, sorted_by


def follow_accounts(
    priced: Iterable[pa.Table], names: pa.Array, alpha: float, fdr: float, fee: float
) -> Iterator[Partition]:
    """`priced` come account by account, each in time order. `fee` is for cash outs whose payment is not logged."""
    with closing(Spool()) as spool:
        ledger, accounts, pairs = Ledger(len(names)), Accounts(names, alpha), Pairs(names, alpha, spool)
        places: list[NDArray[np.int64]] = []  # of the offers in time
        escaped_names = pc.replace_substring_regex(names, r"([\\|])", r"\\\1")
        for piece in priced:
            numbers = piece["number"].to_numpy()
            offers = piece.drop_columns(["bets", "pair_bets", "partners"]).to_pandas()
            partners, bets, pair_bets = _bets(piece)
            offers["offer"] = accounts.numbered(numbers)
            offers["log10_evidence"], pair_evidence = ledger.follow(
                offers["pot"].to_numpy(), bets, offers["offer"].to_numpy() == 1, (partners, pair_bets)
            )
            offers = offers.assign(**_gains(offers, fee))
            accounts.add(numbers, offers)
            pairs.add(numbers, partners, pair_evidence)
            columns = dict(offers.items()) | {"dead_accounts": _holders(piece["partners"], escaped_names)}
            spool.add([Rows.of(len(places), "offers", _table("audit_offers", columns))])
            places.append(offers["hand"].to_numpy() % ACCOUNT_KEY)

        in_time_order = sorted_by(np.concatenate(places), spool.rows("offers"))
        places.clear()
        yield Partition("audit_offers", None, (rows for rows, _ in in_time_order))
        teams, pair_rows = pairs.finish()
        yield Partition("audit_accounts", None, [_table("audit_accounts", accounts.table(fdr, teams))])
        yield Partition("audit_pairs", None, (rows.cast(TABLES["audit_pairs"]) for rows in pair_rows))


def _table(name: str, columns: dict[str, Any]) -> pa.Table:
    """NaN stays a figure, where pandas would make it a null."""
    plain = {
        field.name: np.asarray(columns[field.name]) if field.type == pa.float64() else columns[field.name]
        for field in TABLES[name]
    }
    return pa.table(plain).cast(TABLES[name])


def _bets(piece: pa.Table) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.float64]]:
    """The partners, the bets and the bets on pairs. Offers with fewer folded hands than others are padded."""
    folded = pc.list_value_length(piece["partners"]).to_numpy()
    is_named = np.arange(folded.max()) < folded[:, None]
    partners, pair_bets = np.full(is_named.shape, NOBODY), np.ones((*is_named.shape, PAIR_BET_KINDS))
    partners[is_named] = pc.list_flatten(piece["partners"]).to_numpy()
    pair_bets[is_named] = pc.list_flatten(piece["pair_bets"]).to_numpy().reshape(-1, PAIR_BET_KINDS)
    return partners, pc.list_flatten(piece["bets"]).to_numpy().reshape(-1, BET_KINDS), pair_bets


def _gains(offers: pd.DataFrame, fee: float) -> dict[str, Any]:
    cashed, public, real = offers["cashed_out"], offers["public_equity"], offers["real_equity"]
    price, gain = offers["pot"] * public, np.where(cashed, offers["pot"] * (public - real), 0.0)
    return {
        "overpriced": is_overpriced(public, real),
        "gain": gain,
        "paid": offers["paid"].where(cashed, 0.0),
        "implied_fee": 1 - offers["paid"] / price.where(price > 0),
        "net_gain": np.where(cashed, gain - (price - offers["paid"]).fillna(fee * price), 0.0),
    }


def _holders(partners: pa.ChunkedArray, names: pa.Array) -> pa.Array:
    lists = partners.combine_chunks()
    numbers, starts = lists.flatten().to_numpy(), lists.offsets.to_numpy()
    holders = names.take(pa.array(numbers, mask=numbers == NOBODY)).cast(pa.string()).fill_null("")
    return pc.binary_join(pa.ListArray.from_arrays(starts - starts[0], holders), "|")
