import java.nio.file.Files;
import java.nio.file.Path;

/** Gets a method compiled, starts a child, writes both process ids to a file, and never ends. */
public class Stuck {
    static int twice(int value) {
        return 2 * value;
    }

    static int hot(int value) {
        return twice(value) + 1;
    }

    public static void main(String[] arguments) throws Exception {
        int sum = 0;
        for (int i = 0; i < 50_000; i++) {
            sum += hot(i);
        }
        if (arguments.length > 1) {
            Runtime.getRuntime().addShutdownHook(new Thread(Stuck::sleep));
        }
        System.err.println("stuck after " + sum);
        Process child = new ProcessBuilder("sleep", "600").start();
        Path unfinished = Files.writeString(Path.of(arguments[0] + ".new"), ProcessHandle.current().pid() + " " + child.pid());
        Files.move(unfinished, Path.of(arguments[0]));
        sleep();
    }

    static void sleep() {
        while (true) {
            java.util.concurrent.locks.LockSupport.park();
        }
    }
}
