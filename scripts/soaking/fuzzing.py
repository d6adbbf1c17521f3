"""Long runs of the fuzz targets and of the loop generator."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmark.tools import ROOT, jdk_home, output_of

from .support import BUILD, Finding, Settings, java, run

CORPUS = ROOT / "fuzz/corpus"
TOOLS = ROOT / ".cache/cargo-fuzz"
GENERATOR = ["cargo", "run", "--quiet", "--package", "hotstub-tests", "--example", "loop-fuzz", "--"]

# Each share of the loops runs on one JDK, with one instruction set and one collector.
SHARES = [
    (25, "", "G1"),
    (17, "isa=avx2", "G1"),
    (17, "", "Parallel"),
    (25, "isa=avx2", "Z"),
    (21, "", "Serial"),
]


def _seed_corpora() -> None:
    classes = BUILD / "seeds"
    run([*GENERATOR, "--loops=120", "--trials=1", "--jdk=17", "--options=", f"--folder={classes}"])
    sources = [
        *(ROOT / "java/api/src/hotstub").rglob("*.java"),
        *(ROOT / "tests/programs/profiles").glob("*.java"),
        *(ROOT / "tests/programs/intrinsics").glob("*.java"),
        *(ROOT / "scripts/experiments").glob("*.java"),
    ]
    output_of([jdk_home(17) / "bin/javac", "-g", "-d", classes / "classes", *sources])
    for target in ["class_files", "front_end", "options", "logs"]:
        (CORPUS / target).mkdir(parents=True, exist_ok=True)
    for target in ["class_files", "front_end"]:
        for file in (classes / "classes").glob("*.class"):
            shutil.copy(file, CORPUS / target)
    valid = "report=%p.json,verbose,include=a.*,exclude=?,eager,isa=avx2,perf-map,check-intrinsics,disable-intrinsic=f"
    (CORPUS / "options/valid").write_text(valid, encoding="utf-8")
    logging = ["-Xbatch", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", "-XX:-DisplayVMOutput"]
    for jdk in [17, 25]:
        for program, methods in [("Counting", "*"), ("Calls", "step")]:
            only = [f"-XX:CompileCommand={command},{program}::{methods}" for command in ("compileonly", "print")]
            log = f"-XX:LogFile={CORPUS}/logs/{program}-{jdk}"
            run([*java(jdk, classes / "classes"), *logging, *only, log, program])


def _cargo_fuzz() -> Path:
    if found := shutil.which("cargo-fuzz", path=f"{TOOLS / 'bin'}{os.pathsep}{os.environ['PATH']}"):
        return Path(found)
    output_of(["cargo", "install", "--locked", "--debug", "--root", TOOLS, "cargo-fuzz"])
    return TOOLS / "bin/cargo-fuzz"


def fuzz_targets(settings: Settings) -> Iterator[Finding]:
    _seed_corpora()
    # The code under test is safe Rust, so a sanitiser would only slow it down.
    flags = ["--sanitizer=none", "--codegen-units=16", "--debug-assertions"]
    run([_cargo_fuzz(), "build", *flags])
    for target in run([_cargo_fuzz(), "list"]).output.split():
        longest = 300_000 if target == "logs" else 16_000
        limits = [f"-max_total_time={settings.fuzz_seconds}", "-timeout=10", f"-max_len={longest}"]
        output = run([_cargo_fuzz(), "run", *flags, target, "--", *limits], statuses=(0, 1)).output
        done = re.search(r"Done (\d+) runs in (\d+) second", output)
        measured = f"{int(done[1]):,} inputs in {done[2]} s" if done else f"see fuzz/artifacts/{target}"
        yield Finding(f"Fuzzing {target}", measured, "no finding", done is not None)


def generated_loops(settings: Settings) -> Iterator[Finding]:
    count = -(-settings.loops // len(SHARES))
    for seed, (jdk, options, collector) in enumerate(SHARES, start=1000):
        share = [f"--seed={seed}", f"--jdk={jdk}", f"--options={options}", f"--jvm-flag=-XX:+Use{collector}GC"]
        output = run([*GENERATOR, *share, f"--loops={count}", "--trials=12"], statuses=(0, 1)).output
        (BUILD / f"loops-{seed}.log").write_text(output, encoding="utf-8")
        *_, tally, failures = output.splitlines()
        what = f"{count:,} loops of seed {seed}, JDK {jdk}, {collector}, {options or 'widest vectors'}"
        yield Finding(what, f"{failures.partition(';')[0]}; {tally}", "no failure", failures.startswith("0 failures"))
