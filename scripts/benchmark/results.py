"""What was measured, and its JSON form."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .contenders import BASELINE
from .intervals import Ratio, paired_ratio
from .tools import BenchError


@dataclass
class Row:
    """One case at one size on one JDK."""

    case: str
    jdk: int
    size: int
    # The fastest round of each contender.
    nanos: dict[str, float] = field(default_factory=dict)
    # Every round of each contender, and for a job also its times over the first 5 s.
    rounds: dict[str, list[float]] = field(default_factory=dict)
    early_rounds: dict[str, list[float]] = field(default_factory=dict)
    # These three come from the agent's report; the times are those of the slowest stub in any round.
    statuses: list[str] = field(default_factory=list)
    compile_micros: int | None = None
    hot_to_running_millis: int | None = None

    def speed_up(self, contender: str, over: str = BASELINE) -> float | None:
        if contender in self.nanos and over in self.nanos:
            return self.nanos[over] / self.nanos[contender]
        return None

    def by_round(self, contender: str, over: str = BASELINE, early: bool = False) -> Ratio | None:
        rounds = self.early_rounds if early else self.rounds
        return paired_ratio(rounds.get(over, []), rounds.get(contender, []))


@dataclass
class Results:
    method: str
    rows: list[Row]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n", encoding="utf-8")


def load(paths: list[Path]) -> Results:
    """Joins saved runs. A later file's row replaces an earlier one's."""
    methods: dict[str, None] = {}
    rows: dict[tuple[str, int, int], Row] = {}
    for path in paths:
        try:
            saved = json.loads(path.read_text(encoding="utf-8"))
            methods[saved["method"]] = None
            for fields in saved["rows"]:
                row = Row(**fields)
                rows[row.case, row.jdk, row.size] = row
        except (ValueError, KeyError, TypeError) as error:
            raise BenchError(f"{path} was not written by --json: {error}") from error
    return Results("\n".join(methods), list(rows.values()))
