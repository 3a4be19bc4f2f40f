"""Groups runs into results, and lays a result's rounds out as arrays."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from tscbench.result import Ensemble, Role, Run

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
ROLES: tuple[str, ...] = get_args(Role)


class Identity(NamedTuple):
    snippet: str
    param: int
    method: str
    context: str
    cpu: int
    batch: int
    cache: str
    module: str


@dataclass
class Series:
    """Every round of one identity, from one run or several. A round maps role to ensemble."""

    identity: Identity
    runs: list[Run] = field(default_factory=list)
    rounds: list[dict[str, Ensemble]] = field(default_factory=list)

    def of_role(self, role: str) -> list[Ensemble]:
        return [round_[role] for round_ in self.rounds if role in round_]


def group(runs: Iterable[Run]) -> list[Series]:
    found: dict[Identity, Series] = {}
    for run in runs:
        rounds: dict[int, dict[str, Ensemble]] = defaultdict(dict)
        for ensemble in run.ensembles:
            rounds[ensemble.round][ensemble.role] = ensemble
        by_param = defaultdict(list)
        for round_ in rounds.values():
            if "snippet" in round_:
                by_param[round_["snippet"].param].append(round_)
        start = run.start
        for param, its_rounds in by_param.items():
            identity = Identity(
                start.snippet, param, start.method, start.context, start.cpu,
                start.batch, start.cache, start.module,
            )  # fmt: skip
            series = found.setdefault(identity, Series(identity))
            series.runs.append(run)
            series.rounds += its_rounds
    return list(found.values())


@dataclass(frozen=True)
class Rounds:
    """One entry for each complete round, in gross ticks."""

    sets: Integers
    alignments: Integers
    means: dict[str, Floats]
    medians: dict[str, Floats]
    lengths: dict[str, int]

    def __len__(self) -> int:
        return len(self.sets)


def complete_rounds(series: Series) -> Rounds | None:
    rounds = [round_ for round_ in series.rounds if all(role in round_ for role in ROLES)]
    if not rounds:
        return None
    by_role = {role: [round_[role] for round_ in rounds] for role in ROLES}
    numbers: dict[tuple[int, int], int] = {}
    return Rounds(
        sets=np.array(
            [numbers.setdefault((e.run, e.set), len(numbers)) for e in by_role["snippet"]]
        ),
        alignments=np.array([e.alignment for e in by_role["snippet"]]),
        means={
            role: np.array([int(e.inlier_sum) / e.inliers for e in ensembles])
            for role, ensembles in by_role.items()
        },
        medians={
            role: np.array([e.median for e in ensembles], dtype=float)
            for role, ensembles in by_role.items()
        },
        lengths={role: ensembles[0].param for role, ensembles in by_role.items()},
    )
