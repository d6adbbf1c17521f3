/** Methods whose compiled code has loops, or vector instructions, that are not their own. */
public class Tangled {
    static Object sink;

    static int scan(int[] values) {
        int hash = 0;
        for (int value : values) {
            hash = hash * 31 + value;
        }
        return hash;
    }

    static int emptyBesideCallee(int count, int[] values) {
        for (int i = 0; i < count; i++) {}
        return scan(values);
    }

    static boolean emptyBesideIntrinsic(int count, String a, String b) {
        for (int i = 0; i < count; i++) {}
        return a.equals(b);
    }

    static int aroundIntrinsic(String[] texts, String wanted) {
        int found = 0;
        for (String text : texts) {
            found += text.equals(wanted) ? 1 : 0;
        }
        return found;
    }

    static void allocating(int count) {
        for (int i = 0; i < count; i++) {
            sink = new long[12];
        }
    }

    static double scalarSum(double[] values) {
        double sum = 1;
        for (double value : values) {
            sum = Math.abs(sum * value) + 1;
        }
        return sum;
    }

    static int décodé(byte[] codes) {
        int state = 1;
        for (byte code : codes) {
            switch (code) {
                case 0 -> state += 3;
                case 1 -> state *= 5;
                case 2 -> state ^= 77;
                case 3 -> state -= 9;
                case 4 -> state <<= 1;
                case 5 -> state >>>= 2;
                case 6 -> state |= 64;
                case 7 -> state &= 0xffff;
                case 8 -> state = ~state;
                case 9 -> state = -state;
                case 10 -> state *= 11;
                default -> state++;
            }
        }
        return state;
    }

    public static void main(String[] arguments) {
        String a = "x".repeat(100), b = "x".repeat(100);
        String[] texts = {a, a, a, a, a, a, a, a};
        byte[] codes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
        int[] ints = new int[20];
        double[] doubles = new double[20];
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            sum += emptyBesideCallee(20, ints) + (emptyBesideIntrinsic(20, a, b) ? 1 : 0) + aroundIntrinsic(texts, b);
            sum += (long) scalarSum(doubles) + décodé(codes);
            allocating(5);
        }
        System.out.println(sum);
    }
}
