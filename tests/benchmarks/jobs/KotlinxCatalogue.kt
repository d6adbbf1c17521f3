// Jars: job-kotlinx-json
@file:JvmName("KotlinxCatalogue")

import java.util.Random
import java.util.concurrent.Callable
import kotlinx.serialization.builtins.ListSerializer
import kotlinx.serialization.json.*

/** Writes a catalogue of 5,000 products as JSON, parses it and values the stock, with kotlinx.serialization. */
fun prepare(): Callable<Double> {
    val random = Random(1)
    val products = List(5000) { id ->
        buildJsonObject {
            put("name", "Product number $id in size ${random.nextInt(50)}")
            put("price", random.nextInt(50_000) / 100.0)
            put("stock", random.nextInt(200))
            putJsonArray("tags") { repeat(4) { add("tag-${random.nextInt(300)}") } }
        }
    }
    val serializer = ListSerializer(JsonObject.serializer())
    return Callable {
        Json.decodeFromString(serializer, Json.encodeToString(serializer, products))
            .sumOf { it.getValue("price").jsonPrimitive.double * it.getValue("stock").jsonPrimitive.int }
    }
}
