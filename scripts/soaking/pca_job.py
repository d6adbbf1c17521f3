"""A Spark program that knows nothing of hotstub. It prints a digest of every bit of some principal components."""

import hashlib

from benchmark.spark_jobs import inputs


def main() -> None:
    from pyspark.ml.feature import PCA
    from pyspark.ml.functions import array_to_vector
    from pyspark.sql import SparkSession

    spark = SparkSession.builder.getOrCreate()
    points = inputs(spark)["points"]().select(array_to_vector("x").alias("features")).cache()
    components = [PCA(k=8, inputCol="features").fit(points).pc.toArray().tolist() for _ in range(3)]
    print("result", hashlib.sha256(repr(components).encode()).hexdigest())
    spark.stop()


if __name__ == "__main__":
    main()
