package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.dsl.InlineSupport.LongField;
import hotstub.nodes.Node;

/** A {@link LongValueProfile} whose state is in the fields of its owner. */
public class InlinedLongValueProfile extends InlinedStateProfile {
    private static final InlinedLongValueProfile UNCACHED = new InlinedLongValueProfile(null);

    /** See {@link HiddenCopies}. */
    static final class Bound extends InlinedLongValueProfile {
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

    InlinedLongValueProfile(InlineTarget target) {
        super(target, 2, Stage.GENERIC);
        if (!uncached) target.getPrimitive(1, LongField.class);
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two state bits, and a long field
     * @return a profile for a static final field
     */
    public static InlinedLongValueProfile inline(InlineTarget target) {
        return HiddenCopies.instantiate(Bound.class, InlinedLongValueProfile.class, target);
    }

    /** {@return the shared profile that never speculates or changes} */
    public static InlinedLongValueProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Records a value.
     *
     * @param node the owner
     * @param value the value
     * @return {@code value}
     */
    public long profile(Node node, long value) {
        int stage = stateOf(node);
        if (stage != Stage.GENERIC && (stage == Stage.UNINITIALIZED || value != seen().get(node))) {
            seen().set(node, value);
            change(node, Stage.after(stage));
        }
        return value;
    }

    @Override
    String describeState(Node node) {
        return Stage.describe(stateOf(node), "value == (long)" + seen().get(node));
    }

    private LongField seen() {
        return (LongField) field(1);
    }
}
