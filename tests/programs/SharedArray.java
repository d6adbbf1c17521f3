/** Two threads own alternate elements of one array. A stub that wrote back the other's elements would lose updates. */
public final class SharedArray {
    private static final int LENGTH = 512, ROUNDS = 200_000;

    public static void main(String[] args) throws InterruptedException {
        int[] counters = new int[LENGTH], owners = new int[LENGTH];
        java.util.Arrays.setAll(owners, i -> i % 2);
        Thread other = new Thread(() -> countUp(counters, owners, 1));
        other.start();
        countUp(counters, owners, 0);
        other.join();
        System.out.println(java.util.Arrays.stream(counters).filter(count -> count != ROUNDS).count() + " wrong");
    }

    private static void countUp(int[] counters, int[] owners, int me) {
        for (int round = 0; round < ROUNDS; round++) incrementOwn(counters, owners, me);
    }

    static void incrementOwn(int[] counters, int[] owners, int me) {
        for (int i = 0; i < counters.length; i++) {
            if (owners[i] == me) counters[i]++;
        }
    }
}
