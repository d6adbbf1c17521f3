package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;

/** Speculates that a {@code long} is always the same. */
public final class LongValueProfile extends BitsProfile {
    private static final LongValueProfile UNCACHED = new LongValueProfile(true);

    private LongValueProfile(boolean uncached) {
        super(uncached);
    }

    /** {@return a profile that has seen nothing} */
    public static LongValueProfile create() {
        return new LongValueProfile(false);
    }

    /** {@return the same as {@link #create}} */
    public static LongValueProfile createIdentityProfile() {
        return create();
    }

    /** {@return the shared profile that never speculates or changes} */
    public static LongValueProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two state bits, and a long field
     * @return a profile for a static final field
     */
    public static InlinedLongValueProfile inline(InlineTarget target) {
        return InlinedLongValueProfile.inline(target);
    }

    /**
     * Records a value.
     *
     * @param value the value
     * @return {@code value}
     */
    public long profile(long value) {
        see(value);
        return value;
    }

    @Override
    String describeValue(long value) {
        return "value == (long)" + value;
    }
}
