"""Builds the programs of tests/benchmarks, once for each version of their sources, and lists their cases."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from . import spark_jobs
from .tools import ROOT, jars, jdk_home, output_of, search_path

SOURCES = ROOT / "tests/benchmarks"
BUILDS = ROOT / ".cache/bench"
DEFAULT_SIZE = 16_384
OLDEST_JDK = 17
VECTOR_MODULE = "--add-modules=jdk.incubator.vector"
LOOP_GROUPS = ("search", "reduce", "map", "object", "control")
NEST_GROUP = "nest"
SMALL_GROUP = "small"
COLUMN_GROUP = "column"
MIXED_GROUP = "mixed"
SOLVER_GROUPS = ("wave", "lines", "sparse", "complex", "objects", "cells")
EVERYDAY_GROUPS = ("small-objects", "stream", "image", "math", "block")
JOB_GROUP = "job"
SPARK_GROUP = "spark"
PROFILE_VARIANTS = ("plain", "profiled", "literal")


def group_of(case: str) -> str:
    family, _, name = case.partition("/")
    if name in PROFILE_VARIANTS:
        return "profile"
    return family if family in _programs() or family in (JOB_GROUP, SPARK_GROUP) else "library"


@dataclass(frozen=True)
class Program:
    main_class: str
    class_path: tuple[Path, ...]
    jvm_flags: tuple[str, ...] = ()

    def cases(self) -> list[str]:
        listing = self.class_path[0] / "cases.txt"
        if not listing.exists():
            java = jdk_home(OLDEST_JDK) / "bin/java"
            names = output_of([java, "-cp", search_path(self.class_path), self.main_class, "--list"])
            listing.write_text(names, encoding="utf-8")
        return listing.read_text(encoding="utf-8").split()


def _built(sources: Sequence[Path], recipe: str, build: Callable[[str], object]) -> Path:
    digest = hashlib.sha256(recipe.encode())
    for source in sources:
        digest.update(source.read_bytes())
    folder = BUILDS / digest.hexdigest()[:16]
    if not folder.exists():
        BUILDS.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=BUILDS) as scratch:
            unfinished = Path(scratch, "output")
            unfinished.mkdir()
            build(str(unfinished))
            shutil.move(unfinished, folder)
    return folder


def _classes(folders: Sequence[str | Path], flags: Sequence[str] = (), jdk: int = OLDEST_JDK) -> Path:
    sources = sorted(source for folder in folders for source in (SOURCES / folder).rglob("*.java"))
    return _compiled(sources, flags, jdk)


def _compiled(sources: Sequence[Path], flags: Sequence[str], jdk: int = OLDEST_JDK) -> Path:
    javac = [str(jdk_home(jdk) / "bin/javac"), "-g", "-proc:none", *flags]
    return _built(sources, str(javac), lambda output: output_of([*javac, "-d", output, *sources]))


@cache
def _own_program(main_class: str, folder: str) -> Program:
    return Program(main_class, (_classes(["common", folder]),))


@cache
def library_program() -> Program:
    libraries = jars("libraries")
    return Program("LibraryCases", (_classes(["common", "libraries"], ["-cp", search_path(libraries)]), *libraries))


@cache
def profile_program() -> Program:
    return Program("ProfileCases", (_classes(["common", "profiles", ROOT / "java/api/src/hotstub"]),))


@cache
def job_program(name: str) -> Program:
    """A job's first lines name its set in tests/jars.xml, and any flags that it needs."""
    (source,) = SOURCES.glob(f"jobs/{name}.*")
    header = dict(re.findall(r"^// (Jars|Flags): (.*)$", source.read_text(encoding="utf-8"), re.MULTILINE))
    libraries = jars(header["Jars"]) if "Jars" in header else ()
    # Gradle does not lint these, as it would have to fetch every library. Two checks would be about the libraries.
    flags = ["-Xlint:all,-path,-classfile", "-Werror", "-cp", search_path(libraries)]
    shared = [
        SOURCES / path for path in ("jobs/Job.java", "common/Matrices.java", "common/Photo.java", "common/Prose.java")
    ]
    classes = [_compiled([*shared, source] if source.suffix == ".java" else shared, flags)]
    if source.suffix != ".java":
        command: list[str | Path] = [ROOT / "scripts/compile-jvm", source, search_path(libraries)]
        classes.append(_built([source], str(libraries), lambda output: output_of([*command, output])))
    return Program("Job", (*classes, *libraries), tuple(header.get("Flags", "").split()))


@cache
def _programs() -> dict[str, Callable[[], Program]]:
    """By group, for all but the jobs."""

    def own(groups: Sequence[str], main_class: str, folder: str) -> dict[str, Callable[[], Program]]:
        return dict.fromkeys(groups, partial(_own_program, main_class, folder))

    return {
        **own(LOOP_GROUPS, "LoopCases", "loops"),
        **own([NEST_GROUP, SMALL_GROUP], "NestCases", "nests"),
        **own([COLUMN_GROUP], "ColumnCases", "columns"),
        **own([MIXED_GROUP], "MixedCases", "mixed"),
        **own(SOLVER_GROUPS, "SolverCases", "solvers"),
        **own(EVERYDAY_GROUPS, "EverydayCases", "everyday"),
        "library": library_program,
        "profile": profile_program,
    }


def all_cases() -> list[str]:
    programs = dict.fromkeys(build() for build in _programs().values())
    jobs = sorted(source.stem for source in SOURCES.glob("jobs/*") if source.stem != "Job")
    whole = [f"{JOB_GROUP}/{name}" for name in jobs] + [f"{SPARK_GROUP}/{name}" for name in spark_jobs.NAMES]
    return [case for program in programs for case in program.cases()] + whole


def is_job(case: str) -> bool:
    return group_of(case) in (JOB_GROUP, SPARK_GROUP)


def program_of(case: str) -> Program:
    return job_program(case.partition("/")[2]) if is_job(case) else _programs()[group_of(case)]()


@cache
def ceiling_classes(folder: str) -> Path:
    return _classes([folder])


@cache
def ceiling_library_folder(folder: str, *flags: str) -> Path:
    (source,) = (SOURCES / folder).glob("*.c")
    include = jdk_home(OLDEST_JDK) / "include"
    gcc = ["gcc", "-O3", "-march=haswell", *flags, "-shared", "-fPIC", f"-I{include}", f"-I{include}/linux"]
    return _built([source], str(gcc), lambda to: output_of([*gcc, source, "-o", f"{to}/lib{source.stem}.so"]))


@cache
def vector_api_classes(jdk: int) -> Path:
    return _classes(["vector-api"], [VECTOR_MODULE], jdk)
