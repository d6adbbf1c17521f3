import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.concurrent.locks.LockSupport;

/** Among 300 idle threads, interrupts a blocked read, for which the JDK needs a signal. Then it runs a hot loop. */
public final class Crowded {
    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 300; i++) start(() -> LockSupport.parkNanos(Long.MAX_VALUE));
        Pipe pipe = Pipe.open();
        Thread reader = start(() -> {
            try {
                pipe.source().read(ByteBuffer.allocate(1));
            } catch (IOException interrupted) {
                System.out.println(interrupted);
            }
        });
        Thread.sleep(300);
        reader.interrupt();
        reader.join();
        Thread busy = start(() -> Busy.main(args));
        busy.join();
    }

    private static Thread start(Runnable task) {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
