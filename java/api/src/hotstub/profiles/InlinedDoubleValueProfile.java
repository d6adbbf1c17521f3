package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.dsl.InlineSupport.LongField;
import hotstub.nodes.Node;
import java.util.Objects;

/** A {@link DoubleValueProfile} whose state is in the fields of its owner. */
public final class InlinedDoubleValueProfile extends InlinedStateProfile {
    private static final InlinedDoubleValueProfile UNCACHED = new InlinedDoubleValueProfile(null);

    private final LongField seen;

    private InlinedDoubleValueProfile(InlineTarget target) {
        super(target, 2, Stage.GENERIC);
        seen = uncached ? null : target.getPrimitive(1, LongField.class);
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two state bits, and a long field
     * @return a profile for a static final field
     */
    public static InlinedDoubleValueProfile inline(InlineTarget target) {
        return new InlinedDoubleValueProfile(Objects.requireNonNull(target));
    }

    /** {@return the shared profile that never speculates or changes} */
    public static InlinedDoubleValueProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Records a value.
     *
     * @param node the owner
     * @param value the value
     * @return {@code value}
     */
    public double profile(Node node, double value) {
        long bits = Double.doubleToRawLongBits(value);
        int stage = stateOf(node);
        if (stage != Stage.GENERIC && (stage == Stage.UNINITIALIZED || bits != seen.get(node))) {
            seen.set(node, bits);
            change(node, Stage.after(stage));
        }
        return value;
    }

    @Override
    String describeState(Node node) {
        return Stage.describe(stateOf(node), Formats.ofDouble(seen.get(node)));
    }
}
