/** Loops as Scala has them. */
object ScalaLoops {
  final case class Point(x: Float, y: Float) {
    def -(other: Point): Point = Point(x - other.x, y - other.y)
    def length: Float = math.sqrt((x * x + y * y).toDouble).toFloat
  }

  def clip(in: Array[Float], out: Array[Float]): Unit = for (i <- in.indices) out(i) = if (in(i) > 0.5f) 0.5f else in(i)

  def countBelow(values: Array[Int], limit: Int): Int = {
    var count = 0
    values.foreach(value => if (value < limit) count += 1)
    count
  }

  def order(a: Array[Int], b: Array[Int], out: Array[Int]): Unit = {
    var i = 0
    while (i < out.length) {
      require(a(i) >= 0, s"element $i is negative")
      out(i) = (a(i), b(i)) match {
        case (0, _)          => -1
        case (x, y) if x < y => y - x
        case (x, _)          => x
      }
      i += 1
    }
  }

  def distances(xs: Array[Float], ys: Array[Float], from: Point, out: Array[Float]): Unit =
    for (i <- 0 until out.length) out(i) = (Point(xs(i), ys(i)) - from).length

  def main(args: Array[String]): Unit = {
    val random = new java.util.Random(1)
    val (a, b, ints) = (Array.fill(4000)(random.nextInt(99)), Array.fill(4000)(random.nextInt(99)), new Array[Int](4000))
    val (xs, ys, floats) = (Array.fill(4000)(random.nextFloat()), Array.fill(4000)(random.nextFloat()), new Array[Float](4000))
    for (_ <- List.range(0, 3)) {
      clip(xs, floats)
      println(java.util.Arrays.hashCode(floats))
      distances(xs, ys, Point(1, 2), floats)
      println(java.util.Arrays.hashCode(floats))
      order(a, b, ints)
      println(s"${java.util.Arrays.hashCode(ints)} ${countBelow(a, 40)}")
    }
    a(3000) = -1
    println(scala.util.Try(order(a, b, ints)))
  }
}
