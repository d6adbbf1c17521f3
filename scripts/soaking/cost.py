"""What the agent costs where it cannot help."""

from collections.abc import Iterator
from functools import cache

from benchmark.tools import ROOT, jars, jdk_home, output_of

from .support import BUILD, SOURCES, Command, Finding, Run, Settings, agent_flag, java, race

MEGABYTES_LIMIT = 30
# Two minima of the same command differ by about this much.
NOISE = 1.03


def _without_and_with(launcher: Command, program: Command, rounds: int) -> list[Run]:
    return race([[*launcher, *program], [*launcher, agent_flag(), *program]], rounds)


def whole_programs(settings: Settings) -> Iterator[Finding]:
    sources = sorted(path for path in (ROOT / "java/api/src/hotstub").rglob("*.java"))
    commands: dict[str, Command] = {
        "javac": ["com.sun.tools.javac.Main", "-Xlint:all", "-d", BUILD / "compiled", *sources],
        "H2": ["org.h2.tools.RunScript", "-url", "jdbc:h2:mem:", "-showResults", "-script", SOURCES / "joins.sql"],
        "Rhino": ["org.mozilla.javascript.tools.shell.Main", SOURCES / "script.js"],
    }
    for jdk in settings.jdks:
        for name, program in commands.items():
            plain, hooked = _without_and_with(java(jdk, *jars("programs")), program, settings.rounds)
            speed = plain.seconds / hooked.seconds
            measured = f"{speed:.3f} of its speed ({plain.seconds:.2f} s without)"
            yield Finding(f"{name}, JDK {jdk}", measured, "0.98", speed >= 0.98)


def start_up(settings: Settings) -> Iterator[Finding]:
    for jdk in settings.jdks:
        # The JVM refuses to start with this flag if it cannot share class data.
        launcher = [*java(jdk), "-Xshare:on"]
        plain, hooked = _without_and_with(launcher, ["Hello"], 5 * settings.rounds)
        millis = 1000 * (hooked.seconds - plain.seconds)
        yield Finding(f"Hello world, JDK {jdk}", f"{millis:+.1f} ms", "15 ms", millis <= 15)

        plain, hooked = _without_and_with(launcher, ["Scanning"], 2)
        added = hooked.megabytes - plain.megabytes
        yield Finding(f"Memory with stubs, JDK {jdk}", f"{added:+.0f} MB", "30 MB", added < MEGABYTES_LIMIT)


def class_loading(settings: Settings) -> Iterator[Finding]:
    real_jars = [*jars("libraries"), *jars("corpus"), *jars("programs")]
    for jdk in settings.jdks:
        # A heap of fixed size keeps the collector's choices out of the figures for memory.
        launcher = [*java(jdk), "-XX:+UseSerialGC", "-Xms400m", "-Xmx400m", "-XX:+AlwaysPreTouch"]
        usual_micros = 0.0
        for count, rounds in [(10_000, 2 * settings.rounds), (100_000, 1 + settings.rounds // 3)]:
            plain, hooked = _without_and_with(launcher, ["ManyClasses", str(count), *real_jars], rounds)
            percent, added = 100 * (hooked.seconds / plain.seconds - 1), hooked.megabytes - plain.megabytes
            micros, limit = 1e6 * (hooked.seconds - plain.seconds) / count, MEGABYTES_LIMIT * count // 10_000
            measured = f"{percent:+.1f}% of {plain.seconds:.2f} s ({micros:.0f} µs each), {added:+.0f} MB"
            if count == 10_000:
                usual_micros, target, is_quick = micros, "5%", percent <= 5
            else:
                target, is_quick = "at most twice the time for each", percent <= 5 or micros <= 2 * usual_micros
            yield Finding(
                f"{count:,} classes, JDK {jdk}", measured, f"{target}, {limit} MB", is_quick and added < limit
            )


@cache
def _empty_agent() -> str:
    include, library = jdk_home(17) / "include", BUILD / "libempty.so"
    output_of(["gcc", "-shared", "-fPIC", f"-I{include}", f"-I{include}/linux", SOURCES / "empty.c", "-o", library])
    return f"-agentpath:{library}"


def many_threads(settings: Settings) -> Iterator[Finding]:
    for jdk in settings.jdks:
        for kind, count in [("idle", 2_000), ("virtual", 100_000)][: 2 if jdk >= 21 else 1]:
            launcher, program = java(jdk), ["ManyThreads", kind, str(count)]
            empty, hooked = race(
                [[*launcher, flag, *program] for flag in (_empty_agent(), agent_flag())], settings.rounds
            )
            ratio = hooked.seconds / empty.seconds
            measured = f"{ratio:.3f} of an empty agent's time"
            yield Finding(
                f"{count:,} {kind} threads, JDK {jdk}", measured, f"1, give or take {NOISE - 1:.0%}", ratio <= NOISE
            )
