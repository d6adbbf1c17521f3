package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.dsl.InlineSupport.ReferenceField;
import hotstub.nodes.Node;

/** A class profile whose state is in the fields of its owner. See {@link ValueProfile#createClassProfile}. */
public class InlinedExactClassProfile extends InlinedStateProfile {
    private static final InlinedExactClassProfile UNCACHED = new InlinedExactClassProfile(null);

    /** See {@link HiddenCopies}. */
    static final class Bound extends InlinedExactClassProfile {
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

    InlinedExactClassProfile(InlineTarget target) {
        super(target, 2, Stage.GENERIC);
        if (!uncached) target.getReference(1, Class.class);
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two state bits, and a field of type {@code Class<?>}
     * @return a profile for a static final field
     */
    public static InlinedExactClassProfile inline(InlineTarget target) {
        return HiddenCopies.instantiate(Bound.class, InlinedExactClassProfile.class, target);
    }

    /** {@return the shared profile that never speculates or changes} */
    public static InlinedExactClassProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Records a value's class. Null makes the profile generic.
     *
     * @param <T> the value's type
     * @param node the owner
     * @param value the value
     * @return {@code value}
     */
    public <T> T profile(Node node, T value) {
        int stage = stateOf(node);
        if (stage == Stage.GENERIC || stage == Stage.SPECIALIZED && value != null && value.getClass() == seen().get(node)) {
            return value;
        }
        boolean specializes = stage == Stage.UNINITIALIZED && value != null && outlives(value.getClass(), node);
        seen().set(node, specializes ? value.getClass() : null);
        change(node, specializes ? Stage.SPECIALIZED : Stage.GENERIC);
        return value;
    }

    /** The owner's field is a strong reference, so it may hold only a class that the owner keeps alive anyway. */
    private static boolean outlives(Class<?> type, Node node) {
        for (ClassLoader loader = node.getClass().getClassLoader(); loader != null; loader = loader.getParent()) {
            if (loader == type.getClassLoader()) return true;
        }
        return type.getClassLoader() == null;
    }

    @Override
    int speculation() {
        return Agent.ON_CLASS;
    }

    @Override
    String describeState(Node node) {
        return Stage.describe(stateOf(node), Formats.ofClass(seen().get(node)));
    }

    @SuppressWarnings("unchecked")
    private ReferenceField<Class<?>> seen() {
        return (ReferenceField<Class<?>>) field(1);
    }
}
