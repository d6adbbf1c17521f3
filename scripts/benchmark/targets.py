"""The speeds that the project aims for."""

from collections.abc import Callable
from dataclasses import dataclass

from .contenders import AGENT, BASELINE, CEILING
from .results import Row
from .workloads import (
    COLUMN_GROUP,
    DEFAULT_SIZE,
    LOOP_GROUPS,
    MIXED_GROUP,
    NEST_GROUP,
    SMALL_GROUP,
    SOLVER_GROUPS,
    group_of,
)

SIZES = (DEFAULT_SIZE, 8, 256, 4_000_000)
COMPILE_MICROS_LIMIT = 5_000
HOT_TO_RUNNING_MILLIS_LIMIT = 1_000


@dataclass(frozen=True)
class Target:
    title: str
    covers: Callable[[str], bool]
    case_count: int
    size: int = DEFAULT_SIZE
    least_mean: float = 0.0
    least_each: float = 0.0
    contender: str = AGENT
    over: str = BASELINE
    # If set, `over` is timed on the case of the same family that has this name.
    twin: str = ""

    def ratios(self, rows: list[Row]) -> dict[str, float]:
        nanos = {row.case: row.nanos for row in rows if row.size == self.size}
        ratios = {}
        for case in filter(self.covers, nanos):
            reference = nanos.get(f"{case.partition('/')[0]}/{self.twin}" if self.twin else case, {})
            if self.contender in nanos[case] and self.over in reference:
                ratios[case] = reference[self.over] / nanos[case][self.contender]
        return ratios


def _groups(*names: str) -> Callable[[str], bool]:
    return lambda case: group_of(case) in names


def _cases(*names: str) -> Callable[[str], bool]:
    return lambda case: case in names


def _profiled(case: str) -> bool:
    return case.endswith("/profiled") and not case.startswith("tree/")


def targets(jdk: int) -> list[Target]:
    gaining = _groups("search", "reduce", "map", "object")
    plain_library_loops = _cases("lang3/index-of", "guava/ints-max")
    long_strings = _cases("jackson/parse-long-strings", "jackson/write-long-strings")
    # FFM downcalls, from JDK 22, make short calls cheaper.
    mean_at_256 = 3 if jdk >= 22 else 2
    return [
        Target("search and reduce", _groups("search", "reduce"), 14, least_mean=5, least_each=0.95),
        Target("search, reduce, map and object", gaining, 30, least_mean=8, least_each=0.95),
        Target("against hand-written AVX2", gaining, 23, least_mean=0.85, least_each=0.6, over=CEILING),
        Target("nests", _groups(NEST_GROUP), 9, least_mean=6, least_each=2),
        Target(
            "nests against hand-written AVX2", _groups(NEST_GROUP), 9, least_mean=0.95, least_each=0.7, over=CEILING
        ),
        Target("small nests", _groups(SMALL_GROUP), 4, least_each=0.97),
        Target("columns", _groups(COLUMN_GROUP), 11, least_mean=5.5, least_each=0.97),
        Target("mixed", _groups(MIXED_GROUP), 10, least_mean=3, least_each=1.3),
        Target("solvers", _groups(*SOLVER_GROUPS), 13, least_mean=4, least_each=0.97),
        Target("everyday", _groups("small-objects", "stream", "image"), 6, least_mean=4, least_each=2),
        Target("control", _groups("control"), 5, least_each=0.95),
        Target("size 8", _groups(*LOOP_GROUPS), 35, size=8, least_each=0.9),
        Target("size 256", gaining, 30, size=256, least_mean=mean_at_256),
        Target("size 256, control", _groups("control"), 5, size=256, least_each=0.95),
        Target("size 4,000,000", _groups(*LOOP_GROUPS), 35, size=4_000_000, least_each=0.95),
        Target("libraries", _groups("library"), 17, least_mean=4, least_each=0.95),
        Target("lang3/index-of and guava/ints-max", plain_library_loops, 2, least_each=3),
        Target("Jackson on long strings", long_strings, 2, least_each=3),
        Target("profiled against literal, with the agent", _profiled, 3, least_each=0.85, over=AGENT, twin="literal"),
        Target("shared calls against plain", _cases("tree/profiled"), 1, least_each=0.98, over=AGENT, twin="plain"),
        Target("profiled against plain, without it", _profiled, 3, least_each=0.8, contender=BASELINE, twin="plain"),
    ]
