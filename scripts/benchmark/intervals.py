"""How sure a ratio is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

# Student's t at 97.5%, for 1 to 5 degrees of freedom.
QUANTILES = (12.71, 4.30, 3.18, 2.78, 2.57)


@dataclass(frozen=True)
class Ratio:
    mean: float
    # The 95% interval, which takes two rounds.
    interval: tuple[float, float] | None

    def __str__(self) -> str:
        return f"{self.mean:.2f}" + (f" ({self.interval[0]:.2f} to {self.interval[1]:.2f})" if self.interval else "")


def paired_ratio(numerators: Sequence[float], denominators: Sequence[float]) -> Ratio | None:
    """The geometric mean of each round's ratio. A round's runs are neighbours, so a drift in speed cancels out."""
    if not numerators or not denominators:
        return None
    logs = [math.log(above / below) for above, below in zip(numerators, denominators, strict=True)]
    centre, freedom = fmean(logs), len(logs) - 1
    if freedom == 0:
        return Ratio(math.exp(centre), None)
    # Beyond the table, the first terms of the quantile's series are right to 0.01.
    quantile = QUANTILES[freedom - 1] if freedom <= len(QUANTILES) else 1.96 + 2.37 / freedom + 2.82 / freedom**2
    margin = quantile * stdev(logs) / math.sqrt(len(logs))
    return Ratio(math.exp(centre), (math.exp(centre - margin), math.exp(centre + margin)))
