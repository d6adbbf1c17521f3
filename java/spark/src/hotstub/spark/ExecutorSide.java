package hotstub.spark;

import hotstub.Hotstub;
import java.io.IOException;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;

/** No failure here may end the executor, which Spark would launch again and again. */
final class ExecutorSide implements ExecutorPlugin {
    /** An executor that is lost takes at most this much of its report with it. */
    private static final long INTERVAL_MILLIS = 30_000;

    private PluginContext context;
    private Timer timer;

    @Override
    public void init(PluginContext context, Map<String, String> fromDriver) {
        this.context = context;
        try {
            Hotstub.load(context.conf().get(HotstubPlugin.OPTIONS, ""));
        } catch (RuntimeException | LinkageError error) {
            HotstubPlugin.say("this executor runs without the agent: " + error.getMessage());
            send(Message.Kind.FAILURE, String.valueOf(error.getMessage()));
            return;
        }
        if (!context.conf().get(HotstubPlugin.REPORT, "default").isEmpty()) {
            timer = new Timer("hotstub reports", true);
            TimerTask report = new TimerTask() {
                @Override
                public void run() {
                    report(Message.Kind.REPORT);
                }
            };
            timer.schedule(report, 0, INTERVAL_MILLIS);
        }
    }

    @Override
    public void shutdown() {
        if (timer != null) {
            timer.cancel();
            report(Message.Kind.LAST_REPORT);
        }
    }

    private synchronized void report(Message.Kind kind) {
        Hotstub.report().ifPresent(json -> send(kind, json));
    }

    private void send(Message.Kind kind, String text) {
        try {
            context.send(new Message(context.executorID(), kind, text).toWire());
        } catch (IOException | RuntimeException error) {
            HotstubPlugin.say("cannot reach the driver: " + error);
        }
    }
}
