"""The repository's folders, and the outside programs that the benchmarks need."""

import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class BenchError(Exception):
    """A failure that the user sees as a message, without a traceback."""


def output_of(command: Sequence[str | Path]) -> str:
    """Runs a build step, whose own messages go to our stderr."""
    try:
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False, cwd=ROOT)
    except OSError as error:
        raise BenchError(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode != 0:
        raise BenchError(f"{command[0]} failed with status {done.returncode}")
    return done.stdout.strip()


@cache
def jdk_home(version: int) -> Path:
    return Path(output_of([ROOT / "scripts/find-jdk", str(version)]))


@cache
def jars(name: str) -> tuple[Path, ...]:
    return tuple(sorted(Path(output_of([ROOT / "scripts/fetch-jars", name])).glob("*.jar")))


def search_path(entries: Sequence[Path]) -> str:
    return ":".join(map(str, entries))


def build_agent() -> Path:
    output_of(["cargo", "build", "--release", "--quiet", "--package", "hotstub-agent"])
    return ROOT / "target/release/libhotstub.so"


def cpu_name() -> str:
    lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
    return next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
