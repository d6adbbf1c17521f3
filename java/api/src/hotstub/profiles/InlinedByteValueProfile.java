package hotstub.profiles;

import hotstub.dsl.InlineSupport.ByteField;
import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.nodes.Node;

/** A {@link ByteValueProfile} whose state is in the fields of its owner. */
public class InlinedByteValueProfile extends InlinedStateProfile {
    private static final InlinedByteValueProfile UNCACHED = new InlinedByteValueProfile(null);

    /** See {@link HiddenCopies}. */
    static final class Bound extends InlinedByteValueProfile {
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

    InlinedByteValueProfile(InlineTarget target) {
        super(target, 2, Stage.GENERIC);
        if (!uncached) target.getPrimitive(1, ByteField.class);
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two state bits, and a byte field
     * @return a profile for a static final field
     */
    public static InlinedByteValueProfile inline(InlineTarget target) {
        return HiddenCopies.instantiate(Bound.class, InlinedByteValueProfile.class, target);
    }

    /** {@return the shared profile that never speculates or changes} */
    public static InlinedByteValueProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Records a value.
     *
     * @param node the owner
     * @param value the value
     * @return {@code value}
     */
    public byte profile(Node node, byte value) {
        int stage = stateOf(node);
        if (stage != Stage.GENERIC && (stage == Stage.UNINITIALIZED || value != seen().get(node))) {
            seen().set(node, value);
            change(node, Stage.after(stage));
        }
        return value;
    }

    @Override
    String describeState(Node node) {
        return Stage.describe(stateOf(node), "value == (byte)" + seen().get(node));
    }

    private ByteField seen() {
        return (ByteField) field(1);
    }
}
