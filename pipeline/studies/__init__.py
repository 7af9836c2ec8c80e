"""The studies, one to a module. They never import each other."""

from pipeline.studies.bankroll import Bankroll
from pipeline.studies.edge import Edge
from pipeline.studies.starting_hands import StartingHands
from pipeline.study import Study

STUDIES: dict[str, type[Study]] = {study.name: study for study in (StartingHands, Edge, Bankroll)}
