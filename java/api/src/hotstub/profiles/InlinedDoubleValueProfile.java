package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.dsl.InlineSupport.LongField;
import hotstub.nodes.Node;

/** A {@link DoubleValueProfile} whose state is in the fields of its owner. */
public class InlinedDoubleValueProfile extends InlinedStateProfile {
    private static final InlinedDoubleValueProfile UNCACHED = new InlinedDoubleValueProfile(null);

    /** See {@link HiddenCopies}. */
    static final class Bound extends InlinedDoubleValueProfile {
        private final InlineTarget target;

        Bound(InlineTarget target) {
            super(target);
            this.target = target;
        }

        @Override
        InlineTarget target() {
            return target;
        }
    }

    InlinedDoubleValueProfile(InlineTarget target) {
        super(target, 2, Stage.GENERIC);
        if (!uncached) target.getPrimitive(1, LongField.class);
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two state bits, and a long field
     * @return a profile for a static final field
     */
    public static InlinedDoubleValueProfile inline(InlineTarget target) {
        return HiddenCopies.instantiate(Bound.class, InlinedDoubleValueProfile.class, target);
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
        if (stage != Stage.GENERIC && (stage == Stage.UNINITIALIZED || bits != seen().get(node))) {
            seen().set(node, bits);
            change(node, Stage.after(stage));
        }
        return value;
    }

    @Override
    String describeState(Node node) {
        return Stage.describe(stateOf(node), Formats.ofDouble(seen().get(node)));
    }

    private LongField seen() {
        return (LongField) field(1);
    }
}
