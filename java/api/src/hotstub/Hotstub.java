package hotstub;

import java.util.Optional;

/** Asks the agent in this JVM, if there is one. */
public final class Hotstub {
    private Hotstub() {}

    /** {@return whether the agent is loaded and at work} */
    public static boolean isActive() {
        try {
            return agentIsActive();
        } catch (UnsatisfiedLinkError noAgent) {
            return false;
        }
    }

    /** {@return the report as it stands now, in the JSON that {@code report=FILE} writes, or empty without the agent} */
    public static Optional<String> report() {
        try {
            return Optional.ofNullable(reportJson());
        } catch (UnsatisfiedLinkError noAgent) {
            return Optional.empty();
        }
    }

    private static native boolean agentIsActive();

    private static native String reportJson();
}
