// Jars: job-colormath
@file:JvmName("ColormathPalette")

import com.github.ajalt.colormath.calculate.differenceCIE2000
import com.github.ajalt.colormath.model.RGB
import java.util.Random
import java.util.concurrent.Callable

/** Matches 2,000 colours to the nearest of a palette of 32 by CIEDE2000, with Colormath. */
fun prepare(): Callable<Int> {
    val random = Random(1)
    fun draw(count: Int) = List(count) { RGB.from255(random.nextInt(256), random.nextInt(256), random.nextInt(256)) }
    val palette = draw(32).map { it.toLAB() }
    val colours = draw(2000)
    return Callable {
        colours.map { it.toLAB() }.map { colour -> palette.indices.minBy { colour.differenceCIE2000(palette[it]) } }.hashCode()
    }
}
