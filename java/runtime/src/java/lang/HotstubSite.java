package java.lang;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MutableCallSite;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/** A hot loop. Its target is the sampler, the newest stub's adapter, or {@link #idle}. */
final class HotstubSite extends MutableCallSite {
    private final int loop;

    /** Stands for "no handle", since a target cannot be null. Comparing with it lets C2 drop the whole hook. */
    @Stable
    private final MethodHandle idle;

    @Stable
    final HotstubLedger ledger;

    private volatile int samplesWanted;
    private int missesToSkip;
    private int sampleSpacing;
    int valueMisses;

    HotstubSite(int loop, MethodHandle idle, HotstubLedger ledger) {
        super(idle);
        this.loop = loop;
        this.idle = idle;
        this.ledger = ledger;
    }

    @ForceInline
    MethodHandle handle() {
        MethodHandle target = getTarget();
        return target == idle ? null : target;
    }

    /** Null turns the hook off. */
    void install(MethodHandle handle) {
        setTarget(handle == null ? idle : handle);
        syncAll(new MutableCallSite[] {this});
        // Until now the old target was running up its own debt.
        ledger.reset();
    }

    void requestSamples(int count, int afterMisses) {
        missesToSkip = afterMisses;
        sampleSpacing = 0;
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
        ledger.skipped();
        return samplesWanted > 0 && --missesToSkip < 0;
    }

    /** Returns a handle to try in place of the caller, if the agent installed one meanwhile. */
    MethodHandle sample(Object[] references, long[] primitives) {
        // Neighbouring entries tend to be alike, so samples get further and further apart.
        sampleSpacing = 2 * sampleSpacing + 1;
        missesToSkip = sampleSpacing;
        samplesWanted--;
        MethodHandle before = getTarget();
        HotstubAgent.sampled(loop, references, primitives);
        return getTarget() == before ? null : handle();
    }
}
