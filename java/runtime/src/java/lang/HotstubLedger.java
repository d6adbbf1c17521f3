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
    private static final int PERIOD = 11;

    /** The most credit and the most debt: about the milliseconds that changing the target would cost. */
    private static final long LIMIT = 1 << 22;

    /** What an entry costs that turns back before the kernel. */
    private static final int SKIP_COST = 4;

    private final int loop;
    private final long[] accounts = new long[ACCOUNTS * ACCOUNT_SIZE];

    /** Set once a stub has filled an account. */
    @Stable
    private boolean proven;

    /**
     * A balance counts only in the period in which it was written. Clearing the balances would not do: a thread in the
     * middle of an update would put its old debt back, and so retire a new stub.
     */
    private volatile int period = 1;

    /** The latest periods in which the agent was told that an account filled up, and that one ran out. */
    private int filledIn;

    private int overdrawnIn;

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
        int account = account();
        int now = period;
        long balance = balance(account, now);
        if (gain >= 0 && balance >= LIMIT) {
            return;
        }
        balance += gain;
        accounts[account + BALANCE] = Math.min(balance, LIMIT);
        accounts[account + PERIOD] = now;
        if (balance >= LIMIT ? filledIn != now : balance < -LIMIT && overdrawnIn != now) {
            reachedLimit(balance > 0, now);
        }
    }

    @ForceInline
    private long balance(int account, int now) {
        return accounts[account + PERIOD] == now ? accounts[account + BALANCE] : 0;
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
    private void reachedLimit(boolean winning, int now) {
        if (winning) {
            proven = true;
            filledIn = now;
        } else {
            overdrawnIn = now;
        }
        try {
            HotstubAgent.reachedLimit(loop, winning);
        } catch (OutOfMemoryError | StackOverflowError notDelivered) {
            // The caller may have progress to hand back, so nothing may be thrown.
            overdrawnIn = 0;
        }
    }

    /** Whether one account ran out and the others do not make up for it. */
    boolean isLosing() {
        return overdrawnIn == period && totalBalance() < 0;
    }

    boolean hasPaidOff() {
        return proven || totalBalance() > 0;
    }

    /** Only the agent's thread calls this. */
    void reset() {
        period++;
    }

    private long totalBalance() {
        long total = 0;
        for (int account = 0; account < accounts.length; account += ACCOUNT_SIZE) {
            total += balance(account, period);
        }
        return total;
    }

    long total(int column) {
        long total = 0;
        for (int account = 0; account < accounts.length; account += ACCOUNT_SIZE) {
            total += accounts[account + column];
        }
        return total;
    }
}
