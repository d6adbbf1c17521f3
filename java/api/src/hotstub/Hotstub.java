package hotstub;

import java.util.Objects;
import java.util.Optional;

/** Loads the agent into this JVM, and asks it. */
public final class Hotstub {
    private Hotstub() {}

    /**
     * Starts the agent that this jar carries, or adds options to the one that the JVM has.
     *
     * @param options as after {@code -agentpath}, such as {@code "report=loops.json"}, {@code "off"} or {@code ""}
     * @throws IllegalArgumentException if an option is unknown or malformed
     * @throws IllegalStateException if the agent cannot be loaded here; the program can go on without it
     */
    public static synchronized void load(String options) {
        Objects.requireNonNull(options, "options");
        String error;
        try {
            error = attach(options);
        } catch (UnsatisfiedLinkError noAgent) {
            CarriedAgent.load();
            error = attach(options);
        }
        if (error != null) throw new IllegalArgumentException(error);
    }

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

    /** Returns what is wrong with the options, or null. */
    private static native String attach(String options);

    private static native boolean agentIsActive();

    private static native String reportJson();
}
