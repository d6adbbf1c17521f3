import hotstub.Intrinsic;

public class Marked {
    @Intrinsic(library = "sums", symbol = "crc16")
    static int checksum(byte[] data, int seed) {
        return data[0] + seed;
    }

    @Intrinsic(library = "sums", symbol = "scale", critical = true)
    static void scale(double factor, float[] from, float[] to, long to_length, boolean signed, char[] é) {
        store(to, (float) (from[0] * factor));
    }

    static void store(float[] values, float value) {
        values[0] = value;
    }

    @Intrinsic(library = "odd*/", symbol = "now")
    static long now() {
        return 0;
    }

    @Intrinsic(library = "bad", symbol = "named")
    static int named(String name) {
        return 0;
    }

    @Intrinsic(library = "bad", symbol = "x(); int y")
    static void injected() {}
}
