import java.util.ArrayList;
import java.util.List;

/** A loop turns hot while the "heap" or the "stack" is all but full. Afterwards the program needs method handles. */
public final class Cramped {
    private static final byte[] DATA = new byte[16_384];
    private static List<Object> ballast = new ArrayList<>(100_000);
    private static long total;

    public static void main(String[] args) {
        total = PlainLoops.indexOf(DATA, (byte) 1);
        if (args[0].equals("heap")) inFullHeap();
        else for (int i = 0; i < 25; i++) dive();
        Runnable report = () -> System.out.println("done " + (total < 0));
        report.run();
        Busy.main(args);
    }

    private static void inFullHeap() {
        try {
            while (true) ballast.add(new byte[1000]);
        } catch (OutOfMemoryError full) {
            for (int i = 0; i < 20; i++) ballast.set(i, null);
        }
        search(100_000);
        ballast = null;
    }

    private static void dive() {
        try {
            dive();
        } catch (StackOverflowError full) {
            search(1000);
        }
    }

    private static void search(int times) {
        for (int i = 0; i < times; i++) total += PlainLoops.indexOf(DATA, (byte) 1);
    }
}
