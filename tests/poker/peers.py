"""Other programs' answers."""

from xiapl import simulation
from xiapl.range import Range

from pipeline.poker.rules.card_sets import card_set
from pipeline.poker.rules.cards import parse_cards

EXACT = simulation.SimulationOptions.exact()
EXACT.threads = 1


def xiapl_question(texts, board):
    """A function that gives the first range's equity. xiapl's masks of cards are dealsim's card sets."""
    mask, mode = card_set(parse_cards(board)), simulation.RangeEquityMode.AggregateOnly
    return lambda: (
        simulation.calculate_range_equity(*map(Range.from_string, texts), mask, EXACT, mode).hero_aggregate_equity
    )
