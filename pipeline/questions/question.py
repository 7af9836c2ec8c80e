"""What was asked, read from text and checked."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from math import comb
from typing import Any, NamedTuple

from pipeline.errors import InputError
from pipeline.poker.ranges.range import Range, hole_cards_in
from pipeline.poker.ranges.tokens import LONGEST_TEXT, refuse_if_long
from pipeline.poker.rules.all_in import ONE_WORD, check_hand_size, check_table, usual_game
from pipeline.poker.rules.cards import CARDS, are_cards, card_text, parse_cards, plain_letters
from pipeline.poker.rules.catalog import USUAL_GAMES, game_named
from pipeline.poker.rules.game import BOARD, Game
from pipeline.support.messages import counted, quoted
from pipeline.support.text_files import decode, read_bytes, typed_path

MOST_CHIPS = 10**15

_MOST_COMBOS_KEPT = 1_500_000  # of a range that is remembered, at 16 bytes each
_USE_EQUITIES = "`equity` prices one spot. For a table of spots, use `pipeline.equities(frame)` or `dealsim price`."
_AS_COMBOS = "For a range of two-card combos, add --game holdem."
_ONE_CARD_WORD = re.compile(r"(10|[^\W_])[cdhs]\w*", re.IGNORECASE)


class Question(NamedTuple):
    game: Game
    ranges: list[Range]  # by seat; a known hand is a range of one combo
    hands: list[list[int] | None]  # by seat, if it is known
    folded: list[Range]  # those that are known are among the dead cards instead
    board: list[int]
    dead: list[int]
    exposed: list[int]
    stacks: list[Decimal] | None

    @property
    def seen(self) -> list[int]:
        return self.board + self.dead + self.exposed

    @property
    def is_known(self) -> bool:
        return all(self.hands) and not self.folded

    @property
    def boards(self) -> int:
        """That can come after one deal of the hands."""
        held = (len(self.ranges) + len(self.folded)) * self.game.hole_cards
        return comb(self.game.deck_size - held - len(self.seen), BOARD - len(self.board))


def read_question(
    players: Any, board: Any, dead: Any, exposed: Any, game_name: Any, stacks: Any, folded: Any = ()
) -> Question:
    texts, folded = _player_texts(players), folded.split("|") if isinstance(folded, str) else _player_texts(folded)
    folded = [text for text in folded if text.strip()]
    if len(texts) < 2:
        raise InputError(
            f"an all-in needs two or more hands, and only has {quoted(texts[0]) if texts else 'none'}. Add one."
        )
    is_guessed, seats = _is_missing(game_name), len(texts)
    game = game_of_hands(texts + folded) if is_guessed else game_named(game_name)
    board, dead, exposed = _cards(board, "board"), _cards(dead, "dead"), _cards(exposed, "exposed")
    ranges, hands = read_hands(game, texts + folded, board, dead, exposed, is_guessed)
    dead += [card for hand in hands[seats:] for card in hand or ()]
    unknown = [each for each, hand in zip(ranges[seats:], hands[seats:], strict=True) if not hand]
    chips = None if stacks is None else _stacks(stacks, seats)
    return Question(game, ranges[:seats], hands[:seats], unknown, board, dead, exposed, chips)


def read_hands(
    game: Game, texts: Sequence[str], board: list[int], dead: list[int], exposed: list[int], is_guessed: bool = False
) -> tuple[list[Range], list[list[int] | None]]:
    """Each seat's range, and its cards if they are known, once it is sure that one deck can deal them."""
    for text in texts:
        refuse_if_long(text)
    hands = [_known_hand(game, text) for text in texts]
    known = {f"hand {seat} ({card_text(hand)})": hand for seat, hand in enumerate(hands, 1) if hand}
    try:
        check_table(game, known, len(hands) - len(known), board, dead, exposed)
    except InputError as error:
        raise _with_hint(error, texts, is_guessed) from None
    read: dict[str, Range] = {}
    for hand, text in zip(hands, texts, strict=True):
        if text not in read:
            read[text] = each = Range.of_hand(game, hand) if hand else _range(game, text)
            if each.listed and len(each.listed[0]) > _MOST_COMBOS_KEPT:
                _range.cache_clear()
    return [read[text] for text in texts], hands


def with_files_read(arguments: Sequence[str] | None) -> list[str]:
    """On a command line, `@PATH` stands for the text of that file. No range starts with an @."""
    return [_file_text(text[1:]) if text.startswith("@") else text for text in arguments or ()]


def _file_text(name: str) -> str:
    path = typed_path(name)
    data = read_bytes(path, "range file", 2 * LONGEST_TEXT, "Shorten it, or check the path.")  # UTF-16 takes two bytes
    try:
        text = decode(data).strip()
    except InputError as error:
        raise InputError(f"cannot read the range file {path}: {error}") from None
    if not text:
        raise InputError(f"the range file {path} is empty. Write a range in it.")
    return text


def _player_texts(players: Any) -> list[str]:
    """In one text, players stand between bars, or else between spaces that follow no comma or colon."""
    if isinstance(players, str):
        words = re.findall(r"[^\s,|]+", players)
        if "|" not in players and all(map(_as_cards, words)):
            return words
        between = r"\|" if "|" in players else r"(?<![,:\s])\s+(?![,\s])"
        return [text for text in re.split(between, players) if text.strip()]
    if not isinstance(players, Iterable) or hasattr(players, "columns"):
        raise InputError(f"the hands are a {type(players).__name__}, not a list of texts. {_USE_EQUITIES}")
    return [_one_text(player, "a hand") for player in players]


