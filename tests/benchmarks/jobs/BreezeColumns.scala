// Jars: job-breeze
import breeze.linalg._
import breeze.numerics.abs
import java.util.concurrent.Callable

/** Centres and scales the columns of a table, and counts its outliers, with Breeze. */
object BreezeColumns {
  def prepare(): Callable[Int] = {
    val random = new java.util.Random(1)
    val table = DenseMatrix.fill(4000, 100)(random.nextGaussian())
    () =>
      (0 until table.cols).map { index =>
        val column = table(::, index)
        val centred = column - sum(column) / column.length
        val scaled = centred / (max(centred) - min(centred))
        (sum(scaled *:* scaled), argmax(scaled), (abs(scaled) >:> 0.3).activeSize)
      }.hashCode
  }
}
