"""Text is split into hands. Formats may follow each other in any order, and what belongs to none is named."""

import re
from collections.abc import Iterator
from itertools import islice

from pipeline.inputs.rooms.formats import FORMAT_NAMES, FORMATS, ipoker, phh
from pipeline.inputs.rooms.hand import MAX_HAND, MAX_LINE
from pipeline.inputs.rooms.room import Format
from pipeline.inputs.rooms.text_format import TextFormat

_TEXTS = [form for form in FORMATS if isinstance(form, TextFormat)]
_INDENT = r"[ \t\ufeff\0]{0,20}+"
_OPENINGS = "|".join(f"{form.opening}()" for form in _TEXTS)  # the number of the group tells the format
_OPENING, _LINE_OPENING = re.compile(_OPENINGS), re.compile(f"{_INDENT}(?:{_OPENINGS})")
_NEXT_HAND = re.compile(rf"(?<=\n){_INDENT}(?:{_OPENINGS})|{ipoker.GAME}")
_OTHER_ROOM = re.compile(
    rf"{_INDENT}(?:[A-Za-z][\w. ]{{0,40}} (?:Hand|Game) #.{{0,200}}\d{{4}}[/-]\d\d?[/-]\d"
    r"|\*{5} .{0,20}Hand History [Ff]or Game)"
)
# Only lines with one of these are looked at, which is much quicker than to look at all.
_CUES = {form.cue: re.compile(f"{re.escape(form.cue)}(?<!Seat #).*") for form in _TEXTS}
_SEATS_FOLLOW = re.compile(r".*+(?:\s++(?!\*\*).*+){0,8}?\s++[Ss]eat \d+: ")
# A few other lines may stand among the closing ones, but none that could belong to another hand's heading.
_CLOSINGS = {
    form: re.compile(
        rf"(?:{form.closing})(?:\s++(?:{form.closing_line}).*+"
        rf"|(?:\n(?![ \t]*+Table|.*\d{{4}}).++){{1,3}}?(?=\n[ \t]*+(?:{form.closing_line})))*+"
    )
    for form in _TEXTS
}
_OTHER_ENCODING = re.compile(r"\0[^\0]\0|[^\0-\xff]{40}")  # UTF-16 read as UTF-8, or the reverse. No name is that long
# Outside PHH's comments: a number, or a character of text in another encoding.
_SIGN_OF_A_HAND = re.compile(r"^\ufeff?#[^\n\0]*+|([0-9]+|[^\s -~])", re.MULTILINE)
_FEWEST_SIGNS = 12  # a title or a banner has fewer, and any hand more
_UNCLAIMED = (
    "no format claims the text from here to the next hand: its first line is missing, it is in another encoding than "
    f"its file, or it is not of {FORMAT_NAMES}, in English"
)


# Its start, its text or else the cause that no format claims it, its format, and the head of its session.
Stretch = tuple[int, str, Format | None, str]


def split_hands(text: str, session: str = "") -> Iterator[Stretch]:
    """Its stretches in order. All that it leaves out is too slight to hold a hand. `session` is as in a piece."""
    done = 0
    for start, end, is_game in ipoker.find_elements(text):
        if text[done:start].strip():
            yield from _split_text(done, text[done:start])
        if is_game:
            yield start, text[start:end], ipoker.FORMAT, session
        else:
            session = text[start:end]
        done = end
    yield from _split_text(done, text[done:])


def _split_text(offset: int, text: str) -> Iterator[Stretch]:
    starts = sorted(dict(_starts(text)).items())
    ends = [*(start for start, _ in starts), len(text)]
    yield from _without_opening(offset, text[: ends[0]])
    for (start, form), end in zip(starts, ends[1:], strict=True):
        hand = _hand_in(form, text, start, end)
        yield (
            offset + start,
            hand if form else f"dealsim lacks its room: {hand.strip().splitlines()[0][:60]!r}",
            form,
            "",
        )
        if (rest := text[start + len(hand) : end]).strip():
            yield from _without_opening(offset + start + len(hand), rest)


def _starts(text: str) -> Iterator[tuple[int, TextFormat | None]]:
    """Where hands start, with their formats, in no order. An unknown room's heading has no format."""
    for cue, pattern in _CUES.items():
        for found in pattern.finditer(text) if cue in text else ():
            at, end = found.span()
            start = text.rfind("\n", 0, at) + 1
            if opening := _LINE_OPENING.match(text, start):
                yield start, _TEXTS[(opening.lastindex or 0) - 1]
                if found[0].find("#", 1) < 0:
                    continue
            elif _OTHER_ROOM.match(text, start, min(end, start + MAX_LINE)):
                yield start, None
                continue
            # Where files were joined, a hand may start within another's last line. In chat, no seats follow.
            joined_on = _OPENING.search(text, max(opening.end() if opening else start, end - MAX_LINE), end)
            if joined_on and text[start] != "#" and _SEATS_FOLLOW.match(text, end):
                yield joined_on.start(), _TEXTS[(joined_on.lastindex or 0) - 1]


def _hand_in(form: TextFormat | None, text: str, start: int, end: int) -> str:
    """The hand that starts there. It ends with its closing lines, or else where something else starts."""
    closing = _CLOSINGS[form].search(text, start, end) if form else None
    while form and closing and _is_quoted(text, closing.start()):
        closing = _CLOSINGS[form].search(text, closing.start() + 1, end)
    hand = text[start : closing.end() if closing else end]
    if not hand.isascii() or "\0" in hand:
        foreign = _OTHER_ENCODING.search(hand, closing.start() - start if closing else 1)
        hand = hand[: foreign.start()] if foreign else hand
    return hand if closing else hand[: phh.first_start(hand)]


def _is_quoted(text: str, at: int) -> bool:
    """Whether a colon stands before this place in its line, as in chat or in a seat's name."""
    return ": " in text[text.rfind("\n", 0, at) + 1 : at + 1]


def _without_opening(offset: int, text: str) -> Iterator[Stretch]:
    done = 0
    for start, body, end in [*phh.find_hands(text), (len(text), None, len(text))]:
        if len(gap := text[done:start]) >= _FEWEST_SIGNS and may_hold_a_hand(gap):
            yield offset + start - len(gap.lstrip()), _UNCLAIMED, None, ""
        if body is not None:
            yield offset + start, text[body:end], phh.FORMAT, ""
        done = end


def may_hold_a_hand(text: str) -> bool:
    signs = (found for found in _SIGN_OF_A_HAND.finditer(text) if found[1])
    return any(islice(signs, _FEWEST_SIGNS - 1, None))


def has_known_format(text: str) -> bool:
    return any(form for _, form in _starts(text)) or ipoker.GAME in text or bool(phh.SIGNATURE.search(text))


def cut_between_hands(text: str) -> int:
    """An offset near the end. If no hand starts there, the one that reaches into that part is too long anyway."""
    near_end = max(len(text) - MAX_HAND - MAX_LINE, 1)
    if start := _NEXT_HAND.search(text, near_end, near_end + MAX_LINE) or phh.TABLE_NAME.search(text, near_end):
        return start.start()
    starts = (start for start, *_ in split_hands(text) if start >= near_end)
    return next(starts, text.rfind("\n", -MAX_LINE) + 1 or len(text))
