package java.lang;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.ForceInline;

/** How much a loop's stubs have run. Threads are spread over cache lines, and two on one line can lose counts. */
final class HotstubCounters {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();

    /** {@code Thread.getId} can be overridden by the program. */
    private static final long THREAD_ID = UNSAFE.objectFieldOffset(Thread.class, "tid");

    private static final int LINES = 32;
    private static final int LINE_SIZE = 16;
    static final int CALLS = 8;
    static final int ITERATIONS = 9;

    private final long[] counts = new long[LINES * LINE_SIZE];

    @ForceInline
    static long threadId() {
        return UNSAFE.getLong(Thread.currentThread(), THREAD_ID);
    }

    @ForceInline
    private static int ownLine() {
        return ((int) threadId() & (LINES - 1)) * LINE_SIZE;
    }

    long ownCalls() {
        return counts[ownLine() + CALLS];
    }

    @ForceInline
    void count(long progress) {
        int line = ownLine();
        counts[line + CALLS] += Math.min(progress, 1);
        counts[line + ITERATIONS] += progress;
    }

    /** Returns a column's sum, which {@code clears} sets to zero. */
    long total(int column, boolean clears) {
        long total = 0;
        for (int line = 0; line < counts.length; line += LINE_SIZE) {
            total += counts[line + column];
            if (clears) {
                counts[line + column] = 0;
            }
        }
        return total;
    }
}
