"""The ways of running a case that are compared, each as what it adds to a `java` command."""

from dataclasses import dataclass
from pathlib import Path

from . import workloads
from .tools import jars, search_path

BASELINE, AGENT, CEILING, VECTOR_API, GRAAL = "c2", "hotstub", "ceiling", "vector-api", "graal"
# Another build of the agent.
OTHER = "other"
PEERS = (CEILING, VECTOR_API, GRAAL)

GRAAL_JDK = 25
# Graal is Java code here, so the JVM has to warm the compiler up before the compiler gets to the case.
GRAAL_SECONDS = 6.0

VECTOR_API_CASES = frozenset(
    {
        "search/index-of",
        "search/contains",
        "search/json-escape",
        "search/match-length",
        "search/is-sorted",
        "reduce/count-lines",
        "reduce/polynomial-hash",
        "reduce/dot-product",
        "reduce/arg-max",
        "map/to-lower-case",
        "map/to-gray",
        "map/leaky-relu",
    }
)


@dataclass(frozen=True)
class Setup:
    jvm_flags: tuple[str, ...] = ()
    # A `Loops` or `Nests` class here hides the plain one.
    class_path_prefix: tuple[Path, ...] = ()
    least_seconds: float = 0.0


def agent_setup(library: Path, options: str, report: Path) -> Setup:
    return Setup((f"-agentpath:{library}=report={report}" + (f",{options}" if options else ""),))


def _ceiling_setup(folder: str, c_flags: tuple[str, ...], jvm_flags: tuple[str, ...] = ()) -> Setup:
    library_path = f"-Djava.library.path={workloads.ceiling_library_folder(folder, *c_flags)}"
    return Setup((library_path, *jvm_flags), (workloads.ceiling_classes(folder),))


def peer_setup(peer: str, case: str, jdk: int) -> Setup | None:
    """None where the peer has no version of the case."""
    if peer == CEILING and workloads.group_of(case) in ("search", "reduce", "map"):
        return _ceiling_setup("ceiling", ("-funroll-loops",))
    if peer == CEILING and workloads.group_of(case) == workloads.NEST_GROUP:
        # The C code follows references, so it needs them plain, and a collector that one pinned array holds still.
        heap = ("-XX:-UseCompressedOops", "-XX:+UseParallelGC")
        return _ceiling_setup("nest-ceiling", ("-ffp-contract=off", "-fno-math-errno"), heap)
    if peer == VECTOR_API and case in VECTOR_API_CASES:
        return Setup((workloads.VECTOR_MODULE,), (workloads.vector_api_classes(jdk),))
    if peer == GRAAL and jdk == GRAAL_JDK:
        flags = ("-XX:+UnlockExperimentalVMOptions", "-XX:+EnableJVMCI", "-XX:+UseJVMCICompiler")
        return Setup((*flags, f"--upgrade-module-path={search_path(jars('graal'))}"), least_seconds=GRAAL_SECONDS)
    return None
