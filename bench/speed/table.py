"""A row of results, and how it is printed."""
from dataclasses import dataclass

HEADER = "| Work | nextsym | Peer | Ratio | Target | Met |\n|---|---|---|---|---|---|"


def rounded(value: float) -> str:
    """To three digits."""
    return f"{float(f'{value:.3g}'):,g}"


def figure(value: float, unit: str) -> str:
    """A unit that ends in /s is a rate; any other is a cost."""
    if unit == "s":
        return f"{rounded(value * 1e3)} ms" if value >= 1e-3 else f"{rounded(value * 1e6)} µs"
    if unit.endswith("/s") and value >= 999_500:
        return f"{rounded(value / 1e6)} million {unit}"
    return f"{rounded(value)} {unit}"


@dataclass
class Row:
    work: str
    ours: float
    unit: str
    peer: str = ""
    theirs: float | None = None  # None if the peer is missing
    times: float | None = None  # the target, as a ratio
    bound: float | None = None  # or as a figure of our own

    @property
    def ratio(self) -> float | None:
        if self.theirs is None:
            return None
        return self.ours / self.theirs if self.unit.endswith("/s") else self.theirs / self.ours

    def target(self) -> tuple[str, bool | None]:
        if self.times is not None:
            return f"{rounded(self.times)}×", self.ratio >= self.times if self.ratio else None
        if self.bound is None:
            return "", None
        met = self.ours >= self.bound if self.unit.endswith("/s") else self.ours <= self.bound
        return figure(self.bound, self.unit), met

    def markdown(self) -> str:
        theirs = "missing" if self.theirs is None else figure(self.theirs, self.unit)
        target, met = self.target()
        cells = (self.work, figure(self.ours, self.unit), self.peer and f"{self.peer}: {theirs}",
                 f"{rounded(self.ratio)}×" if self.ratio else "", target,
                 {True: "yes", False: "**no**", None: ""}[met])
        return f"| {' | '.join(cells)} |"
