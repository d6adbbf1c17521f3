"""The published tests of three libraries, with and without the agent."""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from benchmark.tools import jars

from .support import BUILD, Finding, Settings, agent_flag, java, run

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
    for jdk in settings.jdks:
        for tests in (jar for jar in jars("suites") if jar.name.endswith("-tests.jar")):
            plain, hooked = (_outcomes(jdk, tests, flags) for flags in ([], [agent_flag(f"eager,report={report}")]))
            differing = sorted(name for name in plain.keys() | hooked.keys() if plain.get(name) != hooked.get(name))
            loops = json.loads(report.read_text(encoding="utf-8"))["loops"]
            stubs = sum(loop["iterations"] > 0 for loop in loops if loop["class"].startswith("org.apache.commons."))
            passed = sum(outcome == "passed" for outcome in plain.values())
            yield Finding(
                f"{tests.stem}, JDK {jdk}",
                f"{len(plain):,} tests, {passed:,} pass without the agent, {len(differing)} differ; {stubs} stubs ran"
                + "".join(f"; {name}" for name in differing[:5]),
                "none differs",
                not differing and stubs > 0,
            )
