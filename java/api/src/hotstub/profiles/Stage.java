package hotstub.profiles;

/** How far a value profile has come. It only moves forward, until a reset. */
final class Stage {
    static final byte UNINITIALIZED = 0, SPECIALIZED = 1, GENERIC = 2;

    private Stage() {}

    /** The stage that follows a value which the profile did not expect. */
    static byte after(int stage) {
        return stage == UNINITIALIZED ? SPECIALIZED : GENERIC;
    }

    static String describe(int stage, String specialization) {
        return stage == UNINITIALIZED ? "UNINITIALIZED" : stage == GENERIC ? "GENERIC" : specialization;
    }
}
