package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.nodes.Node;

/** A {@link ConditionProfile} whose state is in the fields of its owner. */
public class InlinedConditionProfile extends InlinedStateProfile {
    private static final InlinedConditionProfile UNCACHED = new InlinedConditionProfile(null);
    private static final int WAS_TRUE = 1, WAS_FALSE = 2;

    /** See {@link HiddenCopies}. */
    static final class Bound extends InlinedConditionProfile {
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

    InlinedConditionProfile(InlineTarget target) {
        super(target, 2, WAS_TRUE | WAS_FALSE);
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two state bits
     * @return a profile for a static final field
     */
    public static InlinedConditionProfile inline(InlineTarget target) {
        return HiddenCopies.instantiate(Bound.class, InlinedConditionProfile.class, target);
    }

    /** {@return the shared profile that never speculates or changes} */
    public static InlinedConditionProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Records an outcome.
     *
     * @param node the owner
     * @param value the condition
     * @return {@code value}
     */
    public boolean profile(Node node, boolean value) {
        int seen = stateOf(node), outcome = value ? WAS_TRUE : WAS_FALSE;
        if ((seen & outcome) == 0) change(node, seen | outcome);
        return value;
    }

    /**
     * Tells whether the condition has been true.
     *
     * @param node the owner
     * @return true if so, or if the profile is disabled or uncached
     */
    public boolean wasTrue(Node node) {
        return (stateOf(node) & WAS_TRUE) != 0;
    }

    /**
     * Tells whether the condition has been false.
     *
     * @param node the owner
     * @return true if so, or if the profile is disabled or uncached
     */
    public boolean wasFalse(Node node) {
        return (stateOf(node) & WAS_FALSE) != 0;
    }

    @Override
    String describeState(Node node) {
        return Formats.ofOutcomes(wasTrue(node), wasFalse(node));
    }
}
