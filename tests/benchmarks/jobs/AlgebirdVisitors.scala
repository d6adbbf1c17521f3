// Jars: job-algebird
import com.twitter.algebird.HyperLogLogMonoid
import java.util.concurrent.Callable

/** Counts the distinct visitors of each of 30 days, and of each week among them, with Algebird's HyperLogLog. */
object AlgebirdVisitors {
  def prepare(): Callable[Int] = {
    val random = new java.util.Random(1)
    val visits = Vector.fill(30, 2000)(s"user-${random.nextInt(40000)}".getBytes("UTF-8"))
    val sketches = new HyperLogLogMonoid(12)
    () => {
      val days = visits.map(day => sketches.sum(day.map(sketches.create)))
      val weeks = days.sliding(7).map(week => sketches.sum(week))
      (days ++ weeks).map(_.approximateSize.estimate).hashCode
    }
  }
}
