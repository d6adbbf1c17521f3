"""Times one MLlib or SQL job on a Spark cluster with one executor, on loopback.

`spark_jobs.py spark/NAME DATA_FOLDER [EXECUTOR_JAVA_OPTION ...]` prints `NAME STEADY CHECKSUM EARLY`. The figures are
nanoseconds of the tasks' processor time: for the last of three steps, and the mean of all. The checksum covers every
bit of a result that Spark itself repeats. The first run writes its input as Parquet. All data is made in the JVM, so no
Python worker runs.
"""

import hashlib
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

Spark: TypeAlias = Any
Frame: TypeAlias = Any
Model: TypeAlias = Any
Weights: TypeAlias = Any
Step: TypeAlias = Callable[[], object]

NAMES = ("kmeans", "kmeans-block", "logreg", "mlp", "pca", "als", "word2vec", "q1", "q6", "like")
STEPS = 3


def uniform(*keys: object) -> str:
    """SQL for a repeatable double in [0, 1)."""
    return f"(pmod(xxhash64({', '.join(map(str, keys))}), 1000003) / 1000003D)"


def inputs(spark: Spark) -> dict[str, Callable[[], Frame]]:
    def points(rows: int, width: int) -> Frame:
        return spark.range(0, rows, 1, 1).selectExpr(
            "cast(id % 10 as double) label",
            f"transform(sequence(1, {width}), j -> {uniform('id', 'j')} + 0.15 * {uniform('id % 10', 'j', 7)}) x",
        )

    vocabulary = "carefully final deposits special requests ironic packages slyly pending accounts bold express"
    words = ",".join(f"'{word}'" for word in vocabulary.split())
    comment = ", ".join(f"elt(1 + cast(pmod(xxhash64(id, {20 + k}), 12) as int), {words})" for k in range(6))
    return {
        "points": lambda: points(20_000, 256),
        "ratings": lambda: spark.range(0, 200_000, 1, 1).selectExpr(
            "cast(id % 3000 as int) user",
            "cast(pmod(xxhash64(id), 1000) as int) item",
            f"cast(1 + 4 * {uniform('id', 1)} as float) rating",
        ),
        "text": lambda: spark.range(0, 6_000, 1, 1).selectExpr(
            f"transform(sequence(1, 30), j -> concat('w', cast(pow(5000, {uniform('id', 'j')}) as int))) words"
        ),
        "lineitem": lambda: spark.range(0, 6_000_000, 1, 1).selectExpr(
            "cast(1 + pmod(xxhash64(id, 1), 50) as double) quantity",
            f"round(900 + 100000 * {uniform('id', 2)}, 2) price",
            "pmod(xxhash64(id, 3), 11) / 100D discount",
            "pmod(xxhash64(id, 4), 9) / 100D tax",
            "elt(1 + cast(pmod(xxhash64(id, 5), 3) as int), 'A', 'N', 'R') flag",
            "elt(1 + cast(pmod(xxhash64(id, 6), 2) as int), 'F', 'O') status",
            "date_add(date'1992-01-01', cast(pmod(xxhash64(id, 7), 2526) as int)) shipped",
            f"concat_ws(' ', {comment}) comment",
        ),
    }


