import hotstub.Intrinsic;

/** Has an intrinsic of its own whose C version answers differently, and prints that answer as its cost. */
public class Owned {
    @Intrinsic(library = "owned", symbol = "price")
    static int price() {
        return 300;
    }

    public static void main(String[] arguments) {
        System.out.printf("cost %d%n", price());
    }
}
