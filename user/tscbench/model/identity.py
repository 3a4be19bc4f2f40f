"""What tells one result from another."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Subject:
    """What the results of a sweep have in common."""

    snippet: str
    method: str
    context: str
    # None for a probe on every CPU, and in other tools' logs.
    cpu: int | None
    batch: int
    cache: str
    module: str


@dataclass(frozen=True, kw_only=True)
class Identity(Subject):
    param: int
