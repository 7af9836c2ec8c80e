from itertools import combinations

import numpy as np
import poker_equity
import pytest

from pipeline.cashout.edges import NO_SEAT, largest_edges
from pipeline.poker.rules.cards import card_text, parse_cards
from pipeline.poker.rules.catalog import GAMES
from pipeline.poker.sampling.dealing import deal_tables
from tests.helpers import PEER_GAMES


def brute_force(name, hands, board, size):
    """By group of seats: each one's public and real equity, from `poker-equity`."""
    texts, found = list(map(card_text, hands)), {}
    for seats in combinations(range(len(hands)), size):
        folded = "".join(text for seat, text in enumerate(texts) if seat not in seats)
        answers = (
            poker_equity.exact_from_text(PEER_GAMES[name], [texts[seat] for seat in seats], card_text(board), dead=dead)
            for dead in ("", folded)
        )
        found[seats] = list(zip(*([player["equity"] for player in one["players"]] for one in answers), strict=True))
    return found


def seats_in(bits):
    return tuple(seat for seat in range(23) if bits >> seat & 1)


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize(
    ("name", "players", "out", "deals"),
    [("holdem", 6, 3, 12), ("holdem", 5, 4, 40), ("short_deck", 4, 0, 1), ("omaha_hilo", 5, 3, 4)],
)
def test_edges_equal_a_brute_force_with_poker_equity(name, players, out, deals, size):
    hands, boards = deal_tables(np.random.SeedSequence(out), GAMES[name], players, deals)
    found = {least: largest_edges(GAMES[name], hands, boards[:, :out], size, least) for least in (0, 0.3, 0.6, 0.9)}
    for deal in range(deals):
        groups = brute_force(name, hands[deal].tolist(), boards[deal, :out].tolist(), size)
        for least, edges in found.items():
            gaps = {
                seats: {
                    seat: public - real
                    for seat, (public, real) in zip(seats, equities, strict=True)
                    if public >= least - 1e-12 and public > real + 1e-12
                }
                for seats, equities in groups.items()
            }
            best = max(gaps, key=lambda seats: round(sum(gaps[seats].values()), 11))
            assert edges.edge[deal] == pytest.approx(sum(gaps[best].values()), abs=1e-12)
            if gaps[best]:
                insured = edges.insured_seat[deal]
                assert seats_in(edges.all_in_seats[deal]) == best
                assert seats_in(edges.cash_out_seats[deal]) == tuple(gaps[best])
                assert gaps[best][insured] == pytest.approx(max(gaps[best].values()))
                assert edges.other_seat[deal] in set(best) - set(gaps[best])
                equities = edges.public_equity[deal], edges.real_equity[deal]
                assert equities == pytest.approx(groups[best][best.index(insured)])


def test_where_no_seat_is_offered_a_cash_out_nobody_plays():
    hands = np.reshape(parse_cards("AsKs AhKh AdKd"), (1, 3, 2))
    found = [column[0] for column in largest_edges(GAMES["holdem"], hands, np.zeros((1, 0)), min_equity=0.6)]
    assert found == [NO_SEAT, NO_SEAT, 0, 0, 0, 0, 0]


def test_the_published_deal():
    hands = np.reshape(parse_cards("JsQc Ac9d Ks9c Ts7d 3hQs Kd4c"), (1, 6, 2))
    found = [column[0] for column in largest_edges(GAMES["holdem"], hands, np.zeros((1, 0)))]
    assert found == pytest.approx([2, 3, 0.626119, 0.543558, 0.082561, 0b1100, 0b100], abs=5e-7)
