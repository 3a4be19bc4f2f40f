"""One figure from many rounds, with its uncertainty taken across sets."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import SupportsFloat

import numpy as np
from numpy.typing import NDArray
from scipy.special import fdtrc, stdtrit

from tscbench.analysis.rounds import Floats, Integers

_ALIGNMENT_SIGNIFICANCE = 1e-4
# Neighbouring sets share the machine's mood, so many are pooled into this many groups.
_MOST_GROUPS = 16


@dataclass(frozen=True)
class Estimate:
    value: float
    # Half the width of the 95% interval; None from a single set.
    margin: float | None
    sets: int
    # The lowest and highest figure by alignment, if they really differ.
    by_alignment: tuple[float, float] | None
    # The figure of each group of sets by itself.
    parts: list[float]

    @property
    def error(self) -> float | None:
        """The standard error."""
        if self.margin is None:
            return None
        return self.margin / float(stdtrit(len(self.parts) - 1, 0.975))


def midmean(values: Floats) -> float:
    """A sibling that wakes briefly, or a fence whose cost jumps, spoils a whole round."""
    quarter = len(values) // 4
    return float(np.sort(values)[quarter : len(values) - quarter].mean())


def _alignment_matters(values: Floats, place: Integers) -> bool:
    """One-way analysis of variance. With no repeats to tell by, assume that it does."""
    visits = np.bincount(place)
    between_freedom, within_freedom = len(visits) - 1, len(values) - len(visits)
    if not between_freedom or within_freedom < len(visits):
        return bool(between_freedom)
    fitted = (np.bincount(place, values) / visits)[place]
    between = np.sum((fitted - values.mean()) ** 2) / between_freedom
    within = np.sum((values - fitted) ** 2) / within_freedom
    if not within:
        return bool(between)
    return bool(fdtrc(between_freedom, within_freedom, between / within) < _ALIGNMENT_SIGNIFICANCE)


def _by_place(values: Floats, place: Integers) -> list[float]:
    return [midmean(values[place == one]) for one in np.unique(place)]


def _groups(sets: Integers) -> list[NDArray[np.bool_]]:
    names, member = np.unique(sets, return_inverse=True)
    count = min(len(names), _MOST_GROUPS)
    return [member * count // len(names) == group for group in range(count)]


def jackknife(figure: Callable[[NDArray[np.bool_]], SupportsFloat], sets: Integers) -> Estimate:
    """The margin comes from how far the figure moves when each group of sets is left out."""
    groups = _groups(sets)
    freedom, margin = len(groups) - 1, None
    if freedom:
        partial = [float(figure(~group)) for group in groups]
        margin = float(stdtrit(freedom, 0.975) * np.sqrt(freedom * np.var(partial)))
    return Estimate(
        value=float(figure(np.full(len(sets), True))),
        margin=margin,
        sets=len(np.unique(sets)),
        by_alignment=None,
        parts=[float(figure(group)) for group in groups],
    )


def across_sets(values: Floats, sets: Integers, alignments: Integers) -> Estimate:
    """Each alignment weighs the same, however many of its rounds were quiet."""
    _, place = np.unique(alignments, return_inverse=True)
    if not _alignment_matters(values, place):
        place = np.zeros_like(place)
    figures = _by_place(values, place)
    repeated = len(values) >= 2 * len(figures) > 2
    estimate = jackknife(lambda kept: np.mean(_by_place(values[kept], place[kept])), sets)
    return replace(estimate, by_alignment=(min(figures), max(figures)) if repeated else None)


def across_calls(values: Floats, sets: Integers, calls: Integers) -> Estimate:
    """For a probe, whose rounds hold any number of calls: each call weighs the same."""
    return jackknife(lambda kept: np.average(values[kept], weights=calls[kept]), sets)
