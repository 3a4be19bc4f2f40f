"""Checks a machine for sources of error, mostly from Becker and Chakraborty's report.

Each check is a function and a row in its module's CHECKS.
"""

from dataclasses import dataclass

from tscbench.machine.checks import abilities, clocks, environment, isolation
from tscbench.machine.checks.finding import State
from tscbench.machine.view import View

CHECKS = clocks.CHECKS + isolation.CHECKS + environment.CHECKS + abilities.CHECKS


@dataclass(frozen=True)
class Finding:
    check: str
    state: State
    found: str
    why: str
    remedy: str


def examine(view: View, cpu: int) -> list[Finding]:
    looks = ((check, check.look(view, cpu)) for check in CHECKS)
    return [Finding(check.name, s.state, s.text, check.why, s.remedy) for check, s in looks]


def warnings(view: View, cpu: int, exact: bool) -> list[str]:
    """The warnings to print under a result.

    For a count of instructions (`exact`), only the kernel's configuration matters.
    """
    looks = (
        (check, check.look(view, cpu))
        for check in CHECKS
        if check.distorts_costs and (not exact or check in environment.CHECKS)
    )
    return [
        f"{seen.text} ({check.why[0].lower()}{check.why[1:-1]}); {seen.remedy}"
        for check, seen in looks
        if seen.state == "warning"
    ]
