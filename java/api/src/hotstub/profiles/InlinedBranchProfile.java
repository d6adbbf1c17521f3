package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.nodes.Node;

/** A {@link BranchProfile} whose state is in the fields of its owner. */
public class InlinedBranchProfile extends InlinedStateProfile {
    private static final InlinedBranchProfile UNCACHED = new InlinedBranchProfile(null);
    private static final int VISITED = 1;

    /** See {@link HiddenCopies}. */
    static final class Bound extends InlinedBranchProfile {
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

    InlinedBranchProfile(InlineTarget target) {
        super(target, 1, VISITED);
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target one state bit
     * @return a profile for a static final field
     */
    public static InlinedBranchProfile inline(InlineTarget target) {
        return HiddenCopies.instantiate(Bound.class, InlinedBranchProfile.class, target);
    }

    /** {@return the shared profile that never speculates or changes} */
    public static InlinedBranchProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Records that the branch is taken. Call it first in the branch.
     *
     * @param node the owner
     */
    public void enter(Node node) {
        if (!wasEntered(node)) change(node, VISITED);
    }

    /**
     * Tells whether the branch has been taken.
     *
     * @param node the owner
     * @return true if so, or if the profile is disabled or uncached
     */
    public boolean wasEntered(Node node) {
        return stateOf(node) == VISITED;
    }

    @Override
    String describeState(Node node) {
        return wasEntered(node) ? "VISITED" : "UNINITIALIZED";
    }
}
