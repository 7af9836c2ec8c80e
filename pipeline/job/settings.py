"""Typed, checked values from one table of a job file."""

import math
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from pipeline.errors import InputError
from pipeline.poker.rules.catalog import GAMES, game_named
from pipeline.support.messages import counted, quoted, redact, shortened, suggestion

MAX_INT64 = 2**63 - 1
_REQUIRED: Any = object()
_PLAYER_RANGE = re.compile(r"\s*(\d{1,6})\s*(?:(?:[-–—−]|\.\.|to)\s*(\d{1,6})\s*)?")


class Settings:
    """`heading` is the table's name as the user wrote it, such as "[edge]", or "" for the top of the file."""

    def __init__(self, heading: str, values: Any, keys: Iterable[str]) -> None:
        self.heading = heading
        if not isinstance(values, Mapping):
            raise InputError(f"{heading} must be a table: write {heading} on a line, and its keys below it.")
        self.values = {key: _as_in_a_file(value) for key, value in values.items()}
        keys = list(keys)
        for key in values:
            if key in ("seed", "output") and key not in keys:
                raise InputError(f"'{key}' stands under {heading}. Move it to the top, above every [table].")
            if key not in keys:
                place = f"in {heading}" if heading else "at the top of the job"
                raise InputError(f"unknown key {quoted(key)} {place}. {suggestion(str(key), keys)}")

    def refuse(self, key: str, reason: str) -> InputError:
        value = self.values.get(key)
        try:
            shown = str(value).lower() if isinstance(value, bool) else redact(repr(value)[:2000])
        except (RecursionError, ValueError):  # too deeply nested, or a number of thousands of digits
            shown = "..."
        setting = key if value is None else f"{key} = {shortened(shown)}"
        return InputError(f"{self.heading} {setting}: {reason}".lstrip())

    def get(self, key: str, default: Any = _REQUIRED, example: str = "") -> Any:
        if key not in self.values and default is _REQUIRED:
            raise InputError(f"{self.heading} has no '{key}'. Add a line such as: {key} = {example}")
        return self.values.get(key, default)

    def count(self, key: str, default: int = _REQUIRED, least: int = 1, most: int = MAX_INT64) -> int:
        value = self.get(key, default, example="1_000")
        if not _is_whole(value):
            raise self.refuse(key, "must be a whole number without quotes, such as 1_000_000 or 1e6.")
        if value < least:
            raise self.refuse(key, f"must be at least {least:,}.")
        if value > most:
            raise self.refuse(key, f"is too large and would overflow what can be counted. Use at most {most:,}.")
        return int(value)

    def share(self, key: str, default: float) -> float:
        """A fraction from 0 up to, but not including, 1."""
        value = self._number(key, default, "a fraction without quotes or a percent sign, such as 0.05 for 5%")
        if value < 0:
            raise self.refuse(key, "cannot be negative.")
        if value >= 1:
            mend = f" For {value:g}%, write {value / 100:g}." if value < 100 else ""
            raise self.refuse(key, f"must be a fraction under 1, not a percentage.{mend}")
        return value

    def chance(self, key: str, default: float) -> float:
        value = self.share(key, default)
        if value == 0:
            raise self.refuse(key, f"must be above 0, such as {default}.")
        return value

    def portions(self, key: str, default: Sequence[float]) -> tuple[float, ...]:
        """Fractions above 0 and up to 1, largest first."""
        values = self._listed(key, self.get(key, default))
        if len(values) > 20 or not all(_is_number(value) and 0 < value <= 1 for value in values):
            raise self.refuse(key, "must be up to 20 fractions above 0 and up to 1, such as [1.0, 0.5].")
        return tuple(sorted({float(f"{value:.6g}") for value in values}, reverse=True))

    def money(self, key: str, default: float, least: float = 0, most: float = math.inf) -> float:
        value = self._number(key, default, "a number of big blinds without quotes")
        if value <= 0 < least:
            raise self.refuse(key, "must be more than 0 big blinds.")
        if value < least:
            raise self.refuse(key, f"must be at least {least:g} big blinds.")
        if value > most:
            raise self.refuse(key, f"must be at most {most:g} big blinds.")
        return value

    def _number(self, key: str, default: float, expected: str) -> float:
        value = self.get(key, default)
        if value == "inf":  # as a manifest spells it
            return math.inf
        if not _is_number(value):
            raise self.refuse(key, f"must be {expected}.")
        return float(max(min(value, 1e308), -1e308)) if isinstance(value, int) else float(value)

    def switch(self, key: str, default: bool) -> bool:
        value = self.get(key, default)
        if not isinstance(value, bool):
            raise self.refuse(key, "must be true or false, without quotes.")
        return value

    def choice(self, key: str, known: Sequence[str]) -> str:
        """One of the known names; by default the first."""
        chosen = self.choices(key, known, known[:1])
        if len(chosen) > 1:
            raise self.refuse(key, f"must be just one of: {', '.join(known)}.")
        return chosen[0]

    def text(self, key: str, default: str = _REQUIRED) -> str:
        value = self.get(key, default, example='"text"')
        if not isinstance(value, str) or not value.strip():
            raise self.refuse(key, "must be some text in quotes.")
        return value

    def choices(self, key: str, known: Collection[str], default: Sequence[str]) -> tuple[str, ...]:
        """One or more of the known names, in their order."""
        names = {_letters(name): name for name in known}
        words = self._words(key, default)
        for word in words:
            if _letters(word) not in names:
                raise self.refuse(key, f"{quoted(word)} is unknown. {suggestion(word, known)}")
        return tuple(name for spelling, name in names.items() if spelling in map(_letters, words))

    def games(self) -> tuple[str, ...]:
        words = self._words("games", ["holdem"])
        try:
            chosen = {game_named(word).name for word in words}
        except InputError as error:
            raise self.refuse("games", str(error)) from None
        return tuple(name for name in GAMES if name in chosen)

    def game(self) -> str | None:
        """The key `game`: the one for those rows of a user's table that name none."""
        return None if self.get("game", None) is None else game_named(self.values["game"]).name

    def _words(self, key: str, default: Sequence[str]) -> list[str]:
        texts = self._listed(key, self.get(key, list(default)))
        if not all(isinstance(text, str) for text in texts):
            raise self.refuse(key, f'must hold names in quotes, such as "{default[0]}".')
        return [word for text in texts for word in text.split(",")]

    def players(self, games: Iterable[str], least: int = 2) -> tuple[int, ...]:
        game = min((GAMES[name] for name in games), key=lambda game: game.max_players)
        most = game.max_players
        return self.players_up_to(
            most, f"one deck holds at most {most} players of {game.title}. Use {least} to {most}.", least
        )

    def all_in_players(self, fewest_players: int) -> int:
        key = "all_in_players"
        count = self.get(key, 2)
        if count not in (2, 3):
            raise self.refuse(key, "must be 2 or 3, without quotes.")
        if count > fewest_players:
            raise self.refuse(key, f"does not fit a table of {fewest_players} players. Leave that table size out.")
        return int(count)

    def players_up_to(self, most: int, if_too_many: str, least: int = 2) -> tuple[int, ...]:
        counts: set[int] = set()
        example = f'"{least}-{min(most, 10)}"' if most > least else str(least)
        for item in self._listed("players", self.get("players", example=example)):
            for low, high in self._player_ranges(item):
                if low < least:
                    raise self.refuse("players", f"needs at least {counted(least, 'player')} at a table.")
                if high > most:
                    raise self.refuse("players", if_too_many)
                counts.update(range(low, high + 1))
        return tuple(sorted(counts))

    def _player_ranges(self, item: Any) -> Iterable[tuple[int, int]]:
        if _is_whole(item):
            yield int(item), int(item)
            return
        for part in item.split(",") if isinstance(item, str) else [""]:
            found = _PLAYER_RANGE.fullmatch(part)
            if not found:
                raise self.refuse("players", 'must be a number, a list or a range: 6, [2, 6, 9] or "2-10".')
            low, high = int(found[1]), int(found[2] or found[1])
            if low > high:
                raise self.refuse("players", f'the range runs backwards. Write "{high}-{low}".')
            yield low, high

    def _listed(self, key: str, value: Any) -> Sequence[Any]:
        items = value if isinstance(value, list | tuple | range) else [value]
        if not items:
            raise self.refuse(key, "is empty. List at least one.")
        return items


def table_sizes(players: Any) -> tuple[int, ...]:
    return Settings("", {"players": players}, ["players"]).players(["holdem"], least=1)


def _as_in_a_file(value: Any) -> Any:
    """A job that is given as a mapping may hold paths, and NumPy's or pandas' values."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _letters(word: str) -> str:
    return re.sub(r"[\W_]", "", word.lower())


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and value == value


def _is_whole(value: Any) -> bool:
    return _is_number(value) and abs(value) != math.inf and value % 1 == 0
