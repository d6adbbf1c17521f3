"""Loops whose heat or whose gain is easy to misjudge, timed with their warm-up."""

from collections.abc import Iterator

from .support import Finding, Run, Settings, java, race

SECONDS = "4"
HOPELESS = ["rare-arm", "accents-20", "accents-60", "short-words"]
MISJUDGED = ["cold-loop", "two-kinds", "exception", "long-then-short", "warp"]
RUNS = [*([case] for case in HOPELESS + MISJUDGED), ["short-words", "-XX:TieredStopAtLevel=1"]]


def _figure(run: Run) -> float:
    return float(run.output.split()[0])


def _checksum(output: str) -> str:
    return output.split()[1]


def hopeless_loops(settings: Settings) -> Iterator[Finding]:
    for jdk in settings.jdks:
        for case, *flags in RUNS:
            speed = race([*java(jdk), *flags], ["Hopeless", case, SECONDS], settings.rounds, _checksum).ratio(_figure)
            what = f"{' '.join([case, *flags])} for {SECONDS} s, JDK {jdk}"
            yield Finding(what, f"{speed} times as fast", "0.97", speed.mean >= 0.97)


def one_pass(settings: Settings) -> Iterator[Finding]:
    for jdk in settings.jdks:
        runs = race([*java(jdk), "-Xmx2g"], ["OnePass"], 1 + settings.rounds // 3, _checksum)
        speed = runs.ratio(lambda run: 1 / _figure(run))
        measured = f"{speed} times as fast ({_figure(runs.plain[0]) / 1e9:.1f} s without)"
        yield Finding(f"One pass over 1.5 GB, JDK {jdk}", measured, "2", speed.mean >= 2)


def many_pipelines(settings: Settings) -> Iterator[Finding]:
    for jdk in settings.jdks:
        runs = race(java(jdk), ["ManyPipelines", SECONDS], settings.rounds, _checksum)
        others, first = (
            runs.ratio(lambda run: 1 / _figure(run)),
            runs.ratio(lambda run: 1 / float(run.output.split()[2])),
        )
        what = f"49 pipelines beside one that gains, for {SECONDS} s, JDK {jdk}"
        yield Finding(what, f"{others} times as fast; that one {first}", "0.97", others.mean >= 0.97)
