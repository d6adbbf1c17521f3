package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;

/** Speculates as a {@link ConditionProfile} does, and counts each outcome, up to 2<sup>30</sup> - 1. */
public final class CountingConditionProfile extends OutcomeProfile {
    private static final CountingConditionProfile UNCACHED = new CountingConditionProfile(true);

    private CountingConditionProfile(boolean uncached) {
        super(uncached, new Counts(Counts.CONDITION_LIMIT, Counts.CONDITION_LIMIT));
    }

    /** {@return a profile that has seen nothing} */
    public static CountingConditionProfile create() {
        return new CountingConditionProfile(false);
    }

    /** {@return the shared profile that never speculates or changes} */
    public static CountingConditionProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two int fields
     * @return a profile for a static final field
     */
    public static InlinedCountingConditionProfile inline(InlineTarget target) {
        return InlinedCountingConditionProfile.inline(target);
    }

    /**
     * Counts an outcome.
     *
     * @param value the condition
     * @return {@code value}
     */
    public boolean profile(boolean value) {
        count(value);
        return value;
    }
}
