/** One trip of some seconds in Java, which a stub can only join. */
public final class LongTrip {
    public static void main(String[] args) {
        byte[] data = new byte[1 << 28];
        long sum = 0;
        for (int i = 0; i < data.length; i++) {
            double root = Math.sqrt(Math.sqrt(data[i] + i + 1.0) / 3) / Math.sqrt(i + 2.0);
            sum += (int) (1e9 * root) % 1009 * (i % 1013) % 1019;
        }
        System.out.println(sum);
    }
}
