import java.io.File;

/** Lets a test end a phase of a program, by creating a file in the program's working folder. */
final class Cue {
    private volatile boolean given;

    Cue(String file) {
        Thread watcher = new Thread(() -> {
            while (!new File(file).exists()) java.util.concurrent.locks.LockSupport.parkNanos(5_000_000);
            given = true;
        });
        watcher.setDaemon(true);
        watcher.start();
    }

    boolean isGiven() {
        return given;
    }
}
