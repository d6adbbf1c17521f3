package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;

/** Speculates that an {@code int} is always the same. */
public final class IntValueProfile extends BitsProfile {
    private static final IntValueProfile UNCACHED = new IntValueProfile(true);

    private IntValueProfile(boolean uncached) {
        super(uncached);
    }

    /** {@return a profile that has seen nothing} */
    public static IntValueProfile create() {
        return new IntValueProfile(false);
    }

    /** {@return the same as {@link #create}} */
    public static IntValueProfile createIdentityProfile() {
        return create();
    }

    /** {@return the shared profile that never speculates or changes} */
    public static IntValueProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two state bits, and an int field
     * @return a profile for a static final field
     */
    public static InlinedIntValueProfile inline(InlineTarget target) {
        return InlinedIntValueProfile.inline(target);
    }

    /**
     * Records a value.
     *
     * @param value the value
     * @return {@code value}
     */
    public int profile(int value) {
        see(value);
        return value;
    }

    @Override
    String describeValue(long value) {
        return "value == (int)" + value;
    }
}
