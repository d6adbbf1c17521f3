package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlinableField;
import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.nodes.Node;

/** A profile that many owners share, each of which holds its own state in its own fields. */
public abstract class InlinedProfile {
    final boolean uncached;

    /** The constructors of subclasses only check the target, which is null for the uncached profile. */
    InlinedProfile(InlineTarget target) {
        uncached = target == null;
    }

    /**
     * Ends speculation, as if the profile had seen everything.
     *
     * @param node the owner
     */
    public final void disable(Node node) {
        if (uncached) return;
        generalize(node);
        Agent.tell(this, true);
    }

    /**
     * Forgets what the profile has seen. A call site that has stopped speculating does not start again.
     *
     * @param node the owner
     */
    public final void reset(Node node) {
        if (uncached) return;
        forget(node);
        Agent.tell(this, false);
    }

    /**
     * Describes one owner's state, for debugging.
     *
     * @param node the owner
     * @return the kind of profile and the state
     */
    public final String toString(Node node) {
        return name() + "(" + (uncached ? "DISABLED" : describeState(node)) + ")";
    }

    @Override
    public final String toString() {
        return name() + "(INLINED)";
    }

    private String name() {
        return (uncached ? getClass() : getClass().getSuperclass()).getSimpleName();
    }

    InlineTarget target() {
        return null;
    }

    final InlinableField field(int index) {
        return target().fields().get(index);
    }

    /** See {@link Agent#speculation}. */
    int speculation() {
        return Agent.ON_VALUE;
    }

    abstract void generalize(Node node);

    abstract void forget(Node node);

    abstract String describeState(Node node);
}
