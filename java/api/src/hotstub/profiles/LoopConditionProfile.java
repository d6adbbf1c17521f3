package hotstub.profiles;

/** Counts a loop's iterations and exits. It does not speculate. */
public final class LoopConditionProfile extends ConditionProfile {
    private static final LoopConditionProfile UNCACHED = new LoopConditionProfile(true);

    private LoopConditionProfile(boolean uncached) {
        super(uncached, new Counts(Long.MAX_VALUE, Integer.MAX_VALUE));
    }

    /** {@return a profile that has seen nothing} */
    public static LoopConditionProfile create() {
        return new LoopConditionProfile(false);
    }

    /** {@return the same as {@link #create}} */
    public static LoopConditionProfile createCountingProfile() {
        return create();
    }

    /** {@return the shared profile that never speculates or changes} */
    public static LoopConditionProfile getUncached() {
        return UNCACHED;
    }

    @Override
    public boolean profile(boolean value) {
        count(value);
        return value;
    }

    /**
     * Counts a whole loop at once.
     *
     * @param length its number of iterations
     */
    public void profileCounted(long length) {
        if (uncached || !counts.addLoop(length)) return;
        if (length > 0) see(true);
        see(false);
    }

    /**
     * Does nothing: it gives Graal a probability, and HotSpot measures its own.
     *
     * @param condition the loop's condition
     * @return {@code condition}
     */
    public boolean inject(boolean condition) {
        return condition;
    }

    @Override
    int speculation() {
        return Agent.NO_SPECULATION;
    }
}
