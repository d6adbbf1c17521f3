"""Runs one JVM for each contender in turn, and keeps the fastest round."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .contenders import AGENT, BASELINE, Setup, agent_setup, peer_setup
from .results import Row
from .tools import BenchError, jdk_home, search_path
from .workloads import program_of


@dataclass(frozen=True)
class Settings:
    seconds: float
    rounds: int
    agent: Path | None
    agent_options: str
    jvm_flags: list[str]
    launcher: list[str]


def measure(plan: list[tuple[Row, list[str]]], settings: Settings) -> None:
    """Fills in each row, for the baseline, the agent and the peers listed beside it."""
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(settings.rounds):
            for row, peers in plan:
                _run_round(row, peers, number, settings, Path(scratch, "report.json"))
                times = ", ".join(f"{name} {nanos:g} ns" for name, nanos in row.nanos.items())
                print(f"round {number + 1}, JDK {row.jdk}, size {row.size}, {row.case}: {times}", file=sys.stderr)


def _run_round(row: Row, peers: list[str], number: int, settings: Settings, report: Path) -> None:
    setups = {BASELINE: Setup()}
    if settings.agent:
        setups[AGENT] = agent_setup(settings.agent, settings.agent_options, report)
    setups |= {peer: setup for peer in peers if (setup := peer_setup(peer, row.case, row.jdk))}

    checksums = {}
    # Reversing every other round spreads a drift in the machine's speed over all contenders.
    for name in reversed(setups) if number % 2 else setups:
        nanos, checksums[name] = _run_jvm(row, name, setups[name], settings)
        row.nanos[name] = min(nanos, row.nanos.get(name, nanos))
    if len(set(checksums.values())) > 1:
        raise BenchError(f"the checksums of {row.case} differ on JDK {row.jdk} at size {row.size}: {checksums}")
    if settings.agent:
        _take_report(row, report)


def _run_jvm(row: Row, name: str, setup: Setup, settings: Settings) -> tuple[float, str]:
    program = program_of(row.case)
    command = [
        *settings.launcher,
        str(jdk_home(row.jdk) / "bin/java"),
        *settings.jvm_flags,
        *setup.jvm_flags,
        *("-cp", search_path(setup.class_path_prefix + program.class_path), program.main_class),
        *(row.case, str(max(settings.seconds, setup.least_seconds)), str(row.size)),
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    words = done.stdout.split()
    if done.returncode != 0 or len(words) != 3:
        raise BenchError(
            f"{row.case} failed under {name} on JDK {row.jdk} at size {row.size} (status {done.returncode}):\n"
            f"{done.stdout}{done.stderr}"
        )
    if name == AGENT:
        sys.stderr.write(done.stderr)
    return float(words[1]), words[2]


def _take_report(row: Row, report: Path) -> None:
    loops = json.loads(report.read_text(encoding="utf-8"))["loops"]
    report.unlink()

    def slowest(key: str, so_far: int | None) -> int | None:
        times = [so_far, *(loop.get(key) for loop in loops)]
        return max((time for time in times if time is not None), default=None)

    # A loop that fills the input is hot too, so a case can have several statuses.
    row.statuses = sorted({*row.statuses, *(loop["status"] for loop in loops)})
    row.compile_micros = slowest("compile_micros", row.compile_micros)
    row.hot_to_running_millis = slowest("hot_to_running_millis", row.hot_to_running_millis)
