@file:JvmName("KotlinLoops")

data class Point(val x: Float, val y: Float) {
    operator fun minus(other: Point) = Point(x - other.x, y - other.y)

    val length get() = kotlin.math.sqrt(x * x + y * y)
}

fun clip(values: FloatArray, out: FloatArray) = values.forEachIndexed { i, value -> out[i] = value.coerceIn(0.2f, 0.5f) }

fun weigh(values: IntArray, limit: Int) = values.sumOf { if (it < limit) 3L * it else 0L }

fun order(a: IntArray, b: IntArray, out: IntArray) {
    for (i in out.indices) {
        require(a[i] >= 0) { "element $i is negative" }
        val (low, high) = if (a[i] < b[i]) a[i] to b[i] else b[i] to a[i]
        out[i] = high - 2 * low
    }
}

fun distances(xs: FloatArray, ys: FloatArray, from: Point, out: FloatArray) {
    for ((i, x) in xs.withIndex()) out[i] = (Point(x, ys[i]) - from).length
}

fun main() {
    val random = java.util.Random(1)
    val (a, b, ints) = List(3) { IntArray(4000) { random.nextInt(99) } }
    val (xs, ys, floats) = List(3) { FloatArray(4000) { random.nextFloat() } }
    repeat(3) {
        clip(xs, floats)
        println(floats.contentHashCode())
        distances(xs, ys, Point(1f, 2f), floats)
        println(floats.contentHashCode())
        order(a, b, ints)
        println("${ints.contentHashCode()} ${weigh(a, 40)}")
    }
    a[3000] = -1
    println(runCatching { order(a, b, ints) }.exceptionOrNull()?.message)
}
