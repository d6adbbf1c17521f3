/** One pass over a huge array. Prints its nanoseconds and its result. */
public final class OnePass {
    private OnePass() {}

    public static void main(String[] args) {
        byte[] data = new byte[1_500_000_000];
        new java.util.Random(1).nextBytes(data);
        long start = System.nanoTime();
        long sum = 0;
        for (int i = 0; i < data.length; i++) {
            int hash = (data[i] + i) * 0x9e3779b1;
            hash = (hash ^ hash >>> 15) * 0x85ebca6b;
            hash = (hash ^ hash >>> 13) * 0xc2b2ae35;
            sum += (hash ^ hash >>> 16) % 1009;
        }
        System.out.println(System.nanoTime() - start + " " + sum);
    }
}
