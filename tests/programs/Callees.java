import java.util.Arrays;

/** Loops that call methods which cannot be inlined, and the JDK's character classes. */
public final class Callees {
    private static int calls;
    private final int[] weights = {3, 1, 4, 1, 5};

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    float meanWeight(boolean halved) {
        float sum = 0;
        for (int weight : weights) sum += weight;
        return sum / weights.length / (halved ? 2 : 1);
    }

    static int countedDigits(int n) {
        int digits = 0;
        for (; n > 0; n /= 10) digits++;
        calls++;
        return digits;
    }

    static int oddPart(int n) {
        while (n % 2 == 0) n /= 2;
        return n;
    }

    static int total(int[] values, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += values[i];
        return sum;
    }

    static int totalOfHalves(int[] values, int from, int count) {
        if (count == 1) return values[from];
        return totalOfHalves(values, from, count / 2) + totalOfHalves(values, from + count / 2, count - count / 2);
    }

    static int totalOrZero(int[] values, int count) {
        try {
            int sum = 0;
            for (int i = 0; i < count; i++) sum += values[i];
            return sum;
        } catch (ArrayIndexOutOfBoundsException e) {
            calls++;
            return 0;
        }
    }

    static int actsWhenItCatches(int[] values, int[] others, int count) {
        int above = 0;
        for (int value : values) if (value > totalOrZero(others, count)) above++;
        return above;
    }

    static int recursive(int[] values, int n) {
        int above = 0;
        for (int value : values) if (value > fibonacci(n)) above++;
        return above;
    }

    int readsFields(int[] values, boolean halved) {
        int above = 0;
        for (int value : values) if (value > meanWeight(halved)) above++;
        return above;
    }

    static int hasSideEffect(int[] values, int n) {
        int above = 0;
        for (int value : values) if (value > countedDigits(n)) above++;
        return above;
    }

    /** Would never return for {@code n} of 0, if the call were made before an empty loop. */
    static int mayNotReturn(int[] values, int n) {
        int above = 0;
        for (int value : values) if (value > oddPart(n)) above++;
        return above;
    }

    static int ignoresResult(int[] values, int count) {
        int positive = 0;
        for (int value : values) {
            total(values, count);
            if (value > 0) positive++;
        }
        return positive;
    }

    static void readsWhatItWrites(int[] values) {
        for (int i = 0; i < values.length; i++) values[i] = totalOfHalves(values, 0, 50) & 15;
    }

    static String classes(char[] text) {
        int digits = 0, letters = 0, spaces = 0;
        for (char c : text) {
            if (Character.isDigit(c)) digits += c;
            if (Character.isLetter(c)) letters += c;
            if (Character.isWhitespace(c)) spaces += c;
        }
        return digits + " " + letters + " " + spaces;
    }

    static String cases(char[] text) {
        int either = 0, cases = 0, folded = 0;
        for (char c : text) {
            if (Character.isLetterOrDigit(c)) either += c;
            cases += Character.isUpperCase(c) ? c : Character.isLowerCase(c) ? 3 * c : 0;
            folded = 31 * folded + Character.toLowerCase(c) - 7 * Character.toUpperCase(c);
        }
        return either + " " + cases + " " + folded;
    }

    static void undoDeltas(int[] values, byte[] bytes) {
        for (int i = 1; i < values.length; i++) values[i] += values[i - 1];
        for (int i = bytes.length - 2; i >= 0; i--) bytes[i] ^= bytes[i + 1];
    }

    public static void main(String[] args) {
        int[] values = new int[300];
        Arrays.setAll(values, i -> i * 7 % 23 - 4);
        Callees callees = new Callees();
        for (int round = 1; round < 7; round++) {
            callees.weights[0] += round;
            System.out.println(recursive(values, round + 1) + " " + callees.readsFields(values, round > 3));
            System.out.println(hasSideEffect(values, 100 * round) + " " + calls);
            System.out.println(actsWhenItCatches(values, callees.weights, round + 2) + " " + calls);
            System.out.println(mayNotReturn(values, 12 * round) + " " + mayNotReturn(new int[0], 0));
            try {
                System.out.println(ignoresResult(values, 60 * round));
            } catch (ArrayIndexOutOfBoundsException e) {
                System.out.println(Arrays.toString(e.getStackTrace()));
            }
            int[] copy = values.clone();
            readsWhatItWrites(copy);
            byte[] bytes = Arrays.toString(copy).getBytes();
            undoDeltas(copy, bytes);
            System.out.println(Arrays.toString(copy) + Arrays.toString(bytes));
        }
        char[] text = new char[300];
        for (char c = 0; c < text.length; c++) text[c] = c;
        System.out.println(classes(text) + " " + cases(text));
    }
}
