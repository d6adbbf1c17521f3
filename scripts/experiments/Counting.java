/** Loops that look alike, and that C2 treats quite differently. */
public final class Counting {
    private Counting() {}

    public static void main(String[] arguments) {
        int[] totals = new int[1000];
        int[] values = new int[1000];
        java.util.Arrays.setAll(values, i -> i);
        long found = 0;
        for (int round = 0; round < 200_000; round++) {
            found += round(totals, values, round);
        }
        System.out.println(found + totals[7]);
    }

    private static int round(int[] totals, int[] values, int round) {
        int count = 1000 + round % 2;
        emptyInt(count);
        emptyLong(count);
        longBound(count);
        variableStride(count, 1 + round % 3);
        add(totals, values);
        // Nothing uses this result.
        sum(values);
        return indexOf(values, 900);
    }

    private static void emptyInt(int count) {
        for (int i = 0; i < count; i++) {}
    }

    private static void emptyLong(long count) {
        for (long i = 0; i < count; i++) {}
    }

    private static void longBound(long count) {
        for (int i = 0; i < count; i++) {}
    }

    private static void variableStride(int count, int stride) {
        for (int i = 0; i < count; i += stride) {}
    }

    private static void add(int[] totals, int[] values) {
        for (int i = 0; i < totals.length; i++) {
            totals[i] += values[i];
        }
    }

    private static int sum(int[] values) {
        int sum = 0;
        for (int value : values) {
            sum = 31 * sum + value;
        }
        return sum;
    }

    private static int indexOf(int[] values, int wanted) {
        for (int i = 0; i < values.length; i++) {
            if (values[i] == wanted) {
                return i;
            }
        }
        return -1;
    }
}
