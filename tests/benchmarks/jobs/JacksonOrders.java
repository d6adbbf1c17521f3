// Jars: job-jackson
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;

/** Writes 15,000 orders as JSON with Jackson and reads them back. */
public final class JacksonOrders {
    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        Order[] orders = new Order[15000];
        for (int n = 0; n < orders.length; n++) {
            List<Line> lines = new ArrayList<>();
            for (int i = random.nextInt(4); i >= 0; i--) lines.add(new Line("SKU-" + random.nextInt(100000), 1 + random.nextInt(5), random.nextInt(20000) / 100.0));
            orders[n] = new Order(n, new java.util.UUID(random.nextLong(), random.nextLong()).toString(), words(random, 3 + random.nextInt(50)), lines);
        }
        ObjectMapper mapper = new ObjectMapper();
        return () -> {
            byte[] json = mapper.writeValueAsBytes(orders);
            return crc(json) + mapper.readValue(json, Order[].class)[777].hashCode();
        };
    }

    public record Line(String sku, int count, double price) { }

    public record Order(long id, String customer, String note, List<Line> lines) { }

    private static String words(Random random, int count) {
        String[] words = "the order was shipped from our warehouse and should arrive within three days please contact support if anything is missing".split(" ");
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < count; i++) text.append(i == 0 ? "" : " ").append(words[random.nextInt(words.length)]);
        return text.toString();
    }

    private static long crc(byte[] bytes) {
        java.util.zip.CRC32 crc = new java.util.zip.CRC32();
        crc.update(bytes);
        return crc.getValue();
    }
}
