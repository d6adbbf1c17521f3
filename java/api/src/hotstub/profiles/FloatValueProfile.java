package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;

/** Speculates that a {@code float} is always the same. It compares raw bits, so 0.0 is not -0.0, and a NaN is itself. */
public final class FloatValueProfile extends BitsProfile {
    private static final FloatValueProfile UNCACHED = new FloatValueProfile(true);

    private FloatValueProfile(boolean uncached) {
        super(uncached);
    }

    /** {@return a profile that has seen nothing} */
    public static FloatValueProfile create() {
        return new FloatValueProfile(false);
    }

    /** {@return the same as {@link #create}} */
    public static FloatValueProfile createRawIdentityProfile() {
        return create();
    }

    /** {@return the shared profile that never speculates or changes} */
    public static FloatValueProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two state bits, and an int field
     * @return a profile for a static final field
     */
    public static InlinedFloatValueProfile inline(InlineTarget target) {
        return InlinedFloatValueProfile.inline(target);
    }

    /**
     * Records a value.
     *
     * @param value the value
     * @return {@code value}
     */
    public float profile(float value) {
        see(Float.floatToRawIntBits(value));
        return value;
    }

    @Override
    String describeValue(long value) {
        return Formats.ofFloat((int) value);
    }
}
