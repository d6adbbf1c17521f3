"""What the agent costs where it cannot help."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmark.tools import ROOT, jars, jdk_home, output_of, search_path

from .support import BUILD, SOURCES, Command, Finding, Settings, java, programs, race

MEGABYTES_LIMIT = 30


def whole_programs(settings: Settings) -> Iterator[Finding]:
    sources = sorted(path for path in (ROOT / "java/api/src/hotstub").rglob("*.java"))
    commands: dict[str, Command] = {
        "javac": ["com.sun.tools.javac.Main", "-Xlint:all", "-d", BUILD / "compiled", *sources],
        "H2": ["org.h2.tools.RunScript", "-url", "jdbc:h2:mem:", "-showResults", "-script", SOURCES / "joins.sql"],
        "Rhino": ["org.mozilla.javascript.tools.shell.Main", SOURCES / "script.js"],
    }
    for jdk in settings.jdks:
        for name, program in commands.items():
            runs = race(java(jdk, *jars("programs")), program, settings.rounds)
            speed = runs.ratio(lambda run: 1 / run.processor_seconds)
            measured = f"{speed} of its speed in processor time ({runs.plain[0].processor_seconds:.1f} s without)"
            yield Finding(f"{name}, JDK {jdk}", measured, "0.98", speed.mean >= 0.98)


def start_up(settings: Settings) -> Iterator[Finding]:
    for jdk in settings.jdks:
        # The JVM refuses to start with this flag if it cannot share class data.
        launcher = [*java(jdk), "-Xshare:on"]
        millis = 1000 * race(launcher, ["Hello"], 5 * settings.rounds).added(lambda run: run.seconds)
        yield Finding(f"Hello world, JDK {jdk}", f"{millis:+.1f} ms", "15 ms", millis <= 15)

        added = race(launcher, ["Scanning"], 2).added(lambda run: run.megabytes)
        yield Finding(f"Memory with stubs, JDK {jdk}", f"{added:+.0f} MB", "30 MB", added < MEGABYTES_LIMIT)


def _real_jars() -> list[Path]:
    return [*jars("libraries"), *jars("corpus"), *jars("programs")]


def class_loading(settings: Settings) -> Iterator[Finding]:
    for jdk in settings.jdks:
        # A heap of fixed size keeps the collector's choices out of the figures for memory.
        launcher = [*java(jdk), "-XX:+UseSerialGC", "-Xms400m", "-Xmx400m", "-XX:+AlwaysPreTouch"]
        for count, rounds in [(10_000, 2 * settings.rounds), (100_000, 1 + settings.rounds // 10)]:
            runs = race(launcher, ["ManyClasses", str(count), *_real_jars()], rounds)
            time, added = runs.ratio(lambda run: run.seconds), runs.added(lambda run: run.megabytes)
            # The larger count is there to show that the cost is linear, and has too few rounds to show more.
            most_time, most_memory = 1.03 if count == 10_000 else 1.25, MEGABYTES_LIMIT * count // 10_000
            yield Finding(
                f"{count:,} classes, JDK {jdk}",
                f"{time} of the time ({runs.plain[0].seconds:.1f} s without), {added:+.0f} MB",
                f"{most_time}, {most_memory} MB",
                time.mean <= most_time and added < most_memory,
            )


def archived_classes(settings: Settings) -> Iterator[Finding]:
    """HotSpot reads an archived class from its jar after all, once an agent asks to see class files."""
    own, archive = BUILD / "programs.jar", BUILD / "classes.jsa"
    output_of([jdk_home(17) / "bin/jar", "--create", "--file", own, "-C", programs(), "."])
    program: Command = ["ManyClasses", "10000", *_real_jars()]
    for jdk in settings.jdks:
        launcher: Command = [jdk_home(jdk) / "bin/java", "-DonClassPath=true", "-cp", search_path([own, *_real_jars()])]
        output_of([*launcher, f"-XX:ArchiveClassesAtExit={archive}", *program])
        plain = race(launcher, program, settings.rounds).plain
        runs = race([*launcher, "-Xshare:on", f"-XX:SharedArchiveFile={archive}"], program, settings.rounds)
        time = runs.ratio(lambda run: run.seconds)
        least = [min(run.seconds for run in each) for each in (runs.plain, plain)]
        measured = f"{time} of the time ({least[0]:.1f} s without the agent, {least[1]:.1f} s without the archive too)"
        yield Finding(f"10,000 archived classes, JDK {jdk}", measured, "1.03", time.mean <= 1.03)


def many_threads(settings: Settings) -> Iterator[Finding]:
    for jdk in settings.jdks:
        runs = race(java(jdk), ["ManyThreads", "idle", "2000"], settings.rounds)
        time = runs.ratio(lambda run: run.seconds)
        yield Finding(f"2,000 idle threads, JDK {jdk}", f"{time} of the time", "1.03", time.mean <= 1.03)
        if jdk >= 21:
            yield _virtual_threads(jdk, settings.rounds)


def _virtual_threads(jdk: int, rounds: int) -> Finding:
    """HotSpot reports each switch to JVMTI once it has any agent, so the target is to add nothing to that."""
    program = ["ManyThreads", "virtual", "100000"]
    over_none, over_empty = (
        race([*java(jdk), *flags], program, rounds).ratio(lambda run: run.seconds) for flags in ([], [_empty_agent()])
    )
    measured = f"{over_none} of the time without an agent, {over_empty} of that with an empty one"
    return Finding(f"100,000 virtual threads, JDK {jdk}", measured, "1.03 of the latter", over_empty.mean <= 1.03)


@cache
def _empty_agent() -> str:
    include, library = jdk_home(17) / "include", BUILD / "libempty.so"
    output_of(["gcc", "-shared", "-fPIC", f"-I{include}", f"-I{include}/linux", SOURCES / "empty.c", "-o", library])
    return f"-agentpath:{library}"
