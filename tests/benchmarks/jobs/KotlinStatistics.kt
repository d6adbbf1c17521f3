// Jars: job-kotlin-statistics
@file:JvmName("KotlinStatistics")

import java.util.Random
import java.util.concurrent.Callable
import org.nield.kotlinstatistics.geometricMean
import org.nield.kotlinstatistics.normalize
import org.nield.kotlinstatistics.sumOfSquares
import org.nield.kotlinstatistics.variance

/** Describes 20 columns of 20,000 measurements, with Kotlin Statistics. */
fun prepare(): Callable<Int> {
    val random = Random(1)
    val columns = List(20) { DoubleArray(20_000) { 1 + 9 * random.nextDouble() } }
    return Callable { columns.map { listOf(it.geometricMean(), it.variance(), it.normalize().sumOfSquares()) }.hashCode() }
}
