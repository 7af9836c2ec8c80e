"""The studies, one to a folder. They never import each other."""

from pipeline.job.study import Study
from pipeline.studies.audit import Audit
from pipeline.studies.bankroll import Bankroll
from pipeline.studies.breakdown import Breakdown
from pipeline.studies.detection import Detection
from pipeline.studies.edge import Edge
from pipeline.studies.exact_starting_hands import ExactStartingHands
from pipeline.studies.histories import Histories
from pipeline.studies.matchups import Matchups
from pipeline.studies.price import Price
from pipeline.studies.starting_hands import StartingHands

STUDIES: dict[str, type[Study]] = {
    study.name: study
    for study in (
        StartingHands,
        ExactStartingHands,
        Matchups,
        Breakdown,
        Edge,
        Bankroll,
        Detection,
        Price,
        Histories,
        Audit,
    )
}
