package hotstub.spark;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.PluginContext;

final class DriverSide implements DriverPlugin {
    private final Set<String> running = new HashSet<>(), failures = new HashSet<>();
    private final Reports reports = new Reports();
    private String file = "";

    @Override
    public synchronized void registerMetrics(String application, PluginContext context) {
        file = context.conf().get(HotstubPlugin.REPORT, "hotstub-" + application.replace('/', '_') + ".json");
    }

    @Override
    public synchronized Object receive(Object wire) {
        Message message = Message.fromWire(wire);
        if (message.kind() == Message.Kind.FAILURE) {
            if (failures.add(message.text())) {
                HotstubPlugin.say("executor " + message.executor() + " runs without the agent: " + message.text());
            }
            return null;
        }
        try {
            reports.keep(message.executor(), message.text());
        } catch (IOException error) {
            if (failures.add(error.toString())) HotstubPlugin.say("cannot keep an executor's report: " + error);
        }
        if (message.kind() == Message.Kind.REPORT) {
            running.add(message.executor());
        } else {
            running.remove(message.executor());
            notifyAll();
        }
        return null;
    }

    @Override
    public synchronized void shutdown() {
        long end = System.nanoTime() / 1_000_000 + HotstubPlugin.PATIENCE_MILLIS;
        try {
            for (long left; !running.isEmpty() && (left = end - System.nanoTime() / 1_000_000) > 0; ) {
                wait(left);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        reports.mergeInto(Path.of(file).toAbsolutePath());
    }
}
