"""Winamax. No line returns an uncalled bet: it is collected, and counts in the total, which is after rake."""

import re

from pipeline.inputs.rooms.events import Says
from pipeline.inputs.rooms.formats import stars_layout
from pipeline.inputs.rooms.hand import BadHand, Structure, Table, known_game, millionths
from pipeline.inputs.rooms.room import Room
from pipeline.inputs.rooms.text_format import NUMBER, TIME, TextFormat

# Its stakes are the blinds, after any ante.
_TITLE = re.compile(rf"(?P<game>[^()]+) \((?:[^()]*/)?\D?(?P<big>{NUMBER})\D?\)")
_NO_MORE = "(?: and is all-in)?"
_TOTAL = r"Total pot {amount} \| (?:No rake|Rake {sum})"


def _table(title: str, kind: str, _: str) -> Table:
    if not (found := _TITLE.fullmatch(title)):
        raise BadHand("its first line has no stakes")
    game, is_tournament = known_game(found["game"]), kind.startswith("Tournament")
    if not re.search("(?i)(?:no|pot) limit", title):
        return Table(game, 0, is_tournament, Structure.FIXED_LIMIT)
    return Table(game, millionths(found["big"]), is_tournament)


FORMAT = TextFormat(
    room=Room("Winamax"),
    mark="*** ANTE/BLINDS",
    opening=r"Winamax Poker - .{0,300}HandId: #",
    heading=r"Winamax Poker - (?P<table>.{0,300}?)HandId: #(?P<id>[\d-]{1,60}) - (?P<title>.{0,200}?) - " + f"{TIME}.*",
    read_table=_table,
    names_seasons=True,
    after_amount="(?P<after>[€$£])?",
    closing=stars_layout.CLOSING,
    closing_line=stars_layout.CLOSING_LINE,
    needs=(Says.DEAL, Says.SUMMARY, Says.NET_TOTAL),
    lines={
        **stars_layout.STREETS,
        Says.SEAT: [r"Seat {n}: {name} \({amount}(?:, [^()]*)?\)"],
        Says.ANTE: ["{name} posts ante {amount}" + _NO_MORE],
        Says.LATE_BLINDS: [f"{{name}} posts small blind {{amount}}{_NO_MORE} out of position{_NO_MORE}"],
        Says.SMALL_BLIND: ["{name} posts small blind {amount}" + _NO_MORE],
        Says.BIG_BLIND: [f"{{name}} posts big blind {{amount}}{_NO_MORE}(?: out of position{_NO_MORE})?"],
        Says.RAISE_TO: ["{name} raises (?:-?{sum} )?to {amount}" + _NO_MORE],
        Says.BET: ["{name} (?:bets|calls|(?:posts )?straddles?) {amount}" + _NO_MORE],
        Says.CHECK: ["{name} checks"],
        Says.FOLD: ["{name} folds"],
        Says.BETS_NO_MORE: ["{name} (?:bets|calls|raises|posts) .* and is all-in.*"],
        Says.DEAL: [r"\*\*\* PRE-FLOP \*\*\*"],
        Says.DEALT: ["Dealt to {name} {cards}"],
        Says.SHOWS: ["{name} shows {cards}.*"],
        Says.COLLECTS: [r"{name} collected {amount} from (?:main |side )?pot(?: {n})?(?: ?\((?:HI|LO)\))?"],
        Says.GIFT: ["(?:Escape|Hold-up) to Pot: total {amount}"],
        Says.STRANGER: ["Dealt to .+"],
        Says.NET_TOTAL: [_TOTAL],
        Says.RAKE: [r"Total pot {sum} \| Rake {amount}"],
        Says.SAID_CARDS: ["Seat {n}: {name} .*?{cards}.*"],
    },
)
