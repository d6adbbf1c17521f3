package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;

/** Marks a branch that may never be taken. */
public final class BranchProfile extends Profile {
    private static final BranchProfile UNCACHED = new BranchProfile(true);

    private boolean visited;

    private BranchProfile(boolean uncached) {
        super(uncached);
        visited = uncached;
    }

    /** {@return a profile that has seen nothing} */
    public static BranchProfile create() {
        return new BranchProfile(false);
    }

    /** {@return the shared profile that never speculates or changes} */
    public static BranchProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target one state bit
     * @return a profile for a static final field
     */
    public static InlinedBranchProfile inline(InlineTarget target) {
        return InlinedBranchProfile.inline(target);
    }

    /** Records that the branch is taken. Call it first in the branch. */
    public void enter() {
        if (!visited) learn();
    }

    private void learn() {
        synchronized (this) {
            visited = true;
        }
        Agent.tell(this, false);
    }

    @Override
    int speculation() {
        return Agent.ON_VALUE;
    }

    @Override
    void generalize() {
        visited = true;
    }

    @Override
    void forget() {
        visited = false;
    }

    @Override
    String describeState() {
        return visited ? "VISITED" : "UNINITIALIZED";
    }
}
