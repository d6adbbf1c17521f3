// Jars: job-spire
import java.util.concurrent.Callable
import spire.implicits._
import spire.math.Polynomial

/** Multiplies two polynomials of degree 2,000, and evaluates the product at 500 points, with Spire. */
object SpirePolynomials {
  def prepare(): Callable[Int] = {
    val random = new java.util.Random(1)
    def draw() = Polynomial.dense(Array.fill(2001)(random.nextGaussian()))
    val (first, second) = (draw(), draw())
    () => {
      val product = first * second
      java.util.Arrays.hashCode(Array.tabulate(500)(point => product(point / 500.0)))
    }
  }
}
