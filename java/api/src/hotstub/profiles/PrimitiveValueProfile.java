package hotstub.profiles;

/**
 * Speculates that a value of any type is always the same. A primitive and its box count as one value, floating-point
 * numbers compare by their raw bits, and other objects compare by identity.
 */
public final class PrimitiveValueProfile extends ValueProfile {
    private static final PrimitiveValueProfile UNCACHED = new PrimitiveValueProfile(true);
    private static final char NO_PRIMITIVE = 0;

    /** The descriptor of the primitive type that was seen. */
    private char type = NO_PRIMITIVE;
    private long bits;

    private PrimitiveValueProfile(boolean uncached) {
        super(uncached);
    }

    /** {@return a profile that has seen nothing} */
    public static PrimitiveValueProfile create() {
        return new PrimitiveValueProfile(false);
    }

    /** {@return the same as {@link #create}} */
    public static PrimitiveValueProfile createEqualityProfile() {
        return create();
    }

    /** {@return the shared profile that never speculates or changes} */
    public static PrimitiveValueProfile getUncached() {
        return UNCACHED;
    }

    @Override
    public <T> T profile(T value) {
        if (stage == Stage.GENERIC) return value;
        if (value instanceof Boolean box) profile(box.booleanValue());
        else if (value instanceof Byte box) profile(box.byteValue());
        else if (value instanceof Character box) profile(box.charValue());
        else if (value instanceof Short box) profile(box.shortValue());
        else if (value instanceof Integer box) profile(box.intValue());
        else if (value instanceof Long box) profile(box.longValue());
        else if (value instanceof Float box) profile(box.floatValue());
        else if (value instanceof Double box) profile(box.doubleValue());
        else seeIdentity(value);
        return value;
    }

    /**
     * Records a value.
     *
     * @param value the value
     * @return {@code value}
     */
    public boolean profile(boolean value) {
        see('Z', value ? 1 : 0);
        return value;
    }

    /**
     * Records a value.
     *
     * @param value the value
     * @return {@code value}
     */
    public byte profile(byte value) {
        see('B', value);
        return value;
    }

    /**
     * Records a value.
     *
     * @param value the value
     * @return {@code value}
     */
    public char profile(char value) {
        see('C', value);
        return value;
    }

    /**
     * Records a value.
     *
     * @param value the value
     * @return {@code value}
     */
    public short profile(short value) {
        see('S', value);
        return value;
    }

    /**
     * Records a value.
     *
     * @param value the value
     * @return {@code value}
     */
    public int profile(int value) {
        see('I', value);
        return value;
    }

    /**
     * Records a value.
     *
     * @param value the value
     * @return {@code value}
     */
    public long profile(long value) {
        see('J', value);
        return value;
    }

    /**
     * Records a value.
     *
     * @param value the value
     * @return {@code value}
     */
    public float profile(float value) {
        see('F', Float.floatToRawIntBits(value));
        return value;
    }

    /**
     * Records a value.
     *
     * @param value the value
     * @return {@code value}
     */
    public double profile(double value) {
        see('D', Double.doubleToRawLongBits(value));
        return value;
    }

    private void see(char valueType, long valueBits) {
        if (stage != Stage.GENERIC && (valueType != type || valueBits != bits)) learnPrimitive(valueType, valueBits);
    }

    private void learnPrimitive(char valueType, long valueBits) {
        synchronized (this) {
            // Another thread may have brought the same value first.
            if (valueType == type && valueBits == bits) return;
            type = valueType;
            bits = valueBits;
            stage = Stage.after(stage);
        }
        Agent.tell(this, false);
    }

    @Override
    void forget() {
        super.forget();
        type = NO_PRIMITIVE;
    }

    @Override
    String describeValue() {
        Object box = switch (type) {
            case 'Z' -> bits != 0;
            case 'B' -> (byte) bits;
            case 'C' -> (char) bits;
            case 'S' -> (short) bits;
            case 'I' -> (int) bits;
            case 'J' -> bits;
            case 'F' -> Float.intBitsToFloat((int) bits);
            case 'D' -> Double.longBitsToDouble(bits);
            default -> null;
        };
        return box == null ? super.describeValue() : "value == (" + box.getClass().getSimpleName() + ")" + box;
    }

    @Override
    String name() {
        return "PrimitiveValueProfile";
    }
}
