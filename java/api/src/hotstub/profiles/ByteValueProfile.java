package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;

/** Speculates that a {@code byte} is always the same. */
public final class ByteValueProfile extends BitsProfile {
    private static final ByteValueProfile UNCACHED = new ByteValueProfile(true);

    private ByteValueProfile(boolean uncached) {
        super(uncached);
    }

    /** {@return a profile that has seen nothing} */
    public static ByteValueProfile create() {
        return new ByteValueProfile(false);
    }

    /** {@return the same as {@link #create}} */
    public static ByteValueProfile createIdentityProfile() {
        return create();
    }

    /** {@return the shared profile that never speculates or changes} */
    public static ByteValueProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two state bits, and a byte field
     * @return a profile for a static final field
     */
    public static InlinedByteValueProfile inline(InlineTarget target) {
        return InlinedByteValueProfile.inline(target);
    }

    /**
     * Records a value.
     *
     * @param value the value
     * @return {@code value}
     */
    public byte profile(byte value) {
        see(value);
        return value;
    }

    @Override
    String describeValue(long value) {
        return "value == (byte)" + value;
    }
}
