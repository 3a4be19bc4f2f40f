"""Finds which results are to be compared with each other."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from tscbench.analysis.rounds import Identity
from tscbench.analysis.summary import Result, Summary
from tscbench.result import Job

# Lone columns of samples are the same thing, whatever their headers say.
COLUMN = "column"


@dataclass(frozen=True)
class Side:
    """One variant: a file, or several of the same thing."""

    name: str
    summaries: list[Summary]
    files: list[str]


def _loosely(identity: Identity) -> Hashable:
    if identity.method == COLUMN:
        return COLUMN
    return identity._replace(cpu=None, module="")


_KEYS: tuple[Callable[[Identity], Hashable], ...] = (
    _loosely,
    lambda identity: identity._replace(module=""),
    lambda identity: identity._replace(cpu=None),
    lambda identity: identity,
)


def _tells_apart(key: Callable[[Identity], Hashable], files: Sequence[set[Identity]]) -> bool:
    return all(len({key(identity) for identity in file}) == len(file) for file in files)


def across_files(sides: Sequence[Side]) -> list[list[list[Result]]]:
    """For each thing measured, each side's results. CPU and module count only to break ties."""
    families: dict[Hashable, dict[tuple[int, int], list[Result]]] = defaultdict(dict)
    for place, side in enumerate(sides):
        for file, summary in enumerate(side.summaries):
            for result in summary.results:
                families[_loosely(result.identity)].setdefault((place, file), []).append(result)
    matched: list[list[list[Result]]] = []
    for family in families.values():
        files = [{result.identity for result in results} for results in family.values()]
        key = next(key for key in _KEYS if _tells_apart(key, files))
        things: dict[Hashable, list[list[Result]]] = defaultdict(lambda: [[] for _ in sides])
        for (place, _), results in family.items():
            for result in results:
                things[key(result.identity)][place].append(result)
        matched += things.values()
    return matched


def within_run(summary: Summary) -> list[list[list[Result]]]:
    """The same for interleaved variants, on each CPU."""
    by_job: dict[Job, dict[int | None, Result]] = defaultdict(dict)
    for result in summary.results:
        identity = result.identity
        by_job[Job(identity.module, identity.snippet, identity.param)][identity.cpu] = result
    return [
        [[by_job[job][cpu]] if cpu in by_job[job] else [] for job in jobs]
        for jobs in summary.variants
        for cpu in dict.fromkeys(cpu for job in jobs for cpu in by_job[job])
    ]
