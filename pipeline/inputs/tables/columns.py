"""Columns of cards and games become arrays. Tidy cells are read all at once, and only the others one by one."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.errors import InputError
from pipeline.inputs.facts import Facts
from pipeline.inputs.tables.rows import cell_text
from pipeline.poker.rules.card_sets import CARD_BITS
from pipeline.poker.rules.cards import CARD_NAMES, card_text, parse_cards
from pipeline.poker.rules.catalog import GAME_LIST, GAMES, HOLDEM, USUAL_GAMES, game_named
from pipeline.poker.rules.game import BOARD, BOARD_SIZES, Game
from pipeline.support.messages import counted, tell

CARD = "[2-9TJQKA][cdhs]"

_CARD_BY_LETTERS = np.zeros(1 << 16, np.uint8)
_CARD_BY_LETTERS[np.frombuffer("".join(CARD_NAMES).encode(), np.uint16)] = range(len(CARD_NAMES))
_ANY_CARD = re.compile("[0-9TJQKA][cdhs♣♦♥♠]", re.IGNORECASE)
_UNNAMED, _UNKNOWN = -1, -2  # in place of a game's number

Marks = NDArray[np.bool]


class Cards(NamedTuple):
    """A column of cards."""

    texts: pa.Array  # with nothing between them
    lists: pa.ListArray
    counts: NDArray[np.int64]
    sets: NDArray[np.int64]

    @classmethod
    def of(cls, tidy_texts: pa.Array) -> "Cards":
        texts = pc.replace_substring(pc.replace_substring(tidy_texts, " ", ""), "|", "")
        _, starts, letters = texts.buffers()
        starts = np.frombuffer(starts, np.int32, len(texts) + 1) // 2
        cards = _CARD_BY_LETTERS[np.frombuffer(letters or b"", np.uint16, starts[-1])]
        counts = np.diff(starts).astype(np.int64)
        sets = np.bitwise_or.reduceat(np.append(CARD_BITS[cards], 0), starts[:-1]) * (counts > 0)
        return cls(texts, pa.ListArray.from_arrays(starts, cards), counts, sets)

    def of_rows(self, rows: NDArray[np.intp]) -> NDArray[np.uint8]:
        """[row, card], for rows with equally many."""
        return self.lists.take(rows).flatten().to_numpy().reshape(len(rows), -1)


class Games:
    """The game of each row: the one that it names, or else the option's, or else the usual one for its hands."""

    def __init__(self, option: str | None, facts: Facts) -> None:
        self.option, self._facts = GAMES[option] if option else None, facts

    def read(self, names: pa.Array, hand_sizes: NDArray[np.int64]) -> tuple[NDArray[np.int8], Marks, Marks]:
        """The games' numbers, the rows whose game is only a guess, and those that fit no game."""
        coded = names.dictionary_encode()
        numbers = np.array(list(map(_game_number, coded.dictionary.to_pylist())), np.int8)[coded.indices.to_numpy()]
        is_unnamed = numbers == _UNNAMED
        if self.option:
            self._facts.note("other game", count=((numbers >= 0) & (numbers != GAME_LIST.index(self.option))).sum())
        for size, usual in USUAL_GAMES.items():
            numbers[is_unnamed & (hand_sizes == size)] = GAME_LIST.index(self.option or usual)
        is_bad = (numbers < 0) | (hand_sizes != np.array([game.hole_cards for game in GAME_LIST])[numbers])
        return numbers.clip(0), is_unnamed & (self.option is None), is_bad

    def of_row(self, name: str) -> Game | None:
        return game_named(name) if cell_text(name) else self.option


def warn_if_overridden(facts: Facts, option: str | None) -> None:
    if rows := facts.count("other game"):
        tell(f"Warning: --game {option} is not used for {counted(rows, 'row')} whose column `game` names another.")


def rough_spot(hands: str, cells: Mapping[str, str]) -> tuple[Game, int, int]:
    """A row's game, board cards and players, well enough to estimate its work. Nothing is checked."""
    held = [len(_ANY_CARD.findall(hand)) for hand in re.split("[|]" if "|" in hands else " ", hands[:200])]
    game = USUAL_GAMES.get(held[0], HOLDEM)
    if (number := _game_number(cells.get("game", "")[:50])) >= 0:
        game = GAME_LIST[number]
    board_cards = len(_ANY_CARD.findall(cells.get("board", "")[:50]))
    return game, board_cards if board_cards in BOARD_SIZES else 0, max(sum(held) // game.hole_cards, 2)


def read_cards(texts: pa.Array) -> tuple[Cards, Marks]:
    """The cards, and the cells that cannot be read."""
    tidy, is_bad = tidied(texts, f"^({CARD} ?)*$", lambda text: card_text(parse_cards(cell_text(text))))
    return Cards.of(tidy), is_bad


def cannot_be_dealt(games: NDArray[np.int8], board: Cards, others: Sequence[Cards]) -> Marks:
    """These are the checks of `AllIn`, which then words the cause."""
    deck = np.array([game.deck for game in GAME_LIST])[games]
    used = np.bitwise_or.reduce([cards.sets for cards in (board, *others)])
    is_bad = ~np.isin(board.counts, BOARD_SIZES) | (used & ~deck != 0)
    is_bad |= np.bitwise_count(used) != sum(cards.counts for cards in (board, *others))
    return is_bad | (np.bitwise_count(deck & ~used) < BOARD - board.counts)


def tidied(texts: pa.Array, tidy: str, make_tidy: Callable[[str], str]) -> tuple[pa.Array, Marks]:
    """Cells that do not match the pattern `tidy` are mended. Also, those that cannot be, which become empty."""
    is_untidy, is_bad = ~matches(texts, tidy), np.zeros(len(texts), bool)
    if not is_untidy.any():
        return texts, is_bad
    coded, mended = texts.filter(is_untidy).dictionary_encode(), list[str | None]()
    for text in coded.dictionary.to_pylist():
        try:
            mended.append(make_tidy(text))
        except InputError:
            mended.append(None)
    cells = pa.array(mended, pa.string()).take(coded.indices)
    is_bad[is_untidy] = cells.is_null().to_numpy(zero_copy_only=False)
    return pc.replace_with_mask(texts, is_untidy, cells.fill_null("")), is_bad


def matches(texts: pa.Array, pattern: str) -> Marks:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


@lru_cache(1000)
def _game_number(name: str) -> int:
    try:
        return GAME_LIST.index(game_named(name)) if cell_text(name) else _UNNAMED
    except InputError:
        return _UNKNOWN
