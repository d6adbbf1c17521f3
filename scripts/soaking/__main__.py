"""The command line of scripts/soak."""

import argparse
import sys
from collections.abc import Callable, Iterator

from benchmark.tools import BenchError, cpu_name

from . import cluster, cost, fuzzing, installing, judging, load, routines, suites
from .support import Finding, Settings

CHECKS: dict[str, Callable[[Settings], Iterator[Finding]]] = {
    "programs": cost.whole_programs,
    "start": cost.start_up,
    "classes": cost.class_loading,
    "archive": cost.archived_classes,
    "threads": cost.many_threads,
    "hopeless": judging.hopeless_loops,
    "pass": judging.one_pass,
    "pipelines": judging.many_pipelines,
    "load": load.safepoints,
    "suites": suites.published_tests,
    "snippets": installing.snippets,
    "install": installing.cargo_install,
    "spark": cluster.standalone_spark,
    "fuzz": fuzzing.fuzz_targets,
    "loops": fuzzing.generated_loops,
    "everyday": fuzzing.everyday_loops,
    "stubs": fuzzing.stubs_in_process,
    "neon": fuzzing.neon_in_process,
    "nests": fuzzing.generated_nests,
    "math": routines.same_bits,
}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="scripts/soak", description="Prints a Markdown table of figures, and fails if one misses its target."
    )
    add = parser.add_argument
    add("checks", nargs="*", metavar="CHECK", help=f"from: {', '.join(CHECKS)} (default: all, which takes hours)")
    add("--jdk", type=int, action="append", help="a JDK version; may be repeated (default: 17 and 25)")
    add("--rounds", type=int, default=10, help="runs for each timed figure (default: 10)")
    add("--fuzz-seconds", type=int, default=600, help="for each fuzz target (default: 600)")
    add("--loops", type=int, default=100_000, help="how many loops to generate (default: 100000)")
    add("--stubs", type=int, default=2_000_000, help="how many loops to run in process; a tenth as many for NEON")
    add("--nests", type=int, default=200_000, help="how many nests to run in process; a tenth as many run in JVMs")
    add("--arguments", type=int, default=1_000_000_000, help="for each function of Math (default: 1000000000)")
    add("--suite", default="", help="part of the name of a library whose tests to run (default: all)")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.checks if name not in CHECKS]:
        parser.error(f"there is no check {unknown[0]!r}")
    counts = ["rounds", "fuzz_seconds", "loops", "stubs", "nests", "arguments"]
    if wrong := [name for name in counts if getattr(arguments, name) < 1]:
        parser.error(f"--{wrong[0].replace('_', '-')} must be positive")
    settings = Settings(
        arguments.jdk or [17, 25],
        arguments.rounds,
        arguments.fuzz_seconds,
        arguments.loops,
        arguments.stubs,
        arguments.nests,
        arguments.arguments,
        arguments.suite,
    )

    print(f"{cpu_name()}\n\n| what | measured | target | verdict |\n|---|---|---|---|", flush=True)
    all_met = True
    for name in arguments.checks or CHECKS:
        for found in CHECKS[name](settings):
            print(
                f"| {found.what} | {found.measured} | {found.target} | {'met' if found.met else 'MISSED'} |", flush=True
            )
            all_met &= found.met
    return 0 if all_met else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (BenchError, OSError) as error:
        sys.exit(f"soak: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
