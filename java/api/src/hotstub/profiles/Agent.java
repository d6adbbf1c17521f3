package hotstub.profiles;

/** What the agent and the profiles know of each other. The agent calls the last two methods through JNI. */
final class Agent {
    static final int NO_SPECULATION = 0, ON_VALUE = 1, ON_CLASS = 2;

    private static final boolean PRESENT = isPresent();

    private Agent() {}

    /** Follows every change of a profile's state, outside its lock. */
    static void tell(Object profile, boolean disabled) {
        if (PRESENT) changed(profile, disabled);
    }

    private static boolean isPresent() {
        try {
            changed(null, false);
            return true;
        } catch (UnsatisfiedLinkError noAgent) {
            return false;
        }
    }

    private static native void changed(Object profile, boolean disabled);

    /** What a call site that meets this profile first may assume. */
    static int speculation(Object profile) {
        if (profile instanceof InlinedProfile inlined) return inlined.uncached ? NO_SPECULATION : inlined.speculation();
        return profile instanceof Profile plain && !plain.uncached ? plain.speculation() : NO_SPECULATION;
    }

    /** A string for the report. It runs none of the program's code. */
    static Object describe(Object profile) {
        return profile instanceof Profile plain ? plain.summary() : "";
    }
}
