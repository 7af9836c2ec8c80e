"""What a report is made of. Sections describe themselves in these terms, and know nothing of HTML."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlencode

import pandas as pd

from pipeline.poker.rules.catalog import GAMES

Spec = dict[str, Any]
Settings = Mapping[str, Any]  # control's name: its value


@dataclass
class Control:
    """A drop-down, or with no options a text box. A spec reads it as a parameter, or as the string "$name"."""

    name: str
    label: str
    options: dict[Any, str]  # value: label
    value: Any = None
    caption: str = ""  # how captions name its setting, with {} for the option's label; by default "Label: {}"
    # A text box may take a range of hands. Its setting is then the names of those in it, with ", " between.
    hands: str = ""  # the key of their `hand_names` in the section's data
    most_hands: int = 0  # if not 0, the others are left out

    def __post_init__(self) -> None:
        if self.options and self.value not in self.options:
            self.value = next(iter(self.options))
        self.caption = self.caption or f"{self.label}: {{}}"

    def described(self, value: Any) -> str:
        """The value "" stands for no choice, as in "All", and goes unsaid."""
        return "" if value == "" else self.caption.replace("{}", self.options.get(value, value))


@dataclass
class Varying:
    """Text that follows some controls."""

    by: Sequence[str]
    texts: dict[tuple[Any, ...], str]  # by their values
    otherwise: str | None = None  # by default, a lead says that there are no results

    @classmethod
    def of(cls, rows: pd.DataFrame, by: Sequence[str], describe: Callable[[pd.DataFrame], str]) -> "Varying":
        """For controls that are named after columns."""
        return cls(by, {key: describe(part) for key, part in rows.groupby(list(by), sort=False, observed=True)})


Text = str | Varying


def text_at(text: Text, settings: Settings) -> str:
    if isinstance(text, str):
        return text
    return text.texts.get(tuple(settings[name] for name in text.by), text.otherwise or "")


@dataclass
class Chart:
    """A Vega-Lite spec. Users' text belongs in `rows`, never in the spec, where it could be read as code.

    The page lists the tooltips of its marks as a table, so each must name its mark and give all its figures.
    """

    name: str  # of its files
    title: str
    spec: Spec
    rows: pd.DataFrame
    note: Text = ""  # what its marks mean; a saved figure carries it
    height: int | None = 320  # of the plot, without its axes and legend; None makes it square
    panel_width: int = 0  # for a faceted chart: the least width of one panel
    figure_per: Sequence[str] = ()  # controls that pick the rows by columns of their names; each gets its own file
    picks_own_rows: bool = False  # if so, the spec is given them all
    sample: Text = ""  # for its caption, in place of the section's


@dataclass
class Panels:
    """One macro of macros.html.j2, filled in for each setting of some controls. Only one is visible."""

    title: str
    macro: str
    by: Sequence[str]
    contents: dict[tuple[Any, ...], Any]
    note: Text = ""
    sample: Text = ""
    follows_all: bool = False  # if so, the page's script fills it in from every control


class Link(NamedTuple):
    text: str
    anchor: str  # from `anchor`


@dataclass
class Table:
    headers: Sequence[str]
    rows: Sequence[Sequence[str | Link]]
    labels: int = 1  # the first columns hold words, which may wrap; the rest hold figures
    ends_in_words: bool = False  # the last column holds words too

    def titled(self, title: str, note: Text = "", sample: Text = "") -> Panels:
        """As an item that follows no control."""
        return Panels(title, "table", [], {(): self}, note, sample)


@dataclass
class Listing:
    """A table of any length, shown a page at a time, with a box that searches it."""

    name: str
    title: str
    rows: pd.DataFrame  # of text, with the heads as the names of its columns
    searched: Sequence[str]  # columns; rows that match whole come first
    links: dict[str, list[str]] = field(default_factory=dict)  # column: each row's `anchor`, or ""
    labels: int = 1
    note: Text = ""
    sample: Text = ""


Item = Chart | Panels | Listing


@dataclass
class Group:
    controls: Sequence[Control]
    items: Sequence[Item]
    lead: Text = ""  # what the view shows, and no more than its errors allow

    def followed_by(self, item: Item) -> list[Control]:
        if isinstance(item, Panels):
            return [control for control in self.controls if item.follows_all or control.name in item.by]
        return list(self.controls) if isinstance(item, Chart) else []


@dataclass
class Section:
    name: str
    title: str
    lead: str  # holds however the controls are set
    groups: Sequence[Group]
    sample: str  # its size, for captions and the end of the report
    data: dict[str, Any] = field(default_factory=dict)  # for the page's own script
    subject: str = ""  # what all its captions start with, such as a game that no control names

    def caption(self, group: Group, item: Item) -> list[Text | Control]:
        """The parts of the line under an item's title, with which it can be understood away from the page."""
        return [self.subject, *group.followed_by(item), item.sample or self.sample]


def anchor(name: str, **settings: Any) -> str:
    """Leads to a section, chart or listing by its name, or to a group as SECTION-group-1, and sets its controls."""
    return f"#{name}" + f"?{urlencode(settings)}" * bool(settings)


def players_control(rows: pd.DataFrame, preferred: int = 6) -> Control:
    counts = {int(count): str(count) for count in sorted(set(rows["players"]))}
    return Control("players", "Players", counts, preferred, "{} players")


def cell_controls(rows: pd.DataFrame, preferred_players: int = 6) -> list[Control]:
    games = Control("game", "Game", {game: GAMES[game].title for game in rows["game"].unique()}, caption="{}")
    return [games, players_control(rows, preferred_players)]
