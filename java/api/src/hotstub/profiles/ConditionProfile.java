package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;

/** Speculates that a condition is always true, or always false. */
public sealed class ConditionProfile extends OutcomeProfile permits ConditionProfile.Counting, LoopConditionProfile {
    private static final ConditionProfile UNCACHED = new ConditionProfile(true, null);

    static final class Counting extends ConditionProfile {
        Counting() {
            super(false, new Counts(Counts.CONDITION_LIMIT, Counts.CONDITION_LIMIT));
        }

        @Override
        public boolean profile(boolean value) {
            count(value);
            return value;
        }

        @Override
        String name() {
            return "ConditionProfile";
        }
    }

    ConditionProfile(boolean uncached, Counts counts) {
        super(uncached, counts);
    }

    /** {@return a profile that has seen nothing} */
    public static ConditionProfile create() {
        return new ConditionProfile(false, null);
    }

    /** {@return the same as {@link #create}} */
    public static ConditionProfile createBinaryProfile() {
        return create();
    }

    /** {@return a profile that also counts, as a {@link CountingConditionProfile} does} */
    public static ConditionProfile createCountingProfile() {
        return new Counting();
    }

    /** {@return the shared profile that never speculates or changes} */
    public static ConditionProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two state bits
     * @return a profile for a static final field
     */
    public static InlinedConditionProfile inline(InlineTarget target) {
        return InlinedConditionProfile.inline(target);
    }

    /**
     * Records an outcome.
     *
     * @param value the condition
     * @return {@code value}
     */
    public boolean profile(boolean value) {
        see(value);
        return value;
    }
}
