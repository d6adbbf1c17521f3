package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.dsl.InlineSupport.IntField;
import hotstub.nodes.Node;

/** A {@link IntValueProfile} whose state is in the fields of its owner. */
public class InlinedIntValueProfile extends InlinedStateProfile {
    private static final InlinedIntValueProfile UNCACHED = new InlinedIntValueProfile(null);

    /** See {@link HiddenCopies}. */
    static final class Bound extends InlinedIntValueProfile {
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

    InlinedIntValueProfile(InlineTarget target) {
        super(target, 2, Stage.GENERIC);
        if (!uncached) target.getPrimitive(1, IntField.class);
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two state bits, and an int field
     * @return a profile for a static final field
     */
    public static InlinedIntValueProfile inline(InlineTarget target) {
        return HiddenCopies.instantiate(Bound.class, InlinedIntValueProfile.class, target);
    }

    /** {@return the shared profile that never speculates or changes} */
    public static InlinedIntValueProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Records a value.
     *
     * @param node the owner
     * @param value the value
     * @return {@code value}
     */
    public int profile(Node node, int value) {
        int stage = stateOf(node);
        if (stage != Stage.GENERIC && (stage == Stage.UNINITIALIZED || value != seen().get(node))) {
            seen().set(node, value);
            change(node, Stage.after(stage));
        }
        return value;
    }

    @Override
    String describeState(Node node) {
        return Stage.describe(stateOf(node), "value == (int)" + seen().get(node));
    }

    private IntField seen() {
        return (IntField) field(1);
    }
}
