// Jars: job-multik
@file:JvmName("MultikLayers")

import java.util.Random
import java.util.concurrent.Callable
import org.jetbrains.kotlinx.multik.api.d2array
import org.jetbrains.kotlinx.multik.api.linalg.dot
import org.jetbrains.kotlinx.multik.api.mk
import org.jetbrains.kotlinx.multik.ndarray.operations.map
import org.jetbrains.kotlinx.multik.ndarray.operations.plus

/** Runs a batch through two dense layers, with Multik's Kotlin engine. */
fun prepare(): Callable<Int> {
    val random = Random(1)
    val (batch, first, second, bias) = List(4) { mk.d2array(192, 192) { random.nextFloat() - 0.5f } }
    return Callable {
        val hidden = ((batch dot first) + bias).map { maxOf(it, 0f) }
        mk.math.sum(hidden dot second).hashCode()
    }
}
