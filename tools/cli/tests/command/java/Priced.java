import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32;

/**
 * Uses a few intrinsics, and prints a cost that depends only on its flags, so that experiments on it need no clock.
 * Its arguments are pairs of a word and what happens if a flag has that word: a cost, "output", "echo" or "crash".
 */
public class Priced {
    static long work(CRC32 crc, String a, String b, int i) {
        crc.update(i);
        return (a.equals(b) ? 1 : 0) + Integer.bitCount(i) + Long.numberOfLeadingZeros(i) + (long) Math.sin(i);
    }

    public static void main(String[] rules) throws IOException {
        CRC32 crc = new CRC32();
        String a = "some text", b = new String(a.toCharArray());
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            sum += work(crc, a, b, i);
        }
        int cost = 100;
        for (String word : new String(Files.readAllBytes(Path.of("/proc/self/cmdline"))).split("\0")) {
            for (int i = 0; i < rules.length; i += 2) {
                if (word.startsWith("-") && word.contains(rules[i])) {
                    switch (rules[i + 1]) {
                        case "output" -> sum++;
                        case "echo" -> {
                            System.out.println("cost " + System.getProperty("variable"));
                            return;
                        }
                        case "crash" -> throw new IllegalStateException("told to crash");
                        default -> cost += Integer.parseInt(rules[i + 1]);
                    }
                }
            }
        }
        System.out.printf("sum %d, cost %d%n", sum, cost);
    }
}
