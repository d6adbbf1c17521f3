"""The command line of scripts/bench."""

import argparse
import math
import shlex
import sys
from pathlib import Path

from . import results, tables, workloads
from .contenders import CEILING, PEERS
from .measure import Effort, Settings, measure
from .results import Results, Row
from .targets import SIZES
from .tools import BenchError, build_agent, cpu_name

SMALLEST_SIZE = min(SIZES)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description="Times each case in separate JVMs with and without the agent, checks that the checksums agree, "
        "and prints Markdown tables. Progress goes to stderr.",
    )
    add = parser.add_argument
    add(
        "filters",
        nargs="*",
        metavar="CASE",
        help="part of a case's name, 'library', 'profile', 'job' or 'spark' (default: all but the last two)",
    )
    add("--jdk", type=int, action="append", help="a JDK version; may be repeated (default: 17 and 25)")
    add("--size", type=int, action="append", help="elements in each input; may be repeated (default: 16384)")
    add("--peer", choices=[*PEERS, "none"], action="append", help="may be repeated (default: ceiling)")
    add("--full", action="store_true", help="add the other sizes that have a target, for loop cases and without peers")
    add("--seconds", type=float, help="for each JVM (default: 2, and 7 for a job)")
    add("--rounds", type=int, help="JVMs for each figure (default: 3, and 8 for a job)")
    add("--options", default="", help="for the agent, such as isa=avx2")
    add("--agent", type=Path, metavar="FILE", help="a built libhotstub.so (default: build it with cargo)")
    add("--other-agent", type=Path, metavar="FILE", help="another build of libhotstub.so, as the contender 'other'")
    add("--no-agent", action="store_true", help="time only C2 and the peers")
    add("--jvm-flags", type=shlex.split, default=[], metavar="FLAGS", help="as in --jvm-flags=-XX:+UseZGC")
    add("--launcher", type=shlex.split, default=[], metavar="COMMAND", help="starts each JVM, as 'taskset -c 2,3'")
    add("--json", type=Path, metavar="FILE", help="also save the figures")
    add("--load", type=Path, nargs="+", metavar="FILE", help="print saved figures instead of measuring")
    add("--list", action="store_true", help="print the names of the chosen cases")
    arguments = parser.parse_args()
    if any(value is not None and not 0 < value < math.inf for value in (arguments.rounds, arguments.seconds)):
        parser.error("--rounds and --seconds must be positive")
    if any(size < SMALLEST_SIZE for size in arguments.size or []):
        parser.error(f"--size must be at least {SMALLEST_SIZE}")
    for flag, library in [("--agent", arguments.agent), ("--other-agent", arguments.other_agent)]:
        if library and not library.is_file():
            parser.error(f"{flag}: {library} is not a file")
    if arguments.json and not arguments.json.parent.is_dir():
        parser.error(f"--json: {arguments.json.parent} is not a folder")
    return arguments


def _choose_cases(filters: list[str]) -> list[str]:
    def matches(text: str, case: str) -> bool:
        return text in case or text == workloads.group_of(case)

    cases = workloads.all_cases()
    for text in filters:
        if not any(matches(text, case) for case in cases):
            raise BenchError(f"no case matches {text!r}; see --list")
    if not filters:
        return [case for case in cases if not workloads.is_job(case)]
    return [case for case in cases if any(matches(text, case) for text in filters)]


def _run(arguments: argparse.Namespace) -> Results:
    cases = _choose_cases(arguments.filters)
    jobs = list(filter(workloads.is_job, cases))
    sizes = arguments.size or [workloads.DEFAULT_SIZE]
    peers = [peer for peer in arguments.peer or [CEILING] if peer != "none"]
    plan: list[tuple[Row, list[str]]] = []
    for jdk in arguments.jdk or [17, 25]:
        plan += [(Row(case, jdk, size), peers) for size in sizes for case in cases if case not in jobs]
        plan += [(Row(case, jdk, workloads.DEFAULT_SIZE), peers) for case in jobs]
        if arguments.full:
            loops = [case for case in cases if workloads.group_of(case) in workloads.LOOP_GROUPS]
            plan += [(Row(case, jdk, size), []) for size in SIZES if size not in sizes for case in loops]

    agent = None if arguments.no_agent else (arguments.agent or build_agent()).resolve()
    settings = Settings(
        cases=Effort(arguments.seconds or 2, arguments.rounds or 3),
        jobs=Effort(arguments.seconds or 7, arguments.rounds or 8),
        agent=agent,
        other_agent=arguments.other_agent and arguments.other_agent.resolve(),
        agent_options=arguments.options,
        jvm_flags=arguments.jvm_flags,
        launcher=arguments.launcher,
    )
    measure(plan, settings)
    efforts = (f"the fastest of {settings.cases}; " if jobs != cases else "") + (
        f"{settings.jobs} for each job; " if jobs else ""
    )
    method = (
        f"{cpu_name()}; {efforts}"
        f"agent options: {settings.agent_options or 'none'}; JVM flags: {shlex.join(settings.jvm_flags) or 'none'}."
    )
    return Results(method, [row for row, _ in plan])


def main() -> None:
    arguments = _parse_arguments()
    if arguments.list:
        print("\n".join(_choose_cases(arguments.filters)))
        return
    measured = results.load(arguments.load) if arguments.load else _run(arguments)
    print(tables.render(measured))
    if arguments.json:
        measured.save(arguments.json)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
