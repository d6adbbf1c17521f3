package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.dsl.InlineSupport.IntField;
import hotstub.nodes.Node;

/** A {@link FloatValueProfile} whose state is in the fields of its owner. */
public class InlinedFloatValueProfile extends InlinedStateProfile {
    private static final InlinedFloatValueProfile UNCACHED = new InlinedFloatValueProfile(null);

    /** See {@link HiddenCopies}. */
    static final class Bound extends InlinedFloatValueProfile {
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

    InlinedFloatValueProfile(InlineTarget target) {
        super(target, 2, Stage.GENERIC);
        if (!uncached) target.getPrimitive(1, IntField.class);
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two state bits, and an int field
     * @return a profile for a static final field
     */
    public static InlinedFloatValueProfile inline(InlineTarget target) {
        return HiddenCopies.instantiate(Bound.class, InlinedFloatValueProfile.class, target);
    }

    /** {@return the shared profile that never speculates or changes} */
    public static InlinedFloatValueProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Records a value.
     *
     * @param node the owner
     * @param value the value
     * @return {@code value}
     */
    public float profile(Node node, float value) {
        int bits = Float.floatToRawIntBits(value);
        int stage = stateOf(node);
        if (stage != Stage.GENERIC && (stage == Stage.UNINITIALIZED || bits != seen().get(node))) {
            seen().set(node, bits);
            change(node, Stage.after(stage));
        }
        return value;
    }

    @Override
    String describeState(Node node) {
        return Stage.describe(stateOf(node), Formats.ofFloat(seen().get(node)));
    }

    private IntField seen() {
        return (IntField) field(1);
    }
}
