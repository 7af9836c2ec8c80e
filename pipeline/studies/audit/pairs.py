"""Each account against each player who folded at its offers, and the teams that pairs make."""

import numpy as np
import pyarrow as pa

from pipeline.evidence.ledger import NOBODY, Floats
from pipeline.runner.piles import table_files, unpacked
from pipeline.store.bundles import Rows
from pipeline.store.parts import Part
from pipeline.studies.audit.records import Numbered
from pipeline.studies.audit.tables import TABLES


def pair_rows(numbered: Numbered, known: Floats, singled: Floats, bar: float) -> pa.Table:
    """By name, and in no team yet. By [offer, folded hand]: the evidence that it was known, and that not all were."""
    is_named, count = numbered.record.partners != NOBODY, len(numbered.names)
    pairs = (numbered.accounts[:, None] * count + numbered.record.partners)[is_named]
    order = pairs.argsort()
    starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
    peak, most_singled = (np.maximum.reduceat(each[is_named][order], starts) for each in (known, singled))
    accounts, partners = np.divmod(pairs[order[starts]], count or 1)
    return pa.table(
        {
            "account": numbered.names.take(accounts),
            "partner": numbered.names.take(partners),
            "offers": np.diff(starts, append=len(pairs)),
            "peak_log10_evidence": peak,
            "flagged": peak >= bar,
            "team": np.zeros(len(starts), np.int64),
            "singled_out": (peak >= bar) & (most_singled >= bar),
        }
    )


def pair_files(pairs: list[Rows]) -> list[Part]:
    """The files for the pairs of one range of accounts. Its suspects' pairs arrive apart from the others'."""
    table = unpacked(pairs)
    return table_files(table.sort_by("account") if len(pairs) > 1 else table, TABLES["audit_pairs"])


def with_teams(flagged: pa.Table) -> tuple[pa.Table, dict[str, int]]:
    """The flagged pairs, the most suspect first, and each member's team.

    Accounts that a chain of singled-out pairs links are one team. Teams count from 1, by their first pairs.
    """
    from scipy.sparse import coo_array, csgraph

    flagged = flagged.sort_by(
        [("peak_log10_evidence", "descending"), ("account", "ascending"), ("partner", "ascending")]
    )
    links = flagged.filter(flagged["singled_out"])
    names = pa.concat_arrays([links[role].combine_chunks() for role in ("account", "partner")]).dictionary_encode()
    accounts, partners = names.indices.to_numpy().reshape(2, -1)
    members = len(names.dictionary)
    # The components count from the lowest number, and the accounts were numbered in the order of their pairs.
    _, teams = csgraph.connected_components(coo_array((np.ones(len(links)), (accounts, partners)), (members, members)))
    of_pairs = np.zeros(len(flagged), np.int64)
    of_pairs[flagged["singled_out"].to_numpy()] = teams[accounts] + 1
    flagged = flagged.drop_columns("team").append_column("team", [of_pairs])
    return flagged, dict(zip(names.dictionary.to_pylist(), (teams + 1).tolist(), strict=True))
