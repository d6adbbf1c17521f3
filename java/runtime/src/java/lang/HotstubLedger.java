package java.lang;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * What a loop's stubs have gained or lost, counted in iterations of the Java loop.
 *
 * <p>Threads are spread over accounts that share no cache line. Two threads on one account can lose counts, which
 * only delays a verdict.
 */
final class HotstubLedger {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();

    /** {@code Thread.getId} can be overridden by the program. */
    private static final long THREAD_ID = UNSAFE.objectFieldOffset(Thread.class, "tid");

    private static final int ACCOUNTS = 32;
    private static final int ACCOUNT_SIZE = 16;
    private static final int BALANCE = 8;
    static final int CALLS = 9;
    static final int ITERATIONS = 10;

    /** The most credit and the most debt: about the milliseconds that changing the target would cost. */
    private static final long LIMIT = 1 << 22;

    /** What an entry costs that turns back before the kernel. */
    private static final int SKIP_COST = 4;

    private final int loop;
    private final long[] accounts = new long[ACCOUNTS * ACCOUNT_SIZE];

    /** Set once a stub has filled an account. */
    @Stable
    private boolean proven;

    /** Whether the agent has been told, since the last reset, that an account filled up or ran out. */
    private boolean filled;

    private boolean overdrawn;

    HotstubLedger(int loop) {
        this.loop = loop;
    }

    @ForceInline
    private static int account() {
        return ((int) UNSAFE.getLong(Thread.currentThread(), THREAD_ID) & (ACCOUNTS - 1)) * ACCOUNT_SIZE;
    }

    @ForceInline
    void count(long progress) {
        if (progress > 0) {
            int account = account();
            accounts[account + CALLS]++;
            accounts[account + ITERATIONS] += progress;
        }
    }

    @ForceInline
    void settle(long gain) {
        int index = account() + BALANCE;
        long balance = accounts[index];
        if (gain >= 0 && balance >= LIMIT) {
            return;
        }
        balance += gain;
        accounts[index] = Math.min(balance, LIMIT);
        if (balance >= LIMIT ? !filled : balance < -LIMIT && !overdrawn) {
            reachedLimit(balance > 0);
        }
    }

    /** The trip was too short to try. A stub that has proved itself pays for the test and nothing more. */
    @ForceInline
    void tooShort() {
        if (!proven) {
            skipped();
        }
    }

    @DontInline
    void skipped() {
        settle(-SKIP_COST);
    }

    @DontInline
    private void reachedLimit(boolean winning) {
        if (winning) {
            proven = true;
            filled = true;
        } else {
            overdrawn = true;
        }
        try {
            HotstubAgent.reachedLimit(loop, winning);
        } catch (OutOfMemoryError | StackOverflowError notDelivered) {
            // The caller may have progress to hand back, so nothing may be thrown.
            overdrawn = false;
        }
    }

    /** Whether one account ran out and the others do not make up for it. */
    boolean isLosing() {
        return overdrawn && total(BALANCE) < 0;
    }

    boolean hasPaidOff() {
        return proven || total(BALANCE) > 0;
    }

    void reset() {
        for (int account = 0; account < accounts.length; account += ACCOUNT_SIZE) {
            accounts[account + BALANCE] = 0;
        }
        filled = false;
        overdrawn = false;
    }

    long total(int column) {
        long total = 0;
        for (int account = 0; account < accounts.length; account += ACCOUNT_SIZE) {
            total += accounts[account + column];
        }
        return total;
    }
}
