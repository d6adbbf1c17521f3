package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.dsl.InlineSupport.IntField;
import hotstub.nodes.Node;
import java.util.Objects;

/** A {@link IntValueProfile} whose state is in the fields of its owner. */
public final class InlinedIntValueProfile extends InlinedStateProfile {
    private static final InlinedIntValueProfile UNCACHED = new InlinedIntValueProfile(null);

    private final IntField seen;

    private InlinedIntValueProfile(InlineTarget target) {
        super(target, 2, Stage.GENERIC);
        seen = uncached ? null : target.getPrimitive(1, IntField.class);
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two state bits, and an int field
     * @return a profile for a static final field
     */
    public static InlinedIntValueProfile inline(InlineTarget target) {
        return new InlinedIntValueProfile(Objects.requireNonNull(target));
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
        if (stage != Stage.GENERIC && (stage == Stage.UNINITIALIZED || value != seen.get(node))) {
            seen.set(node, value);
            change(node, Stage.after(stage));
        }
        return value;
    }

    @Override
    String describeState(Node node) {
        return Stage.describe(stateOf(node), "value == (int)" + seen.get(node));
    }
}
