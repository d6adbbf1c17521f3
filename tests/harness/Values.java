package harness;

import java.lang.reflect.Array;
import java.util.SplittableRandom;

/** Draws numbers and fills arrays. */
final class Values {
    private static final long[] INTEGER_EDGES = {
        0, 0, 1, -1, -1, 2, '\n', 31, 32, '"', '\\', 127, -127, 128, -128, -129, 255, 256, 0x141, 0x7ff, 0x800, 0xd800,
        Short.MAX_VALUE, Short.MIN_VALUE, 0x8000, 0xffff, 0x1_0000, 0x1_0041, (1 << 24) + 1, Integer.MAX_VALUE,
        Integer.MIN_VALUE, Integer.MIN_VALUE + 1, 0xffff_ffffL, 0x1_0000_0041L, (1L << 53) + 1, Long.MAX_VALUE,
        Long.MIN_VALUE,
    };
    private static final double[] REAL_EDGES = {
        0.0, -0.0, 0.0, -0.0, Double.NaN, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 1, -1, 0.5,
        -0.5, 2.5, 255.5, -128.5, 65_536, 0x1p31, -0x1p31, 0x1p31 - 1, 0x1p63, -0x1p63, Float.MAX_VALUE,
        -Float.MAX_VALUE, Float.MIN_VALUE, Double.MAX_VALUE, Double.MIN_VALUE,
    };
    private static final int FIRST_QUIET = '#', LAST_QUIET = '~';

    private Values() {}

    static boolean isQuiet(long value) {
        return value >= FIRST_QUIET && value <= LAST_QUIET && value != '\\';
    }

    static long integerEdge(SplittableRandom random) {
        return INTEGER_EDGES[random.nextInt(INTEGER_EDGES.length)];
    }

    static double realEdge(SplittableRandom random) {
        return REAL_EDGES[random.nextInt(REAL_EDGES.length)];
    }

    static double wildReal(SplittableRandom random) {
        return Math.scalb(random.nextDouble(-1, 1), random.nextInt(8) == 0 ? random.nextInt(-70, 70) : 9);
    }

    static void setEdge(Object array, int index, SplittableRandom random) {
        if (Elements.areReal(array)) Elements.setReal(array, index, realEdge(random));
        else Elements.setInteger(array, index, integerEdge(random));
    }

    /** Arrays filled from equal {@code random}s hold equal values, whatever their lengths. */
    static void fill(Object array, Pattern pattern, long key, SplittableRandom random) {
        int length = Array.getLength(array);
        long start = random.nextLong(), slope = random.nextInt(-4, 5);
        // A constant array also equals itself at every offset.
        boolean constant = random.nextInt(3) == 0;
        for (int i = 0; i < length; i++) {
            switch (pattern) {
                case WILD, KEYLESS -> setWild(array, i, pattern == Pattern.KEYLESS, key, random);
                case QUIET -> Elements.setInteger(array, i, quiet(random.nextInt()));
                case SAME -> Elements.setInteger(array, i, quiet(constant ? start : random.nextInt()));
                case SORTED -> Elements.setInteger(array, i, quiet(constant ? start : Math.min(i / 37, 90)));
                case EDGES -> setEdge(array, i, random);
                case ONE_EDGE -> setEdge(array, i, new SplittableRandom(start));
                case SMALL -> Elements.setInteger(array, i, random.nextInt(-2, 6));
                case SLOPE -> Elements.setInteger(array, i, (byte) start + slope * i / 3);
            }
        }
    }

    private static void setWild(Object array, int index, boolean avoidKey, long key, SplittableRandom random) {
        if (Elements.areReal(array)) {
            Elements.setReal(array, index, wildReal(random));
        } else {
            long value = random.nextLong();
            Elements.setInteger(array, index, avoidKey && (byte) value == (byte) key ? value + 1 : value);
        }
    }

    private static int quiet(long draw) {
        int value = FIRST_QUIET + Math.floorMod(draw, LAST_QUIET - FIRST_QUIET + 1);
        return isQuiet(value) ? value : value + 1;
    }
}
