"""Stubs back to back on huge arrays and matrices, beside a thread that allocates in a tight heap."""

import json
import re
from collections.abc import Iterator
from itertools import product
from statistics import quantiles

from .support import BUILD, Finding, Settings, agent_flag, java, run

PROGRAMS = {"searches": "Pressure", "a 2,000 by 2,000 product": "ProductPressure"}


def _reaching_millis(jdk: int, program: str, flags: list[str]) -> list[float]:
    """Of the second half of the safepoints, when the loops have their stubs. An OutOfMemoryError ends the check."""
    log = BUILD / "safepoints.log"
    run(
        [
            *java(jdk),
            "-Xmx192m",
            "-XX:+ExitOnOutOfMemoryError",
            f'-Xlog:safepoint:file="{log}"::filecount=0',
            *flags,
            program,
        ]
    )
    times = re.findall(r"Reaching safepoint: (\d+) ns", log.read_text(encoding="utf-8"))
    return [int(nanos) / 1e6 for nanos in times[len(times) // 2 :]]


def safepoints(settings: Settings) -> Iterator[Finding]:
    report = BUILD / "pressure.json"
    for jdk, (work, program) in product(settings.jdks, PROGRAMS.items()):
        for collector in ["G1", "Parallel", "Serial"]:
            flag = f"-XX:+Use{collector}GC"
            plain, hooked = (
                _reaching_millis(jdk, program, [flag, *more]) for more in ([], [agent_flag(f"report={report}")])
            )
            iterations = sum(loop["iterations"] for loop in json.loads(report.read_text(encoding="utf-8"))["loops"])
            without, within = (quantiles(times, n=100)[94] for times in (plain, hooked))
            yield Finding(
                f"Time to safepoint beside {work}, {collector}, JDK {jdk}",
                f"{within:.2f} ms against {without:.2f} ms; stubs ran {iterations:,} iterations",
                "95th percentile under 1 ms more",
                within - without < 1 and iterations > 0,
            )
