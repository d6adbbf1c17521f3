package hotstub.jmh;

import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.dsl.InlineSupport.IntField;
import hotstub.dsl.InlineSupport.StateField;
import hotstub.nodes.Node;
import hotstub.profiles.InlinedIntValueProfile;
import hotstub.profiles.IntValueProfile;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** One step of a chain of remainders, whose modulus is a field. A known modulus turns the division into a mask. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
@State(Scope.Thread)
public class ProfileBenchmark extends Node {
    private static final InlinedIntValueProfile INLINED = IntValueProfile.inline(InlineTarget.create(
            InlinedIntValueProfile.class,
            StateField.create(MethodHandles.lookup(), "inlinedState"),
            IntField.create(MethodHandles.lookup(), "inlinedValue")));

    private final IntValueProfile stable = IntValueProfile.create();
    private final IntValueProfile generic = IntValueProfile.create();
    private final IntValueProfile uncached = IntValueProfile.getUncached();
    private final com.oracle.truffle.api.profiles.IntValueProfile truffleStable =
            com.oracle.truffle.api.profiles.IntValueProfile.create();
    private final com.oracle.truffle.api.profiles.IntValueProfile truffleGeneric =
            com.oracle.truffle.api.profiles.IntValueProfile.create();
    private final com.oracle.truffle.api.profiles.IntValueProfile truffleUncached =
            com.oracle.truffle.api.profiles.IntValueProfile.getUncached();
    private int inlinedState;
    private int inlinedValue;
    private int modulus = 1 << 15;
    private int x = 1;

    @Setup
    public void showTwoValues() {
        for (int value = 0; value < 2; value++) truffleGeneric.profile(generic.profile(value));
    }

    private int step(int divisor) {
        return x = (x * 48_271 + 11 >>> 1) % divisor;
    }

    @Benchmark
    public int plain() {
        return step(modulus);
    }

    @Benchmark
    public int literal() {
        return step(1 << 15);
    }

    @Benchmark
    public int stable() {
        return step(stable.profile(modulus));
    }

    @Benchmark
    public int stableInlined() {
        return step(INLINED.profile(this, modulus));
    }

    @Benchmark
    public int generic() {
        return step(generic.profile(modulus));
    }

    @Benchmark
    public int uncached() {
        return step(uncached.profile(modulus));
    }

    @Benchmark
    public int truffleStable() {
        return step(truffleStable.profile(modulus));
    }

    @Benchmark
    public int truffleGeneric() {
        return step(truffleGeneric.profile(modulus));
    }

    @Benchmark
    public int truffleUncached() {
        return step(truffleUncached.profile(modulus));
    }
}
