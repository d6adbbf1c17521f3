"""What the checks share: their results, and timed runs of a JVM."""

import os
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmark.intervals import Ratio, paired_ratio
from benchmark.tools import ROOT, BenchError, build_agent, jdk_home, output_of, search_path

SOURCES = ROOT / "tests/soak"
BUILD = ROOT / "build/soak"

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Settings:
    jdks: list[int]
    rounds: int
    fuzz_seconds: int
    loops: int
    stubs: int
    nests: int
    arguments: int
    suite: str


@dataclass(frozen=True)
class Finding:
    what: str
    measured: str
    target: str
    met: bool


@dataclass(frozen=True)
class Run:
    seconds: float
    # Of all threads, the kernel's share included.
    processor_seconds: float
    # The peak resident set.
    megabytes: float
    # Both streams.
    output: str


@cache
def _agent_library() -> Path:
    return Path(os.environ.get("HOTSTUB_AGENT") or build_agent()).resolve()


def agent_flag(options: str = "") -> str:
    return f"-agentpath:{_agent_library()}" + (f"={options}" if options else "")


@cache
def programs() -> Path:
    sources = [
        *SOURCES.glob("*.java"),
        *(ROOT / f"tests/programs/{name}.java" for name in ["PlainLoops", "RoutineBits"]),
    ]
    output_of([jdk_home(17) / "bin/javac", "-d", BUILD / "classes", *sources])
    return BUILD / "classes"


def snippet(page: str, heading: str) -> str:
    """The first code under a heading of the docs."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    found = re.search(rf"^#+ {re.escape(heading)}\n.*?^```\w+\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    if not found:
        raise BenchError(f"docs/{page} has no snippet under {heading}")
    return found[1]


def path_with(*folders: Path) -> str:
    return os.pathsep.join([*map(str, folders), os.environ["PATH"]])


def java(jdk: int, *class_path: Path) -> list[str | Path]:
    return [jdk_home(jdk) / "bin/java", "-cp", search_path([programs(), *class_path])]


def run(
    command: Command, folder: Path = ROOT, variables: Mapping[str, str] | None = None, statuses: Sequence[int] = (0,)
) -> Run:
    environment = {name: value for name, value in os.environ.items() if name != "JAVA_TOOL_OPTIONS"}
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        start = time.perf_counter()
        child = subprocess.Popen(
            command,
            cwd=folder,
            env=environment | dict(variables or {}),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if child.returncode not in statuses:
        raise BenchError(f"{shlex.join(map(str, command))} failed with status {child.returncode}:\n{output[-4000:]}")
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


@dataclass(frozen=True)
class Race:
    """The runs of a program without the agent and with it, round by round."""

    plain: list[Run]
    hooked: list[Run]

    def ratio(self, figure: Callable[[Run], float]) -> Ratio:
        """The figure with the agent over that without it."""
        ratio = paired_ratio([figure(run) for run in self.hooked], [figure(run) for run in self.plain])
        assert ratio is not None
        return ratio

    def added(self, figure: Callable[[Run], float]) -> float:
        """Between the least figures, which noise has raised the least."""
        return min(map(figure, self.hooked)) - min(map(figure, self.plain))


def race(launcher: Command, program: Command, rounds: int, answer: Callable[[str], str] = str) -> Race:
    """The two take turns. `answer` picks the part of the output that must always be the same."""
    found = Race([], [])
    sides = [(found.plain, [*launcher, *program]), (found.hooked, [*launcher, agent_flag(), *program])]
    for number in range(rounds):
        for runs, command in reversed(sides) if number % 2 else sides:
            runs.append(run(command))
    if len({answer(each.output) for each in found.plain + found.hooked}) > 1:
        raise BenchError(f"the outputs of {shlex.join(map(str, program))} differ")
    return found
