package hotstub.spark;

import hotstub.Hotstub;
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

    /** A worker may end the JVM while Spark is still on its way to {@link #shutdown}. */
    private final Thread atExit = new Thread(this::sendLastReport, "hotstub exit");

    @Override
    public synchronized void init(PluginContext context, Map<String, String> fromDriver) {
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
                    report();
                }
            };
            timer.schedule(report, 0, INTERVAL_MILLIS);
            changeHooks(() -> Runtime.getRuntime().addShutdownHook(atExit));
        }
    }

    @Override
    public void shutdown() {
        sendLastReport();
        changeHooks(() -> Runtime.getRuntime().removeShutdownHook(atExit));
    }

    private static void changeHooks(Runnable change) {
        try {
            change.run();
        } catch (IllegalStateException isExiting) {
            // The hooks have started already.
        }
    }

    private synchronized void report() {
        if (timer != null) Hotstub.report().ifPresent(json -> send(Message.Kind.REPORT, json));
    }

    /** It waits for the driver's answer, since Spark drops what it has not sent when it stops. */
    private synchronized void sendLastReport() {
        if (timer == null) return;
        timer.cancel();
        timer = null;
        Thread sender = new Thread(() -> Hotstub.report().ifPresent(json -> send(Message.Kind.LAST_REPORT, json)));
        sender.setDaemon(true);
        sender.start();
        try {
            sender.join(HotstubPlugin.PATIENCE_MILLIS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void send(Message.Kind kind, String text) {
        Object message = new Message(context.executorID(), kind, text).toWire();
        try {
            if (kind == Message.Kind.LAST_REPORT) context.ask(message);
            else context.send(message);
        } catch (Exception error) {
            HotstubPlugin.say("cannot reach the driver: " + error);
        }
    }
}