def _is_missing(value: Any) -> bool:
    """As an empty cell of a DataFrame may be, told without loading pandas."""
    return not value if isinstance(value, str) else str(value) in ("None", "nan", "<NA>")


def _one_text(value: Any, name: str) -> str:
    """From text, or from a list of cards or of a range's parts."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return "" if _is_missing(value) else str(value)
    pieces = list(map(str, value))
    if hasattr(value, "dtype") and (
        len(pieces) > CARDS or (name != "dead" and any(len(piece) > 3 for piece in pieces))
    ):
        raise InputError(f"{name} is a whole column, with {counted(len(pieces), 'row')}. {_USE_EQUITIES}")
    if name == "a hand" and len(pieces) > max(USUAL_GAMES) and all(map(_as_cards, pieces)):
        raise InputError(f"a hand is a list of {len(pieces):,} items. {_USE_EQUITIES} Write a range as one text.")
    return " ".join(pieces)


def _cards(value: Any, name: str) -> list[int]:
    if isinstance(value, str):
        return parse_cards(value) if value else []
    text = _one_text(value, name)
    if (cards := _as_cards(text)) or not isinstance(value, list | tuple):
        return cards or parse_cards(text)
    return [card for piece in value for card in parse_cards(str(piece))]  # each may have its own order of rank and suit


def _as_cards(text: str) -> list[int]:
    return parse_cards(text) if are_cards(text) else []


def _may_be_hand(text: str) -> bool:
    """A dash may stand between cards, but one at the end makes a span: 9s8s7h6h-."""
    return are_cards(text) and not text.rstrip().endswith("-")


def _listed_size(text: str, between: str = r"[\s,;]+") -> int:
    """The cards in each of its words, if there are several and all have as many; or else 0."""
    words = [word for word in re.split(between, text) if word.strip("{}[]")]
    size = len(_as_cards(words[0])) if len(words) > 1 else 0
    return size if size and all(len(_as_cards(word)) == size for word in set(words)) else 0


def game_of_hands(texts: Sequence[str]) -> Game:
    """As many exact cards as a hand may have are one hand, however they are separated, so `AsKs,AhKh` is Omaha."""
    for text in texts:
        refuse_if_long(text)
    hands, sizes = {}, []
    for text in texts:
        size = _listed_size(text) if (may_be_hand := _may_be_hand(text)) else 0
        cards = parse_cards(text) if may_be_hand and not (size > 2 and size in USUAL_GAMES) else []
        if cards and (len(cards) in USUAL_GAMES or size != 2):
            hands[text] = cards
        else:
            sizes.append(size or hole_cards_in(text))
    if not hands:
        return USUAL_GAMES.get(max(sizes, default=2), USUAL_GAMES[max(USUAL_GAMES)])
    try:
        game = usual_game(list(hands.values()))
    except InputError as error:
        raise _with_hint(error, texts, True) from None
    listed = [text for text in hands if _listed_size(text) == 2]
    if listed and any(text not in hands for text in texts) and max(sizes, default=2) == 2:
        raise InputError(
            f"{quoted(listed[0])} may be one hand of {game.name} or a range. "
            f"For the hand, add --game {game.name}. {_AS_COMBOS}"
        )
    return game


def _with_hint(error: InputError, texts: Sequence[str], guessed_game: bool) -> InputError:
    may_be_combos = guessed_game and any(_listed_size(text) == 2 for text in texts)
    return InputError(f"{error} {_AS_COMBOS}") if may_be_combos else error


def _known_hand(game: Game, text: str) -> list[int] | None:
    """Too few exact cards are more likely a slip than a range, so they are one only with stars for the rest."""
    if not _may_be_hand(text) or _listed_size(text, r"[\s,;-]+") == game.hole_cards or not (cards := parse_cards(text)):
        return None
    stars = card_text(cards[: game.hole_cards]) + "*" * (game.hole_cards - len(cards))
    is_start = 1 < len(cards) < game.hole_cards
    check_hand_size(game, cards, f"For any hand that holds them, write {stars}." if is_start else ONE_WORD)
    return cards


@lru_cache(maxsize=8)  # seats, cells and spots repeat their ranges
def _range(game: Game, text: str) -> Range:
    try:
        return Range.from_text(game, text)
    except InputError:
        if game.hole_cards == 2 and _ONE_CARD_WORD.fullmatch(plain_letters(text)) and not _as_cards(text):
            parse_cards(text)  # it began as a hand, so the card that is wrong is the better thing to name
        raise


def _stacks(stacks: Any, players: int) -> list[Decimal]:
    if isinstance(stacks, str):
        stacks = re.findall(r"[^\s,;|]+", stacks)
    amounts = []
    for word in stacks if isinstance(stacks, Iterable) else [stacks]:
        with suppress(InvalidOperation):
            if 0 < (amount := Decimal(str(word))) <= MOST_CHIPS and float(amount) > 0:
                amounts.append(amount)
                continue
        raise InputError(
            f"the stack {quoted(word)} is not a number above 0 and up to 1e15. Write stacks as 10,25.5,40."
        )
    if len(amounts) != players:
        raise InputError(
            f"there are {players} players and {counted(len(amounts), 'stack')}. Give one for each player, "
            "with a decimal point and no digit groups: 10,25.5,4000."
        )
    return amounts
