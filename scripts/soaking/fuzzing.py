"""Long runs of the fuzz targets and of the loop generators."""

import math
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from benchmark.tools import ROOT, BenchError, jdk_home, output_of

from .support import BUILD, Finding, Settings, java, run

CORPUS = ROOT / "fuzz/corpus"
TOOLS = ROOT / ".cache/cargo-fuzz"
GENERATOR = ["cargo", "run", "--quiet", "--package", "hotstub-tests", "--example", "loop-fuzz", "--"]
IN_PROCESS = ["run", "--quiet", "--release", "--package", "hotstub-in-process", "--example", "stub-fuzz", "--"]
LEAST_FIRINGS = 100
COMPILERS = ["javac", "javac-plain", "javac-parameters"]

# Each share of the loops runs on one JDK, with one instruction set and one collector.
SHARES = [
    (25, "", "G1"),
    (17, "isa=avx2", "G1"),
    (17, "", "Parallel"),
    (25, "isa=avx2", "Z"),
    (21, "", "Serial"),
]


@dataclass(frozen=True)
class Kind:
    name: str
    flags: tuple[str, ...]
    most_per_batch: int
    least_with_stub: float
    least_under_zgc: float


LOOPS = Kind("loops", (), 2500, 0.7, 0.7)
# Under ZGC, a nest over rows gets no stub.
NESTS = Kind("nests", ("--nests",), 500, 0.6, 0.25)
NEON = replace(LOOPS, name="neon-loops")
EVERYDAY = Kind("everyday-loops", ("--everyday",), 1000, 0.6, 0.6)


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


def _run_batch(kind: Kind, seed: int, count: int) -> tuple[int, int]:
    """How many of the loops failed, and how many ran a stub."""
    jdk, options, collector = SHARES[seed % len(SHARES)]
    share = [f"--seed={seed}", f"--jdk={jdk}", f"--options={options}", f"--jvm-flag=-XX:+Use{collector}GC"]
    sizes = [f"--loops={count}", "--trials=12", f"--compiler={COMPILERS[seed % len(COMPILERS)]}"]
    command = [*GENERATOR, *kind.flags, *share, *sizes]
    output = run(command, statuses=(0, 1)).output
    (BUILD / f"{kind.name}-{seed}.log").write_text(f"{shlex.join(command)}\n{output}", encoding="utf-8")
    found = re.search(r"\((\d+) of \d+\) of all\n(\d+) failures", output)
    if found is None:
        raise BenchError(f"{shlex.join(command)} gave no result:\n{output[-4000:]}")
    return int(found[2]), int(found[1])


def _in_jvms(kind: Kind, total: int) -> Iterator[Finding]:
    BUILD.mkdir(parents=True, exist_ok=True)
    rounds = math.ceil(total / len(SHARES) / kind.most_per_batch)
    count = math.ceil(total / len(SHARES) / rounds)
    # A batch keeps about one processor busy.
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        seeds = [range(1000 + share, 1000 + rounds * len(SHARES), len(SHARES)) for share in range(len(SHARES))]
        batches = [[pool.submit(_run_batch, kind, seed, count) for seed in own] for own in seeds]
        for (jdk, options, collector), own in zip(SHARES, batches, strict=True):
            failed, ran_a_stub = map(sum, zip(*(batch.result() for batch in own), strict=True))
            what = f"{rounds * count:,} {kind.name} on JDK {jdk}, {collector}, {options or 'widest vectors'}"
            measured = f"{failed} failures{'; see build/soak' if failed else ''}; {ran_a_stub:,} ran a stub"
            least = kind.least_under_zgc if collector == "Z" else kind.least_with_stub
            target = f"no failure, and {least:.0%} run a stub"
            yield Finding(what, measured, target, not failed and ran_a_stub > least * rounds * count)


def _in_process(kind: Kind, total: int, firings: int, cargo: str = "cargo") -> Iterator[Finding]:
    BUILD.mkdir(parents=True, exist_ok=True)
    sizes = [*kind.flags, f"--loops={total}", f"--firings={firings}", "--longest-call-every=1000"]
    output = run([cargo, *IN_PROCESS, "--seed=1000", *sizes, "--failures=20", "--details"], statuses=(0, 1)).output
    (BUILD / f"{kind.name}.log").write_text(output, encoding="utf-8")
    ran = re.search(r"^(\d+) different loops ran: (.*)", output, re.MULTILINE)
    rarest = re.search(r"^the rarest of (\d+) rules is (\w+), in (\d+) loops", output, re.MULTILINE)
    ended = re.search(r"^(\d+) failures in .*", output, re.MULTILINE)
    if not (ran and rarest and ended):
        raise BenchError(f"the run in process ended early:\n{output[-4000:]}")
    met = int(ended[1]) == 0 and int(ran[1]) >= total
    measured = f"{int(ran[1]):,} ran ({ran[2]}); {ended[0]}; see build/soak/{kind.name}.log"
    yield Finding(f"Generated and mutated {kind.name} in process", measured, f"{total:,}, no failure", met)
    if firings:
        measured = f"{rarest[2]}, in {int(rarest[3]):,} loops"
        yield Finding(f"The rarest of {rarest[1]} rules", measured, f"{firings}", int(rarest[3]) >= firings)


def generated_loops(settings: Settings) -> Iterator[Finding]:
    return _in_jvms(LOOPS, settings.loops)


def everyday_loops(settings: Settings) -> Iterator[Finding]:
    return _in_jvms(EVERYDAY, settings.loops)


def stubs_in_process(settings: Settings) -> Iterator[Finding]:
    return _in_process(LOOPS, settings.stubs, LEAST_FIRINGS)


def neon_in_process(settings: Settings) -> Iterator[Finding]:
    return _in_process(NEON, math.ceil(settings.stubs / 10), firings=1, cargo=str(ROOT / "scripts/arm-cargo"))


def generated_nests(settings: Settings) -> Iterator[Finding]:
    yield from _in_jvms(NESTS, math.ceil(settings.nests / 10))
    yield from _in_process(NESTS, settings.nests, firings=0)
