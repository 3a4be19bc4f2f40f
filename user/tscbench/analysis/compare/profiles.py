"""What changed between two profiles, and what the costly kinds say of a verdict."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from tscbench.analysis.compare.change import Verdict
from tscbench.analysis.profile.kinds import COSTLY
from tscbench.analysis.profile.profile import Profile
from tscbench.model.amount import Amount

_Figures = Iterable[tuple[str, float | None]]


@dataclass(frozen=True)
class Difference:
    name: str
    before: float
    after: float

    @property
    def change(self) -> float:
        return self.after - self.before

    def is_past(self, limit: Amount) -> bool:
        """An absolute limit is in instructions, so under one any change of a kind counts."""
        return abs(self.change) > limit.share * self.before


def _differences(
    befores: Sequence[Profile], afters: Sequence[Profile], figures: Callable[[Profile], _Figures]
) -> list[Difference]:
    sides, unknown = [], set()
    for profiles in (befores, afters):
        means: dict[str, float] = defaultdict(float)
        for name, value in (pair for profile in profiles for pair in figures(profile)):
            means[name] += (value or 0) / len(profiles)
            unknown |= {name} if value is None else set()
        sides.append(means)
    before, after = sides
    found = (
        Difference(name, before[name], after[name])
        for name in (before.keys() | after.keys()) - unknown
        if not math.isclose(before[name], after[name], abs_tol=1e-9)
    )
    return sorted(found, key=lambda one: (-abs(one.change), one.name))


def functions(befores: Sequence[Profile], afters: Sequence[Profile]) -> list[Difference]:
    """The functions whose own cost changed, largest change first.

    They pair by name alone, as two files are two modules. Variants have different names, and go
    by the baseline's.
    """
    subject = befores[0].subject.name

    def own_costs(profile: Profile) -> _Figures:
        for one in profile.functions:
            yield subject if (one.name, one.module) == profile.subject else one.name, one.self

    return _differences(befores, afters, own_costs)


def kinds(befores: Sequence[Profile], afters: Sequence[Profile]) -> list[Difference]:
    return _differences(befores, afters, lambda profile: profile.kinds.items())


def costly(changed_kinds: list[Difference], limit: Amount) -> list[Difference]:
    return [one for one in changed_kinds if one.name in COSTLY and one.is_past(limit)]


def weigh(verdict: Verdict, instructions: float, moved: list[Difference]) -> tuple[Verdict, str]:
    """The verdict on the instructions and the costly kinds together, and any trade in words."""
    changes = {one.name: one.change for one in moved}
    if verdict in ("faster", "slower"):
        changes = {"instructions": instructions} | changes
    if not changes:
        return verdict, ""
    if min(changes.values()) < 0 < max(changes.values()):
        trade = ", ".join(f"{name} {change:+g}" for name, change in changes.items())
        return "inconclusive", (
            f"one kind of work was traded for another ({trade}), which a count cannot weigh; "
            "measure on a real CPU"
        )
    return "slower" if max(changes.values()) > 0 else "faster", ""
