package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;

/** Speculates that a {@code double} is always the same. It compares raw bits, so 0.0 is not -0.0, and a NaN is itself. */
public final class DoubleValueProfile extends BitsProfile {
    private static final DoubleValueProfile UNCACHED = new DoubleValueProfile(true);

    private DoubleValueProfile(boolean uncached) {
        super(uncached);
    }

    /** {@return a profile that has seen nothing} */
    public static DoubleValueProfile create() {
        return new DoubleValueProfile(false);
    }

    /** {@return the same as {@link #create}} */
    public static DoubleValueProfile createRawIdentityProfile() {
        return create();
    }

    /** {@return the shared profile that never speculates or changes} */
    public static DoubleValueProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two state bits, and a long field
     * @return a profile for a static final field
     */
    public static InlinedDoubleValueProfile inline(InlineTarget target) {
        return InlinedDoubleValueProfile.inline(target);
    }

    /**
     * Records a value.
     *
     * @param value the value
     * @return {@code value}
     */
    public double profile(double value) {
        see(Double.doubleToRawLongBits(value));
        return value;
    }

    @Override
    String describeValue(long value) {
        return Formats.ofDouble(value);
    }
}
