"""Runs one JVM for each contender in turn, round after round."""

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from . import spark_jobs
from .contenders import AGENT, BASELINE, OTHER, Setup, agent_setup, peer_setup
from .results import Row
from .tools import ROOT, BenchError, jdk_home, output_of, search_path
from .workloads import SPARK_GROUP, group_of, is_job, program_of


@dataclass(frozen=True)
class Effort:
    seconds: float
    rounds: int

    def __str__(self) -> str:
        return f"{self.rounds} round(s) of {self.seconds:g} s"


@dataclass(frozen=True)
class Settings:
    cases: Effort
    jobs: Effort
    agent: Path | None
    other_agent: Path | None
    agent_options: str
    jvm_flags: list[str]
    launcher: list[str]

    def effort(self, row: Row) -> Effort:
        return self.jobs if is_job(row.case) else self.cases


def measure(plan: list[tuple[Row, list[str]]], settings: Settings) -> None:
    """Fills in each row, for the baseline, the agent and the peers listed beside it."""
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(max(settings.cases.rounds, settings.jobs.rounds)):
            for row, peers in plan:
                if number >= settings.effort(row).rounds:
                    continue
                _run_round(row, peers, number, settings, Path(scratch, "report.json"))
                times = ", ".join(f"{name} {nanos[-1]:g} ns" for name, nanos in row.rounds.items())
                print(f"round {number + 1}, JDK {row.jdk}, size {row.size}, {row.case}: {times}", file=sys.stderr)


def _run_round(row: Row, peers: list[str], number: int, settings: Settings, report: Path) -> None:
    setups = {BASELINE: Setup()}
    if settings.agent:
        setups[AGENT] = agent_setup(settings.agent, settings.agent_options, report)
    if settings.other_agent:
        setups[OTHER] = agent_setup(settings.other_agent, settings.agent_options, report.with_stem(OTHER))
    setups |= {peer: setup for peer in peers if (setup := peer_setup(peer, row.case, row.jdk))}

    checksums = {}
    # Reversing every other round spreads a drift in the machine's speed over all contenders.
    for name in reversed(setups) if number % 2 else setups:
        _, nanos, checksums[name], *early = _run_jvm(row, name, setups[name], settings)
        row.rounds.setdefault(name, []).append(float(nanos))
        row.nanos[name] = min(row.rounds[name])
        if early:
            row.early_rounds.setdefault(name, []).append(float(early[0]))
    if len(set(checksums.values())) > 1:
        raise BenchError(f"the checksums of {row.case} differ on JDK {row.jdk} at size {row.size}: {checksums}")
    if settings.agent:
        _take_report(row, report)


def _java_command(row: Row, setup: Setup, settings: Settings) -> list[str]:
    program = program_of(row.case)
    return [
        *settings.launcher,
        str(jdk_home(row.jdk) / "bin/java"),
        *settings.jvm_flags,
        *program.jvm_flags,
        *setup.jvm_flags,
        *("-cp", search_path(setup.class_path_prefix + program.class_path), program.main_class),
        *(row.case, str(max(settings.effort(row).seconds, setup.least_seconds)), str(row.size)),
    ]


def _spark_command(row: Row, setup: Setup, settings: Settings) -> list[str]:
    environment = [f"JAVA_HOME={jdk_home(row.jdk)}", f"PYTHONPATH={output_of([ROOT / 'scripts/fetch-spark'])}"]
    arguments = [row.case, str(ROOT / ".cache/spark/data"), *settings.jvm_flags, *setup.jvm_flags]
    return [*settings.launcher, "env", *environment, sys.executable, spark_jobs.__file__, *arguments]


def _run_jvm(row: Row, name: str, setup: Setup, settings: Settings) -> list[str]:
    """The words that it printed: the case, its time, its checksum, and for a job its early time."""
    command = (_spark_command if group_of(row.case) == SPARK_GROUP else _java_command)(row, setup, settings)
    # Some libraries write logs where they run.
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    # A library may log before that line.
    words = done.stdout.strip().rpartition("\n")[2].split()
    if done.returncode != 0 or len(words) != 3 + is_job(row.case):
        raise BenchError(
            f"{row.case} failed under {name} on JDK {row.jdk} at size {row.size} (status {done.returncode}):\n"
            f"{done.stdout}{done.stderr}"
        )
    if name == AGENT:
        sys.stderr.write(done.stderr)
    return words


def _take_report(row: Row, report: Path) -> None:
    # Spark's executor may outlive its driver for a moment.
    deadline = time.monotonic() + 10
    while not report.exists() and time.monotonic() < deadline:
        time.sleep(0.1)
    loops = json.loads(report.read_text(encoding="utf-8"))["loops"]
    report.unlink()

    def slowest(key: str, so_far: int | None) -> int | None:
        times = [so_far, *(loop.get(key) for loop in loops)]
        return max((it for it in times if it is not None), default=None)

    # A loop that fills the input is hot too, so a case can have several statuses.
    row.statuses = sorted({*row.statuses, *(loop["status"] for loop in loops)})
    row.compile_micros = slowest("compile_micros", row.compile_micros)
    row.hot_to_running_millis = slowest("hot_to_running_millis", row.hot_to_running_millis)