def jobs(spark: Spark, table: Callable[..., Frame]) -> dict[str, Callable[[], Step]]:
    """Maps each name to a function that does untimed set-up and returns the timed step."""
    from pyspark.ml.classification import LogisticRegression, MultilayerPerceptronClassifier
    from pyspark.ml.clustering import KMeans
    from pyspark.ml.feature import PCA, Word2Vec
    from pyspark.ml.functions import array_to_vector
    from pyspark.ml.recommendation import ALS

    def cached(frame: Frame) -> Frame:
        frame.cache().count()
        return frame

    def points() -> Frame:
        return cached(table("points").select("label", array_to_vector("x").alias("features")))

    def fit(
        estimator: Callable[[], Model], data: Callable[[], Frame], result: Callable[[Model], object]
    ) -> Callable[[], Step]:
        def prepare() -> Step:
            frame = data()
            return lambda: result(estimator().fit(frame))

        return prepare

    def sql(query: str, copies: int) -> Callable[[], Step]:
        def prepare() -> Step:
            table("lineitem", copies).createOrReplaceTempView("lineitem")
            return lambda: spark.sql(query).collect()

        return prepare

    def centres(model: Model) -> object:
        return [c.tolist() for c in model.clusterCenters()]

    def rough_norm(weights: Weights) -> object:
        """Spark's BLAS sums with the Vector API, in an order that depends on what the JIT has compiled so far."""
        return f"{abs(weights.toArray()).sum():.5e}"

    def rough_factors(model: Model) -> object:
        """For the same reason."""
        (total,) = model.itemFactors.selectExpr("sum(aggregate(features, 0D, (sum, x) -> sum + abs(x)))").first()
        return f"{total:.5e}"

    def word_vectors(model: Model) -> object:
        return sorted((row.word, row.vector.toArray().tolist()) for row in model.getVectors().collect())

    return {
        "kmeans": fit(lambda: KMeans(k=64, maxIter=5, tol=0, seed=1, initMode="random"), points, centres),
        "kmeans-block": fit(
            lambda: KMeans(k=64, maxIter=10, tol=0, seed=1, initMode="random", solver="block"), points, centres
        ),
        "logreg": fit(
            lambda: LogisticRegression(maxIter=20, tol=0, regParam=1e-4),
            points,
            lambda m: rough_norm(m.coefficientMatrix),
        ),
        "mlp": fit(
            lambda: MultilayerPerceptronClassifier(layers=[256, 128, 10], maxIter=3, tol=0, seed=1),
            points,
            lambda m: rough_norm(m.weights),
        ),
        "pca": fit(
            lambda: PCA(k=8, inputCol="features", outputCol="out"),
            lambda: cached(points().union(points()).union(points())),
            lambda m: m.pc.toArray().tolist(),
        ),
        "als": fit(
            lambda: ALS(rank=64, maxIter=2, seed=1, numUserBlocks=1, numItemBlocks=1),
            lambda: cached(table("ratings")),
            rough_factors,
        ),
        "word2vec": fit(
            lambda: Word2Vec(vectorSize=200, minCount=1, seed=1, inputCol="words", outputCol="out"),
            lambda: cached(table("text")),
            word_vectors,
        ),
        "q1": sql(
            """select flag, status, sum(quantity), sum(price), sum(price * (1 - discount)),
                     sum(price * (1 - discount) * (1 + tax)), avg(discount), count(*) from lineitem
                     where shipped <= date'1998-09-02' group by flag, status order by flag, status""",
            3,
        ),
        "q6": sql(
            """select sum(price * discount) from lineitem where shipped >= date'1994-01-01'
                     and shipped < date'1995-01-01' and discount between 0.05 and 0.07 and quantity < 24""",
            8,
        ),
        "like": sql("select count(*), sum(length(comment)) from lineitem where comment like '%special requests%'", 2),
    }


def start(data: Path, executor_options: list[str]) -> Spark:
    import pyspark
    from pyspark.sql import SparkSession

    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="localhost",
        SPARK_SCALA_VERSION="2.13",
        SPARK_HOME=str(Path(pyspark.__file__).parent),
        PYSPARK_PYTHON=sys.executable,
    )
    settings = {
        "spark.master": "local-cluster[1,1,2048]",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.master.rest.enabled": "false",
        "spark.deploy.maxExecutorRetries": "3",
        "spark.executor.memory": "2g",
        "spark.driver.memory": "2g",
        "spark.log.level": "ERROR",
        "spark.sql.shuffle.partitions": "1",
        "spark.default.parallelism": "1",
        "spark.sql.warehouse.dir": str(data / "warehouse"),
        "spark.executor.extraJavaOptions": shlex.join(executor_options),
    }
    return SparkSession.builder.config(map=settings).getOrCreate()


def task_nanos(spark: Spark, counted: dict[int, int]) -> int:
    """The processor time of all tasks so far. `counted` keeps that of stages which Spark may have forgotten."""
    context, gateway = spark._jsc.sc(), spark.sparkContext._gateway
    context.listenerBus().waitUntilEmpty()
    newest_first = context.statusStore().stageList(None, False, False, gateway.new_array(gateway.jvm.double, 0), None)
    stages = newest_first.iterator()
    while stages.hasNext() and (stage := stages.next()).stageId() not in counted:
        counted[stage.stageId()] = stage.executorCpuTime()
    return sum(counted.values())


def main() -> None:
    name, data = sys.argv[1].partition("/")[2], Path(sys.argv[2])
    spark = start(data, sys.argv[3:])

    def table(name: str, copies: int = 1) -> Frame:
        if not (data / name / "_SUCCESS").exists():
            inputs(spark)[name]().write.mode("overwrite").parquet(str(data / name))
        return spark.read.parquet(*[str(data / name)] * copies)

    try:
        step, digest, times = jobs(spark, table)[name](), hashlib.sha256(), []
        counted: dict[int, int] = {}
        for _ in range(STEPS):
            before = task_nanos(spark, counted)
            digest.update(repr(step()).encode())
            times.append(task_nanos(spark, counted) - before)
        print(name, times[-1], digest.hexdigest()[:16], sum(times) // STEPS)
    finally:
        spark.stop()


if __name__ == "__main__":
    main()
