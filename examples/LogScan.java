import java.nio.charset.StandardCharsets;
import java.util.Random;

/** Goes over a log again and again with the loops that anyone would write. Nothing here knows of hotstub. */
public final class LogScan {
    private static final int LOG_BYTES = 256 * 1024;
    private static final int PASSES = 12_000;

    private LogScan() {}

    public static void main(String[] args) {
        byte[] log = makeLog(), lower = new byte[log.length];
        long lines = 0, plainBytes = 0;
        int digest = 0;
        for (int pass = 0; pass < PASSES; pass++) {
            lines += countLines(log);
            plainBytes += firstNonAscii(log);
            toLowerCase(log, lower);
            digest += hash(lower);
        }
        System.out.println(lines + " lines, " + plainBytes + " ASCII bytes, digest " + Integer.toHexString(digest));
    }

    static int countLines(byte[] text) {
        int lines = 0;
        for (byte b : text) {
            if (b == '\n') lines++;
        }
        return lines;
    }

    static int firstNonAscii(byte[] text) {
        int i = 0;
        while (i < text.length && text[i] >= 0) i++;
        return i;
    }

    static void toLowerCase(byte[] from, byte[] to) {
        for (int i = 0; i < from.length; i++) {
            byte b = from[i];
            to[i] = b >= 'A' && b <= 'Z' ? (byte) (b + 32) : b;
        }
    }

    static int hash(byte[] data) {
        int hash = 0;
        for (byte b : data) hash = 31 * hash + b;
        return hash;
    }

    private static byte[] makeLog() {
        String[] methods = {"GET", "PUT", "POST", "DELETE"};
        Random random = new Random(1);
        StringBuilder log = new StringBuilder();
        while (log.length() < LOG_BYTES) {
            log.append(methods[random.nextInt(methods.length)]).append(" /Orders/").append(random.nextInt(1_000_000));
            log.append(" HTTP/1.1 200 ").append(random.nextInt(50_000)).append('\n');
        }
        return log.toString().getBytes(StandardCharsets.US_ASCII);
    }
}
