"""Runs the Spark commands of docs/fleet.md on a standalone cluster on loopback, which is given only the jar."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmark.tools import ROOT, BenchError, jdk_home, output_of

from .support import Finding, Settings, path_with, run, snippet

DEFAULTS = """
spark.ui.enabled false
spark.driver.host 127.0.0.1
spark.executor.cores 1
spark.deploy.maxExecutorRetries 3
"""


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def _variables(folder: Path, jdk: int) -> dict[str, str]:
    packages = Path(output_of([ROOT / "scripts/fetch-spark"]))
    (folder / "spark-defaults.conf").write_text(DEFAULTS, encoding="utf-8")
    return {
        "PATH": path_with(packages / "pyspark/bin", ROOT / "dist/bin"),
        "PYTHONPATH": os.pathsep.join([str(packages), str(ROOT / "scripts")]),
        "PYSPARK_PYTHON": sys.executable,
        "JAVA_HOME": str(jdk_home(jdk)),
        "SPARK_HOME": str(packages / "pyspark"),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_CONF_DIR": str(folder),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "localhost",
        "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
        "SPARK_MASTER_WEBUI_PORT": "0",
        "SPARK_WORKER_WEBUI_PORT": "0",
        "SPARK_WORKER_CORES": "2",
        "SPARK_WORKER_DIR": str(folder / "work"),
    }


@contextmanager
def _cluster(commands: str, folder: Path, variables: dict[str, str]) -> Iterator[None]:
    log = folder / "cluster.log"
    with log.open("w", encoding="utf-8") as out:
        shell = subprocess.Popen(
            ["bash", "-c", commands + "wait"],
            cwd=folder,
            env=os.environ | variables,
            stdout=out,
            stderr=out,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + 120
        while "Successfully registered with master" not in (text := log.read_text(encoding="utf-8")):
            if shell.poll() is not None or time.monotonic() > deadline:
                raise BenchError(f"the cluster did not start:\n{text[-4000:]}")
            time.sleep(0.2)
        yield
    finally:
        if shell.poll() is None:
            os.killpg(shell.pid, signal.SIGKILL)
        shell.wait()


def _on_cluster(jdk: int, folder: Path) -> Finding:
    port, variables = _free_port(), _variables(folder, jdk)
    start, submit = (snippet("fleet.md", it).replace("7077", str(port)) for it in ["A trial on one machine", "Spark"])
    shutil.copy(ROOT / "dist/lib/hotstub.jar", folder)
    shutil.copy(Path(__file__).with_name("pca_job.py"), folder / "job.py")
    with _cluster(start, folder, variables):
        commands = [f"spark-submit --master spark://127.0.0.1:{port} job.py", submit]
        plain, hooked = (run(["bash", "-e", "-c", it], folder, variables).output for it in commands)
    results = [re.findall(r"^result (\w+)", it, re.MULTILINE) for it in [plain, hooked]]
    is_same = bool(results[0]) and results[0] == results[1]
    (report,) = (json.loads(it.read_text(encoding="utf-8")) for it in folder.glob("hotstub-*.json"))
    iterations = sum(loop["iterations"] for loop in report["loops"] if loop["status"] == "accelerated")
    return Finding(
        f"PCA on a standalone cluster, JDK {jdk}",
        f"{'the same' if is_same else 'ANOTHER'} result; one report of {len(report['origins'])} executors, "
        + f"whose stubs ran {iterations:,} iterations",
        "the same result, both executors, and a stub runs",
        is_same and len(report["origins"]) == 2 and iterations > 0,
    )


def standalone_spark(settings: Settings) -> Iterator[Finding]:
    output_of([ROOT / "scripts/package"])
    for jdk in settings.jdks:
        with tempfile.TemporaryDirectory() as scratch:
            yield _on_cluster(jdk, Path(scratch))
