"""Installs hotstub in the two ways of docs/install.md, and runs that page's snippets as they stand."""

import json
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from benchmark.tools import ROOT, jars, jdk_home, output_of, search_path

from .support import SOURCES, Finding, Settings, path_with, programs, run, snippet

SERVICE = """
public class Service {
    public static void main(String[] args) {
        // The snippet
        sample.Lines.main(args);
    }
}
"""


def _accelerated(what: str, reports: list[Path]) -> Finding:
    loops = [loop for report in reports for loop in json.loads(report.read_text(encoding="utf-8"))["loops"]]
    iterations = sum(loop["iterations"] for loop in loops)
    return Finding(what, f"stubs ran {iterations:,} iterations", "a stub runs", iterations > 0)


def _references_exist(home: Path) -> Finding:
    pages = [home / "README.md", *home.glob("docs/*.md")]
    named = {path for page in pages for path in re.findall(r"\b(?:scripts|examples)/[\w/-]+", page.read_text("utf-8"))}
    missing = sorted(path for path in named if not any(home.glob(f"{path.rstrip('/')}*")))
    with zipfile.ZipFile(home / "lib/hotstub.jar") as jar:
        missing += {"META-INF/maven/hotstub/hotstub/pom.xml"} - set(jar.namelist())
    return Finding("the tarball", f"lacks {missing or 'nothing'}", "has what its docs name", not missing)


def snippets(_: Settings) -> Iterator[Finding]:
    output_of([ROOT / "scripts/package"])
    (tarball,) = (ROOT / "dist").glob("hotstub-*-linux-x86_64.tar.gz")
    maven = shutil.which("mvn") or f"{output_of([ROOT / 'scripts/conda-install', 'maven'])}/bin/mvn"
    gradle = Path(output_of([ROOT / "scripts/conda-install", "gradle=9"]))
    with tempfile.TemporaryDirectory(prefix="un dossier à part ") as scratch:
        run(["tar", "xzf", tarball], Path(scratch))
        home, jdk = Path(scratch, tarball.name.removesuffix(".tar.gz")), jdk_home(25)
        project = shutil.copytree(SOURCES / "project", Path(scratch, "project"))
        variables = {"PATH": path_with(home / "bin", jdk / "bin"), "JAVA_HOME": str(jdk), "LC_ALL": "C.UTF-8"}
        yield _references_exist(home)

        pom = project / "pom.xml"
        pom.write_text(
            pom.read_text("utf-8").replace("<!-- The snippet -->", snippet("install.md", "Maven Surefire")), "utf-8"
        )
        run([maven, "--batch-mode", "--quiet", "test"], project, variables)
        variables["HOTSTUB_AGENT"] = run(["hotstub", "agent-path"], project, variables).output.strip()
        run([maven, "--batch-mode", "--quiet", "test"], project, variables)
        yield _accelerated("Maven Surefire", list(project.glob("target/hotstub-*.json")))

        script = project / "build.gradle"
        script.write_text(script.read_text("utf-8") + snippet("install.md", "Gradle"), "utf-8")
        build = [f"{gradle}/bin/gradle", "--no-daemon", "--offline", f"-Pjunit={jars('junit')[0].parent}"]
        run([*build, "help"], project, {"JAVA_HOME": str(jdk), "LC_ALL": "C.UTF-8"})
        run([*build, "test"], project, variables)
        yield _accelerated("Gradle", list(project.glob("build/hotstub-*.json")))

        classes, jmh = project / "jmh-classes", search_path(jars("jmh"))
        run(
            ["javac", "-proc:full", "-cp", jmh, "-d", classes, *project.glob("src/[mj]*/java/*/*.java")],
            project,
            variables,
        )
        manifest = project / "manifest"
        manifest.write_text("Class-Path:" + "\n ".join(f" {jar.as_uri()}" for jar in jars("jmh")) + "\n", "utf-8")
        for name, main in [("benchmarks.jar", "org.openjdk.jmh.Main"), ("app.jar", "sample.Lines")]:
            run(["jar", "cfme", name, manifest, main, "-C", classes, "."], project, variables)
        carrying = ["java", "-cp", f"{home}/lib/hotstub.jar:{classes}", "Service.java"]
        (project / "Service.java").write_text(
            SERVICE.replace("// The snippet", snippet("fleet.md", "Services")), "utf-8"
        )
        run(carrying, project, variables)
        reports = list(project.glob("hotstub-*.json"))
        yield _accelerated("Hotstub.load", reports)
        for report in reports:
            report.unlink()
        for heading in ["JMH", "JAVA_TOOL_OPTIONS"]:
            run(["bash", "-e", "-c", snippet("install.md", heading)], project, variables)
            reports = list(project.glob("hotstub-*.json"))
            yield _accelerated(heading, reports)
            for report in reports:
                report.unlink()


def cargo_install(_: Settings) -> Iterator[Finding]:
    """Installs what has been committed."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        run(["git", "clone", "--quiet", ROOT, "checkout"], folder)
        run(["cargo", "install", "--locked", "--root", folder, "--git", (folder / "checkout").as_uri()], folder)
        shutil.rmtree(folder / "checkout")
        command = ["hotstub", "run", "--report", "report.json", "--", "java", "-cp", str(programs()), "Scanning"]
        run(command, folder, {"PATH": path_with(folder / "bin", jdk_home(17) / "bin"), "XDG_DATA_HOME": scratch})
        yield _accelerated("cargo install", [folder / "report.json"])
