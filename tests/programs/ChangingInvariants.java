import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/** Breaks, again and again, what a stub could assume from its first calls. Each loop runs 60 times over 4,000 elements. */
public final class ChangingInvariants {
    private static final int LENGTH = 4000, CALLS = 60;

    public static void main(String[] args) {
        int[] values = new int[LENGTH], remainders = new int[LENGTH];
        Arrays.setAll(values, i -> i * 0x9e37_79b9);
        String latin1 = "ab,d".repeat(LENGTH / 4), utf16 = "\u20ac,,d".repeat(LENGTH / 4);
        List<CharSequence> texts = List.of(latin1, utf16, new StringBuilder(latin1));
        List<IntPredicate> tests = List.of(new Above(5), v -> v < 0, v -> v % 3 == 0, v -> v == 0, v -> v > 9, v -> true);

        for (int call = 0; call < CALLS; call++) {
            divide(values, remainders, call < 10 ? 1021 : call);
            System.out.println(Arrays.hashCode(remainders)
                    + " " + countCommas(texts.get(call / 10 % texts.size()))
                    + " " + countMatches(values, tests.get(call / 5 % tests.size())));
        }
    }

    private record Above(int limit) implements IntPredicate {
        @Override
        public boolean test(int value) {
            return value > limit;
        }
    }

    static void divide(int[] values, int[] remainders, int divisor) {
        for (int i = 0; i < values.length; i++) remainders[i] = values[i] % divisor;
    }

    static int countCommas(CharSequence text) {
        int commas = 0;
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) == ',') commas++;
        }
        return commas;
    }

    static int countMatches(int[] values, IntPredicate test) {
        int matches = 0;
        for (int value : values) {
            if (test.test(value)) matches++;
        }
        return matches;
    }
}
