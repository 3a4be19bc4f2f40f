from dataclasses import dataclass


@dataclass
class Goal:
    what: str
    value: float
    # None for a figure that is only shown.
    limit: float | None = None

    @property
    def met(self):
        return self.limit is None or self.value <= self.limit

    def __str__(self):
        verdict = "met" if self.met else "MISSED"
        limit = "" if self.limit is None else f"  at most {self.limit:g}: {verdict}"
        return f"{self.what:<64}{self.value:7.2f}{limit}"
