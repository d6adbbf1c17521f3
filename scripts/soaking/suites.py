"""The published tests of four libraries, with and without the agent."""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from benchmark.tools import jars

from .support import BUILD, Finding, Settings, agent_flag, java, programs, run

# The libraries' own builds open these packages.
OPENED = [
    f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in ("lang", "lang.reflect", "util", "time", "io")
]

# Some of Compress's tests need an OSGi container.
SELECTION = ["--include-classname=.*Test", "--exclude-package=org.apache.commons.compress.osgi"]


def _outcomes(jdk: int, tests: Path, flags: list[str]) -> dict[str, str]:
    """Each test's name, with `passed`, `failure`, `error` or `skipped`."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # The tests read their data as files, from where Maven would have it.
        classes = folder / "target/test-classes"
        with zipfile.ZipFile(tests) as archive:
            archive.extractall(classes)
        shutil.copytree(classes, folder / "src/test/resources")
        others = [jar for jar in jars("suites") if not jar.name.endswith("-tests.jar")]
        launcher = [
            *java(jdk, classes, *others),
            "-Xverify:all",
            "-Xmx3g",
            f"-Djava.io.tmpdir={folder}",
            *OPENED,
            *flags,
        ]
        console = ["org.junit.platform.console.ConsoleLauncher", "execute", "--details=none", "--reports-dir=results"]
        run([*launcher, *console, *SELECTION, f"--scan-classpath={classes}"], folder, statuses=(0, 1))
        outcomes = {}
        for results in (folder / "results").glob("*.xml"):
            for case in ElementTree.parse(results).iter("testcase"):
                # Its first line is the test's unique id, which has no argument values in it.
                name = case.findtext("system-out", "").strip().partition("\n")[0]
                outcomes[name] = next((it.tag for it in case if not it.tag.startswith("system-")), "passed")
        return outcomes


def published_tests(settings: Settings) -> Iterator[Finding]:
    report = BUILD / "suite.json"
    programs()  # Compiled here, or both runs would do it at once.
    for jdk in settings.jdks:
        for tests in (jar for jar in jars("suites") if jar.name.endswith("-tests.jar") and settings.suite in jar.name):
            with ThreadPoolExecutor() as pool:
                plain, hooked = pool.map(partial(_outcomes, jdk, tests), [[], [agent_flag(f"eager,report={report}")]])
            differing = sorted(name for name in plain.keys() | hooked.keys() if plain.get(name) != hooked.get(name))
            loops = json.loads(report.read_text(encoding="utf-8"))["loops"]
            ran = [loop for loop in loops if loop["iterations"] and loop["class"].startswith("org.apache.commons.")]
            stubs, nests = len(ran), sum(loop["reason"].startswith("nest") for loop in ran)
            passed = sum(outcome == "passed" for outcome in plain.values())
            broken = sum("internal error" in loop["reason"] for loop in loops)
            yield Finding(
                f"{tests.stem}, JDK {jdk}",
                f"{len(plain):,} tests, {passed:,} pass without the agent, {len(differing)} differ; "
                + f"{stubs} stubs ran, {nests} of them nests; {broken} internal errors"
                + "".join(f"; {name}" for name in differing[:5]),
                "none differs",
                not differing and not broken and stubs > 0,
            )
