package hotstub.spark;

import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;

/** For {@code spark.plugins}: loads the agent into each executor, and gives the driver their merged report. */
public final class HotstubPlugin implements SparkPlugin {
    static final String OPTIONS = "spark.hotstub.options", REPORT = "spark.hotstub.report";

    /** How long each side waits for the other over a last report. One that has been lost never answers. */
    static final long PATIENCE_MILLIS = 5000;

    /** Spark calls this. */
    public HotstubPlugin() {}

    @Override
    public DriverPlugin driverPlugin() {
        return new DriverSide();
    }

    @Override
    public ExecutorPlugin executorPlugin() {
        return new ExecutorSide();
    }

    static void say(String message) {
        System.err.println("hotstub: " + message);
    }
}
