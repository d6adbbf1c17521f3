/** Prints a table as JMH does in a German locale. */
public final class Scored {
    public static void main(String[] arguments) {
        System.out.println("Benchmark   Mode  Cnt   Score   Error  Units");
        System.out.println("Sums.add   thrpt    5  " + System.getProperty("score") + " \u00b1 0,300  ops/s");
    }
}
