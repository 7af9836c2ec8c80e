"""How a job differs from a stored one, and whether it only adds to it."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pipeline.job.job import Job, plain, without_infinities
from pipeline.job.study import Study
from pipeline.support.messages import shortened

_LONGEST_VALUE = 50  # characters, in a message


class Change(NamedTuple):
    key: str  # such as edge.deals
    stored: Any  # None where the key is not set, as is `wanted`
    wanted: Any
    only_adds: bool = False

    def __str__(self) -> str:
        if self.stored is self.wanted is None:
            return self.key
        if isinstance(self.stored or self.wanted, dict) and None in (self.stored, self.wanted):
            return f"[{self.key}] is {'new' if self.stored is None else 'left out'}"
        return f"{self.key} was {_shown(self.stored)} and is now {_shown(self.wanted)}"


def changes(stored: Mapping[str, Any], job: Job, reached: Mapping[str, int]) -> list[Change]:
    """The keys that differ from a manifest's job. `reached` is by study: the most trials that `target_se` ran."""
    wanted, studies = without_infinities(job.resolved()), {study.name: study for study in job.studies}
    found: list[Change] = []
    for name in {**stored, **wanted}:
        before, after = stored.get(name), wanted.get(name)
        if before == after:
            continue
        if name in studies and isinstance(before, dict):
            before = without_infinities(plain(studies[name].completed(before)))
            for change in _differences(name, before, after):
                found.append(change._replace(only_adds=_only_adds(studies[name], change, reached)))
        else:
            found.append(Change(name, before, after, before is None and name in studies))
    return found


def _differences(key: str, before: Any, after: Any) -> Iterator[Change]:
    if isinstance(before, dict) and isinstance(after, dict):
        for name in {**before, **after}:
            yield from _differences(f"{key}.{name}", before.get(name), after.get(name))
    elif _are_tables(before) and _are_tables(after) and len(before) == len(after):
        for number, pair in enumerate(zip(before, after, strict=True), 1):
            yield from _differences(f"{key}[{number}]", *pair)
    elif before != after:
        yield Change(key, before, after)


def changed_inputs(stored: Mapping[str, Any], job: Job) -> list[Change]:
    """A change for each study whose files differ from a manifest's `inputs`."""

    def content(inputs: Mapping[str, Any]) -> list[Any]:
        return [(file, entry["pieces"]) for file, entry in inputs.items()]

    differing = (name for name, now in job.inputs().items() if name in stored and content(stored[name]) != content(now))
    return [Change(f"the files of [{name}] have changed", None, None, only_adds=True) for name in differing]


def _only_adds(study: Study, change: Change, reached: Mapping[str, int]) -> bool:
    key, stored = change.key.removeprefix(f"{study.name}."), change.stored
    if key == getattr(study, "budget", None):
        stored = reached.get(study.name, stored)
    return study.only_adds(key, stored, change.wanted)


def _are_tables(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _shown(value: Any) -> str:
    if value is None:
        return "not set"
    if value and _are_tables(value):
        return f"a list of {len(value)}"
    return shortened(f"{value:_}" if type(value) is int and value >= 10_000 else json.dumps(value), _LONGEST_VALUE)
