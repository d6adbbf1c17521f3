package java.lang;

import java.lang.invoke.HotstubJit;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MutableCallSite;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * A hooked loop. Its target is off, the sampler, or the newest stub's adapter.
 *
 * <p>Every way to run a trip gives the same result, so a race on these fields costs a measurement at most. They are
 * plain, which lets C2 hoist {@link #resuming} out of the loop.
 */
final class HotstubSite extends MutableCallSite {
    /** The ways to run a trip, as the judge's {@code Way} numbers them. */
    private static final int JAVA = 0;

    private static final int RESUMING = 2;

    /** Added to a way by {@link HotstubAgent#tripEnded}. */
    private static final int TIME_ANOTHER = 4;

    /** A longer reading of the clock was interrupted. */
    private static final long MAX_CLOCK_COST = 100;

    /** Between two samples of a shared loop. */
    private static final long SAMPLING_NANOS = 2_000_000;

    private final int loop;

    /** Whether the loop calls back, and so also runs functions that have no stub, and perhaps itself. */
    boolean isShared;

    /** How many of its trips are running inside the one that is being timed. */
    private int innerTrips;

    /** The arguments of its latest trip without a stub, which become a sample if that lasts until {@link #nextSample}. */
    private Object[] latestTrip;

    private long nextSample;

    @Stable
    HotstubCounters counters;

    /** Whether back edges lead to the hook. */
    private boolean resuming;

    private boolean resumesOnce;
    private boolean staysInJava;

    /** Whether any of the next three is set. */
    boolean needsAttention;

    /** The hook's call has yet to be linked, which allocates. */
    private boolean isUnlinked;

    private boolean timesNextTrip;

    /** The thread whose trip is being timed, or zero. */
    private long timedThread;

    /** Whether that thread is on its way from a back edge to the hook. */
    private boolean isResumed;

    private long started;
    private long clockCost;
    private boolean startedOptimized;
    private int unoptimizedCalls;
    private long callsBefore;

    private volatile int samplesWanted;
    private int missesToSkip;
    private int sampleSpacing;
    int valueMisses;

    HotstubSite(int loop, MethodHandle target) {
        super(target);
        this.loop = loop;
    }

    /** The first thing that an adapter asks. */
    @ForceInline
    boolean skipsStub() {
        return HotstubJit.seldom(staysInJava);
    }

    /** The same for a shared loop, once the guards have shown that the stub is for this function. */
    @ForceInline
    boolean skipsFittingStub(int literal) {
        if (HotstubJit.seldom(timesNextTrip) && timedThread == 0) {
            beginTrip(HotstubJit.isOptimized(literal), true);
        }
        return skipsStub();
    }

    /** The last thing that an adapter does, if it came as far as the kernel. {@code literal} is in its bytecode. */
    @ForceInline
    void ran(long progress, int literal) {
        counters.count(progress);
        if (!HotstubJit.isOptimized(literal)) {
            unoptimizedCalls++;
        }
    }

    @ForceInline
    boolean resumes() {
        if (!resuming) {
            return false;
        }
        if (HotstubJit.seldom(needsAttention) && timedThread == HotstubCounters.threadId()) {
            isResumed = true;
        }
        return true;
    }

    /** Whether the hook may make its call. {@code literal} is in the bytecode of the loop's method. */
    @ForceInline
    boolean admits(int literal) {
        if (timedThread != 0) {
            if (timedThread != HotstubCounters.threadId()) {
                return true;
            }
            if (isResumed) {
                isResumed = false;
                return true;
            }
            if (isShared) {
                innerTrips++;
                return true;
            }
        }
        return isShared && !isUnlinked || beginTrip(HotstubJit.isOptimized(literal), !isShared);
    }

    void expectLinking() {
        needsAttention = isUnlinked = true;
    }

    void choose(int way, boolean timed) {
        resumesOnce = false;
        resuming = way == RESUMING;
        staysInJava = way == JAVA;
        timesNextTrip = timed;
        timedThread = 0;
        needsAttention = timed | isUnlinked;
    }

    @DontInline
    private boolean beginTrip(boolean optimized, boolean mayTime) {
        try {
            if (isUnlinked && !HotstubHook.hasRoom()) {
                return false;
            }
            isUnlinked = false;
            // A trip that is still being timed has ended in an exception.
            stopClock(optimized);
            needsAttention = timesNextTrip;
            if (timesNextTrip && mayTime) {
                startClock(optimized);
            }
            return true;
        } catch (StackOverflowError tooDeep) {
            // An overflow is slow, so the timing is given up until the judge asks again.
            timesNextTrip = false;
            timedThread = 0;
            needsAttention = isUnlinked;
            return false;
        }
    }

    private void startClock(boolean optimized) {
        choose(HotstubAgent.tripBegins(loop), false);
        startedOptimized = optimized;
        unoptimizedCalls = 0;
        callsBefore = counters.ownCalls();
        isResumed = false;
        innerTrips = 0;
        timedThread = HotstubCounters.threadId();
        needsAttention = true;
        long before = System.nanoTime();
        started = System.nanoTime();
        clockCost = Math.min(started - before, MAX_CLOCK_COST);
    }

    @ForceInline
    void endTrip(boolean optimized) {
        if (innerTrips > 0 && timedThread == HotstubCounters.threadId()) {
            innerTrips--;
        } else if (timedThread != 0) {
            stopClock(optimized);
        }
    }

    @DontInline
    private void stopClock(boolean optimized) {
        try {
            if (timedThread == HotstubCounters.threadId()) {
                long nanos = System.nanoTime() - started - clockCost;
                timedThread = 0;
                boolean ranStub = counters.ownCalls() != callsBefore;
                int next = HotstubAgent.tripEnded(loop, nanos, startedOptimized, optimized, unoptimizedCalls, ranStub);
                choose(next & ~TIME_ANOTHER, (next & TIME_ANOTHER) != 0);
            }
        } catch (StackOverflowError tooDeep) {
            timedThread = 0;
        }
    }

    /** {@code fromRunningTrip} also takes one from a trip that has begun, which may be the only one. */
    void requestSamples(int count, int afterMisses, boolean fromRunningTrip) {
        if (fromRunningTrip) {
            resumesOnce = resuming = true;
        }
        missesToSkip = afterMisses;
        sampleSpacing = 0;
        latestTrip = null;
        valueMisses = 0;
        samplesWanted = count;
    }

    /** An invariant that a stub took for a constant had another value. */
    @DontInline
    void missedValue() {
        if (samplesWanted > 0 && valueMisses < Integer.MAX_VALUE) {
            valueMisses++;
        }
    }

    /** No stub fits this entry. Returns whether to record its arguments. */
    boolean missed() {
        if (resumesOnce) {
            resumesOnce = resuming = false;
        }
        return samplesWanted > 0 && --missesToSkip < 0;
    }

    /** Returns a handle to try in place of the caller, if the agent installed one meanwhile. */
    MethodHandle sample(Object[] references, long[] primitives) {
        if (isShared) {
            sampleByTime(new Object[] {references, primitives});
            return null;
        }
        // Neighbouring entries tend to be alike, so samples get further and further apart.
        sampleSpacing = 2 * sampleSpacing + 1;
        missesToSkip = sampleSpacing;
        samplesWanted--;
        MethodHandle before = getTarget();
        HotstubAgent.sampled(loop, references, primitives);
        MethodHandle after = getTarget();
        return after == before ? null : HotstubHook.handleOrNull(after);
    }

    /** Counting entries would miss a function whose trips are few and long. */
    private void sampleByTime(Object[] arguments) {
        Object[] latest = latestTrip;
        long now = System.nanoTime();
        if (latest == null || now - nextSample >= 0) {
            Object[] chosen = latest == null ? arguments : latest;
            nextSample = now + SAMPLING_NANOS;
            samplesWanted--;
            HotstubAgent.sampled(loop, (Object[]) chosen[0], (long[]) chosen[1]);
        }
        latestTrip = samplesWanted > 0 ? arguments : null;
    }
}
