"""Each test looks at the simulated accounts after every offer."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pipeline.cashout import rank_test
from pipeline.cashout.evidence import Ledger
from pipeline.studies.detection.policies import Decisions, Floats, Offers


class Looks(NamedTuple):
    test: str
    alarms: Decisions  # [account, offer]
    bets: Floats  # [offer of any account, kind of bet]
    names_partner: NDArray[np.bool] | None = None  # [account]: its pair with the first who folds is flagged


def look(offers: Offers, cashed_out: Decisions, alpha: float) -> Iterator[Looks]:
    bar, ranks = -math.log10(alpha), rank_test.rank_among_redraws(offers.equities, cashed_out)
    for test, allowance in (("rank", rank_test.FOLD_ALLOWANCE), ("uncorrected", 0.0)):
        bets = rank_test.log_bets(*ranks, allowance)
        yield Looks(
            test, rank_test.log10_evidence(bets.cumsum(axis=1)) >= bar, np.exp(bets).reshape(cashed_out.size, -1)
        )

    overpriced = offers.is_overpriced()
    counts = (cashed_out & overpriced, cashed_out, overpriced, np.ones_like(cashed_out))
    p_values = rank_test.fisher_p_value(*(events.cumsum(axis=1) for events in counts))
    yield Looks("2x2", p_values <= alpha, np.ones((cashed_out.size, 1)))

    # The same players fold at all of an account's offers.
    accounts, places = np.indices(cashed_out.shape).reshape(2, -1)
    bets, pair_bets = (each[accounts, places, cashed_out.ravel() * 1] for each in (offers.bets, offers.pair_bets))
    partners = np.tile(np.arange(pair_bets.shape[1]), (len(bets), 1))
    evidence, of_pairs = Ledger(partners.shape[1]).follow(offers.pots.ravel(), bets, places == 0, (partners, pair_bets))
    alarms, named = (each.reshape(cashed_out.shape) >= bar for each in (evidence, of_pairs[:, 0]))
    yield Looks("audit", alarms, np.hstack([bets, pair_bets[:, 0]]), named.sum(axis=1) > 0)
