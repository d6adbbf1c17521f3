/** Exits, after as many microseconds as the argument says, while other threads have their loops compiled. */
public final class Exiting {
    public static void main(String[] args) {
        PlainLoops.indexOf(new byte[100], (byte) 1);
        new Thread(() -> Tour.main(new String[] {"1000000"})).start();
        java.util.concurrent.locks.LockSupport.parkNanos(1000 * Long.parseLong(args[0]));
        System.exit(3);
    }
}
