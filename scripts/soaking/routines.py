"""Compares the bits of Math's functions with and without the agent."""

import json
from collections.abc import Iterator

from .support import BUILD, Finding, Settings, agent_flag, java, run


def same_bits(settings: Settings) -> Iterator[Finding]:
    report = BUILD / "routines.json"
    for jdk in settings.jdks:
        program = ["RoutineBits", str(settings.arguments)]
        plain = run([*java(jdk), *program]).output.splitlines()
        for isa in ["", ",isa=avx2"]:
            flag = agent_flag(f"eager,include=RoutineBits,report={report}{isa}")
            hooked = run([*java(jdk), flag, *program]).output.splitlines()
            functions = {line.split()[0] for line in plain}
            loops = [it for it in json.loads(report.read_text())["loops"] if it["method"] in functions]
            ran = [it for it in loops if it["iterations"] >= 0.99 * settings.arguments]
            different = [line.split()[0] for line in plain if line not in hooked]
            what = (
                f"{settings.arguments:,} arguments for each function, JDK {jdk}, {ran[0]['isa'] if ran else 'no stub'}"
            )
            measured = f"{len(ran)} functions ran in stubs; differences: {', '.join(different) or 'none'}"
            yield Finding(what, measured, "none", bool(ran) and not different)
            # This processor has nothing wider, so the second run would be the same.
            if ran and ran[0]["isa"] == "avx2":
                break
