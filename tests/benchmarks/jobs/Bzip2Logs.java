// Jars: job-compress
import java.io.*;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.commons.compress.compressors.bzip2.*;

/** Compresses 900 KB of logs with the bzip2 of Commons Compress, and expands them again. */
public final class Bzip2Logs {
    static Callable<Long> prepare() throws Exception {
        byte[] log = log(890_000);
        return () -> {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            try (OutputStream bzip2 = new BZip2CompressorOutputStream(out)) {
                bzip2.write(log);
            }
            byte[] packed = out.toByteArray();
            return crc(packed) * 31 + crc(new BZip2CompressorInputStream(new ByteArrayInputStream(packed)).readAllBytes());
        };
    }

    /** Lines of a web server's log. */
    private static byte[] log(int size) {
        Random random = new Random(1);
        String[] paths = {"/index.html", "/api/v2/orders/", "/static/app.js?v=", "/search?q=", "/users/", "/cart/items/"};
        String[] agents = {"Mozilla/5.0 (X11; Linux x86_64) Firefox/128.0", "curl/8.5.0", "Mozilla/5.0 (Macintosh) Safari/605.1.15"};
        StringBuilder text = new StringBuilder();
        for (long time = 1700000000000L; text.length() < size; time += random.nextInt(400)) {
            text.append("client-").append(random.nextInt(3000)).append(' ').append(time).append(" GET ")
                .append(paths[random.nextInt(6)]).append(random.nextInt(50000)).append(random.nextInt(20) == 0 ? " 404 " : " 200 ")
                .append(random.nextInt(90000)).append(' ').append(agents[random.nextInt(3)]).append('\n');
        }
        return text.toString().getBytes(java.nio.charset.StandardCharsets.US_ASCII);
    }

    private static long crc(byte[] bytes) {
        java.util.zip.CRC32 crc = new java.util.zip.CRC32();
        crc.update(bytes);
        return crc.getValue();
    }
}
