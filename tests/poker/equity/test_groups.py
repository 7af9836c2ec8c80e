import numpy as np
import poker_equity
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.poker.equity.groups import held_cards, main_pot_shares, seat_groups, side_pot_shares
from pipeline.poker.equity.spots import price_spots
from pipeline.poker.equity.term_memo import term_memo
from pipeline.poker.rules.cards import card_text, parse_cards
from pipeline.poker.rules.catalog import GAMES, HOLDEM, SHORT_DECK, SHORT_DECK_TRIPS
from pipeline.poker.sampling.dealing import deal_tables
from tests import naive
from tests.helpers import PEER_GAMES
from tests.poker.decks import cut, decks, every_game


def equities(game, hands, boards, size):
    """[public or real, place, deal, group]"""
    hands, boards = np.array(hands, np.uint8), np.array(boards, np.uint8)
    return np.array(main_pot_shares(game, hands, boards, size, held_cards(hands).sum(axis=1)).equities())


def as_single_spots(game, hands, boards, seats, face_up=None):
    """In the same shape, for the groups seats[group, place]."""
    hands, boards = np.array(hands, np.uint8), np.array(boards, np.uint8)
    held = held_cards(hands)
    own, public = held[:, seats].sum(axis=2), held[:, seats if face_up is None else face_up].sum(axis=2)
    dead = np.stack([public - own, held.sum(axis=1, keepdims=True) - own], axis=-1).reshape(-1, 2)
    found = price_spots(game, np.concatenate(hands[:, seats]), boards.repeat(len(seats), axis=0), dead).equity
    return found.reshape(len(hands), len(seats), 2, -1).transpose(2, 3, 0, 1)


@every_game
@settings(max_examples=14)
@given(deck=decks(), players=st.integers(2, 23), size=st.sampled_from([2, 3]), out=st.sampled_from([0, 0, 3, 4]))
def test_groups_equal_single_spots(game, deck, players, size, out):
    hands, board, _ = cut(deck, game, min(max(players, size), game.max_players), out)
    seats = seat_groups(len(hands), size)
    some = slice(None, None, len(seats) // 20 + 1)
    expected = as_single_spots(game, [hands], [board], seats[some])
    np.testing.assert_allclose(equities(game, [hands], [board], size)[..., some], expected, rtol=0, atol=1e-14)


@pytest.mark.parametrize(
    ("name", "cards"),
    [
        ("holdem", "AsAh 2s2h 2d7h"),  # a whole suit is left, and one hand takes nearly all
        ("holdem", "AsKs AhKh AdKd"),
        ("holdem", "AsKs 3s2s 7s6s"),
        ("omaha_hilo", "AsAh2s3h KsKhKdQs QhQdJsJh"),
    ],
)
def test_the_fullest_decks_overflow_no_sum(name, cards):
    hands = np.reshape(parse_cards(cards), (1, 3, -1))
    expected = as_single_spots(GAMES[name], hands, [[]], seat_groups(3, 3))
    np.testing.assert_allclose(equities(GAMES[name], hands, [[]], 3), expected, rtol=0, atol=1e-14)


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("name", PEER_GAMES)
@settings(max_examples=2)
@given(deck=decks(), out=st.sampled_from([3, 4]))
def test_groups_equal_poker_equity_and_a_walk_at_a_full_table(name, size, deck, out):
    hands, board, _ = cut(deck, GAMES[name], GAMES[name].max_players, out)
    public, real = equities(GAMES[name], [hands], [board], size)[:, :, 0, 0]
    theirs = poker_equity.exact_from_text(PEER_GAMES[name], list(map(card_text, hands[:size])), card_text(board))
    assert public == pytest.approx([player["equity"] for player in theirs["players"]], abs=1e-14)
    walked = naive.walk_boards(GAMES[name], hands[:size], board, np.ravel(hands[size:]).tolist())
    assert real == pytest.approx([of_hand[2] for of_hand in walked], abs=1e-14)


@pytest.mark.parametrize(("name", "out"), [("holdem", 0), ("holdem", 3), ("omaha_hilo", 0), ("short_deck", 4)])
def test_a_side_pot_is_dealt_without_the_cards_of_the_hand_that_is_left_out(name, out):
    hands, boards = deal_tables(np.random.SeedSequence(2), GAMES[name], 5, 3)
    found = np.array(side_pot_shares(GAMES[name], hands, boards[:, :out], held_cards(hands).sum(axis=1)).equities())
    triples = seat_groups(5, 3)
    for left_out in range(3):
        expected = as_single_spots(GAMES[name], hands, boards[:, :out], np.delete(triples, left_out, 1), triples)
        np.testing.assert_allclose(np.delete(found[:, left_out], left_out, 1), expected, rtol=0, atol=1e-14)
        assert not found[:, left_out, left_out].any()


@pytest.mark.parametrize(("size", "deals"), [(2, 150), (3, 40)])
def test_remembered_public_equities_equal_fresh_ones(size, deals):
    term_memo.cache_clear()
    for game in (HOLDEM, SHORT_DECK, SHORT_DECK_TRIPS):
        hands, boards = deal_tables(np.random.SeedSequence(1), game, 9, deals)
        first = equities(game, hands, boards[:, :0], size)
        np.testing.assert_allclose(first, as_single_spots(game, hands, boards[:, :0], seat_groups(9, size)), atol=1e-14)
        np.testing.assert_array_equal(equities(game, hands, boards[:, :0], size), first)
