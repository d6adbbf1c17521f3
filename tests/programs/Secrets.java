import java.util.Arrays;

/** Loops whose elements, fields, constants and divisors all come from a property. */
public final class Secrets {
    private static final int KEY = Integer.getInteger("secret");
    private final int divisor = KEY, factor = KEY;

    public static void main(String[] args) {
        int[] values = new int[3000];
        Arrays.fill(values, KEY);
        Secrets secrets = new Secrets();
        System.out.println(countKeys(values) + " " + secrets.quotients(values) + " " + secrets.hash(values));
        mask(values);
        System.out.println(values[2999]);
    }

    static int countKeys(int[] values) {
        int count = 0;
        for (int value : values) if (value == KEY) count++;
        return count;
    }

    static void mask(int[] values) {
        for (int i = 0; i < values.length; i++) values[i] ^= KEY + i * KEY;
    }

    int quotients(int[] values) {
        int sum = 0;
        for (int value : values) sum += value / divisor;
        return sum;
    }

    int hash(int[] values) {
        int hash = 0;
        for (int value : values) hash = factor * hash + value;
        return hash;
    }
}
