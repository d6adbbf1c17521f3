package java.lang;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** The operations that need a branch, so that an adapter can stay straight-line code. */
final class HotstubOperations {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();

    /** The agent refuses a loop with more results than this. */
    private static final int SCRATCH_LENGTH = 32;

    private static final ThreadLocal<long[]> SCRATCH = new ThreadLocal<>();

    private static final long DISGUISED = UNSAFE.objectFieldOffset(HotstubOperations.class, "disguised");

    private int[] disguised;

    private HotstubOperations() {}

    /**
     * JDK 17 passes only arrays to a kernel, as the address of their elements. The result is for nothing else, and null
     * if there is no memory. A compiler that saw the same object with both types could take the code to be dead.
     */
    @DontInline
    static int[] disguise(Object object) {
        try {
            HotstubOperations holder = new HotstubOperations();
            UNSAFE.putReference(holder, DISGUISED, object);
            return holder.disguised;
        } catch (OutOfMemoryError noHolder) {
            return null;
        }
    }

    /** This thread's array for results, or null if there is no memory for one. */
    @ForceInline
    static long[] scratch() {
        try {
            long[] scratch = SCRATCH.get();
            if (scratch == null) {
                scratch = new long[SCRATCH_LENGTH];
                SCRATCH.set(scratch);
            }
            return scratch;
        } catch (OutOfMemoryError noScratch) {
            return null;
        }
    }

    @ForceInline
    static boolean isExactly(Object object, Class<?> type) {
        return object != null && object.getClass() == type;
    }

    @ForceInline
    static boolean same(Object x, Object y) {
        return x == y;
    }

    @ForceInline
    static boolean equal(long x, long y) {
        return x == y;
    }

    @ForceInline
    static boolean less(long x, long y) {
        return x < y;
    }

    @ForceInline
    static boolean lessOrEqual(long x, long y) {
        return x <= y;
    }

    @ForceInline
    static boolean equal(double x, double y) {
        return x == y;
    }

    @ForceInline
    static boolean less(double x, double y) {
        return x < y;
    }

    @ForceInline
    static boolean lessOrEqual(double x, double y) {
        return x <= y;
    }

    @ForceInline
    static boolean below(long x, long y) {
        return x + Long.MIN_VALUE < y + Long.MIN_VALUE;
    }

    @ForceInline
    static int select(boolean condition, int ifTrue, int ifFalse) {
        return condition ? ifTrue : ifFalse;
    }

    @ForceInline
    static long select(boolean condition, long ifTrue, long ifFalse) {
        return condition ? ifTrue : ifFalse;
    }

    @ForceInline
    static float select(boolean condition, float ifTrue, float ifFalse) {
        return condition ? ifTrue : ifFalse;
    }

    @ForceInline
    static double select(boolean condition, double ifTrue, double ifFalse) {
        return condition ? ifTrue : ifFalse;
    }

    @ForceInline
    static Object select(boolean condition, Object ifTrue, Object ifFalse) {
        return condition ? ifTrue : ifFalse;
    }

    // A field keeps its bits when Java would not have stored to it, and another thread may be storing to it.

    @ForceInline
    static void updateByte(Object holder, long offset, int old, int value) {
        if (value != old) {
            UNSAFE.putByte(holder, offset, (byte) value);
        }
    }

    @ForceInline
    static void updateShort(Object holder, long offset, int old, int value) {
        if (value != old) {
            UNSAFE.putShort(holder, offset, (short) value);
        }
    }

    @ForceInline
    static void updateInt(Object holder, long offset, int old, int value) {
        if (value != old) {
            UNSAFE.putInt(holder, offset, value);
        }
    }

    @ForceInline
    static void updateLong(Object holder, long offset, long old, long value) {
        if (value != old) {
            UNSAFE.putLong(holder, offset, value);
        }
    }

    @ForceInline
    static void updateBoolean(Object holder, long offset, int old, int value) {
        if (value != old) {
            UNSAFE.putBoolean(holder, offset, (value & 1) != 0);
        }
    }

    @ForceInline
    static void updateChar(Object holder, long offset, int old, int value) {
        if (value != old) {
            UNSAFE.putChar(holder, offset, (char) value);
        }
    }

    @ForceInline
    static void updateFloat(Object holder, long offset, float old, float value) {
        if (Float.floatToRawIntBits(value) != Float.floatToRawIntBits(old)) {
            UNSAFE.putFloat(holder, offset, value);
        }
    }

    @ForceInline
    static void updateDouble(Object holder, long offset, double old, double value) {
        if (Double.doubleToRawLongBits(value) != Double.doubleToRawLongBits(old)) {
            UNSAFE.putDouble(holder, offset, value);
        }
    }
}
