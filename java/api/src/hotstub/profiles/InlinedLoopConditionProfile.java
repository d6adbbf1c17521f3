package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.dsl.InlineSupport.IntField;
import hotstub.dsl.InlineSupport.LongField;
import hotstub.nodes.Node;

/** A {@link LoopConditionProfile} whose state is in the fields of its owner. */
public class InlinedLoopConditionProfile extends InlinedProfile {
    private static final InlinedLoopConditionProfile UNCACHED = new InlinedLoopConditionProfile(null);

    /** See {@link HiddenCopies}. */
    static final class Bound extends InlinedLoopConditionProfile {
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

    InlinedLoopConditionProfile(InlineTarget target) {
        super(target);
        if (!uncached) target.getPrimitive(0, LongField.class);
        if (!uncached) target.getPrimitive(1, IntField.class);
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target a long field and an int field
     * @return a profile for a static final field
     */
    public static InlinedLoopConditionProfile inline(InlineTarget target) {
        return HiddenCopies.instantiate(Bound.class, InlinedLoopConditionProfile.class, target);
    }

    /** {@return the shared profile that never speculates or changes} */
    public static InlinedLoopConditionProfile getUncached() {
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
        if (value) addTrues(node, 1);
        else addFalse(node);
        return value;
    }

    /**
     * Counts a whole loop at once.
     *
     * @param node the owner
     * @param length its number of iterations
     */
    public void profileCounted(Node node, long length) {
        if (!uncached && addTrues(node, length)) addFalse(node);
    }

    /**
     * Does nothing: it gives Graal a probability, and HotSpot measures its own.
     *
     * @param node the owner
     * @param condition the loop's condition
     * @return {@code condition}
     */
    public boolean inject(Node node, boolean condition) {
        return condition;
    }

    private boolean addTrues(Node node, long amount) {
        long count = trues().get(node);
        if (count + amount < 0) return false;
        trues().set(node, count + amount);
        if (count == 0 && amount > 0) Agent.tell(this, false);
        return true;
    }

    private void addFalse(Node node) {
        int count = falses().get(node);
        if (count < Integer.MAX_VALUE) falses().set(node, count + 1);
        if (count == 0) Agent.tell(this, false);
    }

    @Override
    int speculation() {
        return Agent.NO_SPECULATION;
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

    private LongField trues() {
        return (LongField) field(0);
    }

    private IntField falses() {
        return (IntField) field(1);
    }
}
