package hotstub.profiles;

/** The text of a state, which a profile and its inlined twin share. */
final class Formats {
    private Formats() {}

    static String ofFloat(int bits) {
        return "value == (float)" + Float.intBitsToFloat(bits) + " (raw " + Integer.toHexString(bits) + ")";
    }

    static String ofDouble(long bits) {
        return "value == (double)" + Double.longBitsToDouble(bits) + " (raw " + Long.toHexString(bits) + ")";
    }

    static String ofClass(Class<?> type) {
        return type == null ? "a class that is unloaded" : "value.getClass() == " + simpleName(type) + ".class";
    }

    static String ofObject(Object value) {
        return "value == " + simpleName(value.getClass()) + "@" + Integer.toHexString(System.identityHashCode(value));
    }

    static String ofOutcomes(boolean wasTrue, boolean wasFalse) {
        return "wasTrue=" + wasTrue + ", wasFalse=" + wasFalse;
    }

    static String ofCounts(long trueCount, long falseCount) {
        if (trueCount == 0 && falseCount == 0) return "UNINITIALIZED";
        double probability = trueCount / ((double) trueCount + falseCount);
        return "trueProbability=" + probability + " (trueCount=" + trueCount + ", falseCount=" + falseCount + ")";
    }

    /** {@code Class.getSimpleName} can load the enclosing class. */
    private static String simpleName(Class<?> type) {
        String name = type.getTypeName();
        return name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1);
    }
}
