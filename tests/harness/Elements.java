package harness;

/** Reads and writes any primitive array, much faster than reflection does. */
final class Elements {
    private Elements() {}

    static boolean areReal(Object array) {
        return array instanceof float[] || array instanceof double[];
    }

    /** Every NaN gives the same bits, since Java does not say which NaN an operation returns. */
    static long bits(Object array, int index) {
        if (array instanceof byte[] a) return a[index];
        if (array instanceof int[] a) return a[index];
        if (array instanceof char[] a) return a[index];
        if (array instanceof short[] a) return a[index];
        if (array instanceof long[] a) return a[index];
        if (array instanceof float[] a) return Float.floatToIntBits(a[index]);
        if (array instanceof double[] a) return Double.doubleToLongBits(a[index]);
        return ((boolean[]) array)[index] ? 1 : 0;
    }

    static void setInteger(Object array, int index, long value) {
        if (array instanceof byte[] a) a[index] = (byte) value;
        else if (array instanceof int[] a) a[index] = (int) value;
        else if (array instanceof char[] a) a[index] = (char) value;
        else if (array instanceof short[] a) a[index] = (short) value;
        else if (array instanceof long[] a) a[index] = value;
        else if (array instanceof boolean[] a) a[index] = !Values.isQuiet(value) && (value & 2) == 0;
        else setReal(array, index, value);
    }

    static void setReal(Object array, int index, double value) {
        if (array instanceof float[] a) a[index] = (float) value;
        else ((double[]) array)[index] = value;
    }
}
