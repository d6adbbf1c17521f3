import java.util.Arrays;

/** Calls an intrinsic whose library changes the process when it loads, and then looks for traces of that. */
public final class Unruly {
    @hotstub.Intrinsic(library = "unruly")
    static int who() {
        return 1;
    }

    public static void main(String[] args) {
        System.out.println("called " + who());
        lookForTraces();
    }

    static void lookForTraces() {
        float[] tiny = new float[3000];
        Arrays.fill(tiny, Float.MIN_VALUE);
        System.out.println("counted " + FloatModes.countBelowTiny(tiny));
        try {
            recurse();
        } catch (StackOverflowError expected) {
            System.out.println("overflowed");
        }
    }

    private static int recurse() {
        return recurse() + 1;
    }
}
