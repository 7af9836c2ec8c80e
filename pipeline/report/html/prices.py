"""A table of priced spots. It is made to be loaded elsewhere, so the page only shows how it begins."""

import pandas as pd

from pipeline.report.html.model import Group, Listing, Section
from pipeline.report.priced_spots import HEADERS, listed_note, spot_rows
from pipeline.store.results import Results

LISTED_HANDS = 1000


def prices_section(results: Results) -> Section:
    rows = pd.DataFrame(spot_rows(next(results.parts("spot_equities"))[:LISTED_HANDS]), columns=HEADERS)
    note = "Spots are the rows of the input, which has their games and boards. Spots and seats count from 0."
    listing = Listing("prices-spots", "The first spots", rows, ["spot", "hand"], note=note)
    lead, sample = listed_note(results, len(rows)), "exact, over every possible board"
    return Section("prices", "Exact equities of known hands", lead, [Group([], [listing])], sample)
