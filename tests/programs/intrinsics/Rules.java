import hotstub.Intrinsic;
import java.util.Arrays;

/** Methods whose twins in rules.c answer differently on purpose, which shows who ran: Java gives 1, and C gives 2. */
public final class Rules {
    public static void main(String[] args) {
        int[] read = {5}, written = {5}, both = {5}, declined = {5}, pinned = {5};
        System.out.println("plain " + who(new int[0], 0));
        System.out.println("null " + who(null, 0));
        System.out.println("declined " + who(read, 1) + " then " + who(read, 0));
        System.out.println("missing " + noSymbol() + " " + noLibrary());
        scribble(read, written);
        System.out.println("copied back " + read[0] + " " + written[0]);
        System.out.println("aliased " + incrementThenRead(both, both) + " " + incrementThenReadPinned(pinned, pinned));
        writeThenDecline(declined);
        System.out.println("declined after writing " + Arrays.toString(declined));
    }

    @Intrinsic(library = "rules")
    static int who(int[] any, int declines) {
        return 1;
    }

    @Intrinsic(library = "rules", symbol = "absent")
    static int noSymbol() {
        return 1;
    }

    @Intrinsic(library = "absent")
    static int noLibrary() {
        return 1;
    }

    @Intrinsic(library = "rules")
    static void scribble(int[] read, int[] written) {
        written[0] = read[0] - 4;
    }

    @Intrinsic(library = "rules", symbol = "increment_then_read")
    static int incrementThenRead(int[] written, int[] read) {
        written[0]++;
        return read[0];
    }

    @Intrinsic(library = "rules", symbol = "increment_then_read", critical = true)
    static int incrementThenReadPinned(int[] written, int[] read) {
        written[0]++;
        return read[0];
    }

    @Intrinsic(library = "rules", symbol = "write_then_decline")
    static void writeThenDecline(int[] written) {
        written[0]++;
    }
}
