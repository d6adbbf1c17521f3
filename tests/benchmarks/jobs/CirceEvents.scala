// Jars: job-circe
import io.circe.Codec
import io.circe.parser.decode
import io.circe.syntax._
import java.util.concurrent.Callable

/** Writes 5,000 events as JSON and decodes them again, with circe. */
object CirceEvents {
  final case class Event(time: Long, user: String, amount: Double, items: List[Int])
  implicit val codec: Codec[Event] =
    Codec.forProduct4("time", "user", "amount", "items")(Event.apply)(event => (event.time, event.user, event.amount, event.items))

  def prepare(): Callable[Int] = {
    val random = new java.util.Random(1)
    val events = List.tabulate(5000) { i =>
      Event(1700000000000L + 250L * i, s"user-${random.nextInt(900)}", random.nextInt(50000) / 100.0, List.fill(5)(random.nextInt(9999)))
    }
    () => decode[List[Event]](events.asJson.noSpaces).toTry.get.hashCode
  }
}
