package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.dsl.InlineSupport.IntField;
import hotstub.nodes.Node;

/** A {@link CountingConditionProfile} whose state is in the fields of its owner. */
public class InlinedCountingConditionProfile extends InlinedProfile {
    private static final InlinedCountingConditionProfile UNCACHED = new InlinedCountingConditionProfile(null);

    /** See {@link HiddenCopies}. */
    static final class Bound extends InlinedCountingConditionProfile {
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

    InlinedCountingConditionProfile(InlineTarget target) {
        super(target);
        if (!uncached) target.getPrimitive(0, IntField.class);
        if (!uncached) target.getPrimitive(1, IntField.class);
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two int fields
     * @return a profile for a static final field
     */
    public static InlinedCountingConditionProfile inline(InlineTarget target) {
        return HiddenCopies.instantiate(Bound.class, InlinedCountingConditionProfile.class, target);
    }

    /** {@return the shared profile that never speculates or changes} */
    public static InlinedCountingConditionProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Counts an outcome.
     *
     * @param node the owner
     * @param value the condition
     * @return {@code value}
     */
    public boolean profile(Node node, boolean value) {
        if (uncached) return value;
        IntField counter = value ? trues() : falses();
        int count = counter.get(node);
        if (count < Counts.CONDITION_LIMIT) counter.set(node, count + 1);
        if (count == 0) Agent.tell(this, false);
        return value;
    }

    /**
     * Tells whether the condition has been true.
     *
     * @param node the owner
     * @return true if so, or if the profile is disabled or uncached
     */
    public boolean wasTrue(Node node) {
        return uncached || trues().get(node) != 0;
    }

    /**
     * Tells whether the condition has been false.
     *
     * @param node the owner
     * @return true if so, or if the profile is disabled or uncached
     */
    public boolean wasFalse(Node node) {
        return uncached || falses().get(node) != 0;
    }

    @Override
    void generalize(Node node) {
        if (!wasTrue(node)) trues().set(node, 1);
        if (!wasFalse(node)) falses().set(node, 1);
    }

    @Override
    void forget(Node node) {
        trues().set(node, 0);
        falses().set(node, 0);
    }

    @Override
    String describeState(Node node) {
        return Formats.ofCounts(trues().get(node), falses().get(node));
    }

    private IntField trues() {
        return (IntField) field(0);
    }

    private IntField falses() {
        return (IntField) field(1);
    }
}
