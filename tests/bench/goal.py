from dataclasses import dataclass


@dataclass
class Goal:
    what: str
    value: float
    # With neither bound, the figure is only shown.
    most: float | None = None
    least: float | None = None

    @property
    def met(self):
        return (self.most is None or self.value <= self.most) and (
            self.least is None or self.value >= self.least
        )

    def __str__(self):
        bounds = {"at most": self.most, "at least": self.least}
        goal = "".join(f"  {words} {x:g}" for words, x in bounds.items() if x is not None)
        return f"{self.what:<64}{self.value:7.2f}{goal}" + (
            goal and f": {'met' if self.met else 'MISSED'}"
        )
