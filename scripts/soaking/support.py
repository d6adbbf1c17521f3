"""What the checks share: their results, and timed runs of a JVM."""

import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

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


@dataclass(frozen=True)
class Finding:
    what: str
    measured: str
    target: str
    met: bool


@dataclass(frozen=True)
class Run:
    seconds: float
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
    sources = [*SOURCES.glob("*.java"), ROOT / "tests/programs/PlainLoops.java"]
    output_of([jdk_home(17) / "bin/javac", "-d", BUILD / "classes", *sources])
    return BUILD / "classes"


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
    return Run(seconds, usage.ru_maxrss / 1024, output)


def race(commands: Sequence[Command], rounds: int) -> list[Run]:
    """The least time and memory of each command. They take turns, and must all print the same."""
    runs: list[list[Run]] = [[] for _ in commands]
    for number in range(rounds):
        for index in sorted(range(len(commands)), reverse=number % 2 == 1):
            runs[index].append(run(commands[index]))
    if len({each.output for of_one in runs for each in of_one}) > 1:
        raise BenchError(f"the outputs of {shlex.join(map(str, commands[0]))} differ")
    return [Run(min(r.seconds for r in own), min(r.megabytes for r in own), own[0].output) for own in runs]
