"""The games that dealsim plays, and the names that people call them by."""

import difflib
import re
import unicodedata
from dataclasses import replace

from pipeline.errors import InputError
from pipeline.poker.rules.card_sets import ALL_CARDS, card_set
from pipeline.poker.rules.cards import CARD_NAMES, CARDS
from pipeline.poker.rules.game import Game
from pipeline.poker.rules.ranking import EIGHT_OR_BETTER, SHORT, SHORT_TRIPS, STANDARD
from pipeline.support.messages import quoted

_SIX_UP = card_set(range(CARD_NAMES.index("6c"), CARDS))
_SHORT_DECK_NAMES = ("short deck", "short deck holdem", "6+", "6+ holdem", "six plus", "six plus holdem", "holdem 6+")


def _omaha_names(cards: int, word: str) -> tuple[str, ...]:
    counted = [f"{count} card {name}" for count in (cards, word) for name in ("omaha", "PLO")]
    return (f"omaha {cards}", f"omaha {word}", f"omaha {cards} card", f"PLO{cards}", f"{cards}PLO", *counted)


def _with_endings(names: tuple[str, ...], *endings: str) -> tuple[str, ...]:
    return tuple(f"{name} {ending}" for name in names for ending in endings)


def _omaha(name: str, title: str, cards: int, names: tuple[str, ...]) -> Game:
    return Game(name, title, ALL_CARDS, cards, 2, STANDARD, aliases=_with_endings(names, "", "hi", "high"))


def _hi_lo(game: Game, names: tuple[str, ...], *nicknames: str) -> Game:
    endings = "8", "8b", "8 or better", "eight or better", "hi lo", "hi low", "high low", "HL", "hi lo 8 or better"
    aliases = *_with_endings(names, *endings), *nicknames
    return replace(game, name=f"{game.name}_hilo", title=f"{game.title} hi-lo", low=EIGHT_OR_BETTER, aliases=aliases)


_FOUR_CARDS, _FIVE_CARDS = ("omaha", "PLO", "NLO", "FLO", *_omaha_names(4, "four")), _omaha_names(5, "five")

HOLDEM = Game("holdem", "Hold'em", ALL_CARDS, 2, 0, STANDARD, aliases=("texas holdem", "NLHE", "NLH", "LHE", "FLHE"))
OMAHA = _omaha("omaha", "Omaha", 4, _FOUR_CARDS)
OMAHA5 = _omaha("omaha5", "Five-card Omaha", 5, _FIVE_CARDS)
OMAHA6 = _omaha("omaha6", "Six-card Omaha", 6, _omaha_names(6, "six"))
OMAHA_HILO = _hi_lo(OMAHA, _FOUR_CARDS, "O8")
OMAHA5_HILO = _hi_lo(OMAHA5, _FIVE_CARDS, "Big O")
SHORT_DECK = Game("short_deck", "Short deck", _SIX_UP, 2, 0, SHORT, aliases=_SHORT_DECK_NAMES)
SHORT_DECK_TRIPS = Game(
    "short_deck_trips",
    "Short deck with trips over straights",
    _SIX_UP,
    2,
    0,
    SHORT_TRIPS,
    aliases=_with_endings(_SHORT_DECK_NAMES, "trips"),
)

GAMES = {
    game.name: game for game in (HOLDEM, OMAHA, OMAHA5, OMAHA6, OMAHA_HILO, OMAHA5_HILO, SHORT_DECK, SHORT_DECK_TRIPS)
}
GAME_LIST = list(GAMES.values())  # a game's number is its place here
# What hands of each size are taken for when no game is named: the first that fits.
USUAL_GAMES = {game.hole_cards: game for game in reversed(GAMES.values())}

_BETTING = re.compile(r"(?:no|pot|fixed)?limit|^(?:nl|pl|fl)(?=holdem|omaha|short|texas|\d)|(?:nl|pl|fl)$")


def _spelling(text: str) -> str:
    """Without case, punctuation or the betting structure, which does not matter once all are all-in."""
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).lower().replace("+", "plus"))
    return _BETTING.sub("", letters)


_BY_SPELLING = {_spelling(name): game for game in GAMES.values() for name in (game.name, game.title, *game.aliases)}


def game_named(text: str) -> Game:
    if game := _BY_SPELLING.get(_spelling(str(text))):
        return game
    meant = [name for name in GAMES if _is_slip(_spelling(str(text)), _spelling(name))]
    hint = f"Did you mean '{meant[0]}'? " if len(meant) == 1 else ""
    raise InputError(f"the game {quoted(text)} is unknown. {hint}Choose from: {', '.join(GAMES)}.")


def _is_slip(typed: str, name: str) -> bool:
    """A letter or two astray. Other digits or a further word may be another game, which is never suggested."""
    return (
        re.findall(r"\d", typed) == re.findall(r"\d", name)
        and abs(len(typed) - len(name)) <= 1
        and difflib.SequenceMatcher(None, typed, name).ratio() >= 0.8
    )
