package java.lang;

import java.lang.invoke.HotstubJit;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MutableCallSite;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * What the code around a hooked loop calls. It is in {@code java.lang} because isolating class loaders pass only
 * {@code java.*} on to the JDK.
 *
 * <p>A site and its target are constants for the JIT compilers. While the target is {@link #OFF}, they remove every
 * one of these calls and the code that depends on it.
 */
public final class HotstubHook {
    /** The agent numbers no more loops than this. */
    private static final int CAPACITY = 1 << 16;

    /** Filled before the class with the hook is defined. */
    @Stable
    static final HotstubSite[] SITES = new HotstubSite[CAPACITY];

    /** For each site, a call site whose target is {@link #OFF} unless back edges may lead to the hook. */
    @Stable
    static final MutableCallSite[] BACK_EDGES = new MutableCallSite[CAPACITY];

    private static final MethodHandle OFF = marker();

    /** Under {@code eager}, the target until the loop's first entry. */
    private static final MethodHandle UNSEEN = marker();

    private HotstubHook() {}

    /**
     * Comes before the loop.
     *
     * @param loop the number that the agent gave the loop
     * @return what to call before the loop, or null
     */
    @ForceInline
    public static MethodHandle at(int loop) {
        MethodHandle target = SITES[loop].getTarget();
        if (target == OFF || HotstubJit.seldom(SITES[loop].needsAttention) && !SITES[loop].admits(loop)) {
            return null;
        }
        return target == UNSEEN ? firstEntry(loop) : target;
    }

    /**
     * Comes on the loop's back edges.
     *
     * @param loop the number that the agent gave the loop
     * @return whether to go to the hook again before the next iteration
     */
    @ForceInline
    public static boolean resumes(int loop) {
        return BACK_EDGES[loop].getTarget() != OFF && SITES[loop].resumes();
    }

    /**
     * Comes after the loop, and perhaps on paths that never entered it.
     *
     * @param loop the number that the agent gave the loop
     */
    @ForceInline
    public static void left(int loop) {
        if (SITES[loop].getTarget() != OFF && HotstubJit.seldom(SITES[loop].needsAttention)) {
            SITES[loop].endTrip(HotstubJit.isOptimized(loop));
        }
    }

    @DontInline
    private static MethodHandle firstEntry(int loop) {
        try {
            entered(loop);
        } catch (OutOfMemoryError | StackOverflowError | UnsatisfiedLinkError linkingFailed) {
            return null;
        }
        return handleOrNull(SITES[loop].getTarget());
    }

    static MethodHandle handleOrNull(MethodHandle target) {
        return target == OFF || target == UNSEEN ? null : target;
    }

    /** A handle that is only ever compared. A real one would cost every program's start some milliseconds. */
    private static MethodHandle marker() {
        try {
            return (MethodHandle) Unsafe.getUnsafe().allocateInstance(Class.forName("java.lang.invoke.NativeMethodHandle"));
        } catch (ReflectiveOperationException missing) {
            throw new InternalError(missing);
        }
    }

    /** Initialises and links here what could otherwise fail on a deep stack of the program's. */
    private static int start() {
        try {
            entered(-1);
        } catch (UnsatisfiedLinkError attaching) {
            // The JVM finds an agent's functions only once it has been attached.
        }
        HotstubJit.seldom(HotstubJit.isOptimized(0));
        new HotstubSite(-1, OFF);
        return CAPACITY;
    }

    /** A number that is used again keeps its site. */
    private static void openSites(int first, int count, boolean eager) {
        for (int loop = first; loop < first + count; loop++) {
            if (SITES[loop] == null) {
                BACK_EDGES[loop] = new MutableCallSite(OFF);
                SITES[loop] = new HotstubSite(loop, dormant(eager));
            }
        }
    }

    /**
     * Whether the heap has room for what linking allocates. An initialiser of the JDK's that fails does so for good, and a
     * mere attempt would end a JVM that exits on such errors. A survivor space counts as free but cannot be had.
     */
    static boolean hasRoom() {
        Runtime heap = Runtime.getRuntime();
        long most = heap.maxMemory();
        return most - heap.totalMemory() + heap.freeMemory() > most / 8 + (2 << 20);
    }

    static MethodHandle dormant(boolean eager) {
        return eager ? UNSEEN : OFF;
    }

    private static native void entered(int loop);
}
