package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.dsl.InlineSupport.LongField;
import hotstub.nodes.Node;
import java.util.Objects;

/** A {@link LongValueProfile} whose state is in the fields of its owner. */
public final class InlinedLongValueProfile extends InlinedStateProfile {
    private static final InlinedLongValueProfile UNCACHED = new InlinedLongValueProfile(null);

    private final LongField seen;

    private InlinedLongValueProfile(InlineTarget target) {
        super(target, 2, Stage.GENERIC);
        seen = uncached ? null : target.getPrimitive(1, LongField.class);
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two state bits, and a long field
     * @return a profile for a static final field
     */
    public static InlinedLongValueProfile inline(InlineTarget target) {
        return new InlinedLongValueProfile(Objects.requireNonNull(target));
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
        if (stage != Stage.GENERIC && (stage == Stage.UNINITIALIZED || value != seen.get(node))) {
            seen.set(node, value);
            change(node, Stage.after(stage));
        }
        return value;
    }

    @Override
    String describeState(Node node) {
        return Stage.describe(stateOf(node), "value == (long)" + seen.get(node));
    }
}
