import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Loops in Java 5. The comment after each says what the filter makes of it: the reason for no hook, or the inputs
 * and the outputs. {@code main} runs the hooked ones.
 */
final class Shapes {
    private final byte[] input;
    private int position;

    Shapes(byte[] data, int n) {
        for (int i = 0; i < n; i++) data[i] ^= 1; //= data n i -> i
        input = data;
    }

    static int search(byte[] data, int wanted) {
        for (int i = 0; i < data.length; i++) if (data[i] == wanted) return i; //= data wanted i -> i
        return -1;
    }

    int cursorInField() {
        while (position < input.length && input[position] != 9) position++; //= this ->
        return position;
    }

    static float pairWithFloat(float[] values) {
        float best = -1;
        for (int i = 0; i < values.length; i++) best = Math.max(best, values[i]); //= values best i -> best i
        return best;
    }

    static String manyOutputs(int[] values) {
        long sum = -1L << 40;
        double half = -0.5;
        float third = 1 / 3f;
        for (int i = 0; i < values.length; i++) { //= values sum half third i -> sum half third i
            int value = values[i];
            sum += value;
            half += value;
            third -= value;
        }
        return sum + " " + half + " " + third;
    }

    static int liveOnlyInHandler(int[] values, int n) {
        int last = -1;
        try {
            for (int i = 0; i < n; i++) last = values[i]; //= values n last i -> last i
            return 0;
        } catch (ArrayIndexOutOfBoundsException e) {
            return last + e.getStackTrace()[0].getLineNumber();
        }
    }

    static int lockedWithSwitches(int[] values, int n) {
        synchronized (values) {
            for (int i = 0; i < values.length; i++) { //= values n i -> n i
                switch (values[i]) {
                    case 1: n++; break;
                    case 2: n *= 3; break;
                    case 3: continue;
                    default: n--;
                }
            }
        }
        switch (n) {
            case -1000: return 1;
            case 1000: return 2;
            default: return n;
        }
    }

    static int atTheVeryStart(byte[] data, int i) {
        do { i++; } while (data[i] != 9); //= data i -> i
        return i;
    }

    static int tableIsNotTheHint(int[] table, String text) {
        int i = 0;
        while (i < text.length() && table[text.charAt(i) & 3] != 0) i++; //= table text i -> i
        return i;
    }

    static void relativeBuffer(ByteBuffer from, ByteBuffer to) {
        while (from.hasRemaining()) to.put(from.get()).put((byte) 0); //= from to ->
    }

    static void rareAllocation(int[] values, List<Object> found) {
        for (int i = 0; i < values.length; i++) { //= values i -> i, re-entering
            if (values[i] == 2) found.add(new int[i].length);
        }
    }

    static int encoder(char[] text, byte[] out) {
        int n = 0;
        for (int i = 0; i < text.length; i++) { //= text out n i -> n i, re-entering
            if (text[i] < 'c') {
                out[n++] = (byte) text[i];
            } else {
                out[n++] = '\\';
                out[n++] = (byte) text[i];
            }
        }
        return n;
    }

    static int rows(int[][] grid) {
        int sum = 0;
        for (int y = 0; y < grid.length; y++) { //= grid sum y -> sum y
            for (int x = 0; x < grid[y].length; x++) sum += grid[y][x]; //= grid sum y x -> sum x
        }
        return sum;
    }

    static int refills(int[][] chunks, int n) {
        int[] chunk = chunks[0];
        int sum = 0;
        for (int i = 0, next = 1; n > 0; n--) { //= n chunk sum i -> n sum i, re-entering
            if (i == chunk.length) {
                chunk = chunks[next++];
                i = 0;
            }
            sum += chunk[i++];
        }
        return sum;
    }

    boolean hasNext() {
        return position < input.length;
    }

    int next() {
        return input[position++];
    }

    String nextWord() {
        return "word" + next();
    }

    static int primitiveIterator(Shapes numbers) {
        int count = 0;
        while (numbers.hasNext()) if (numbers.next() > 3) count++; //= numbers count -> count
        return count;
    }

    static void objectIterator(Shapes words, int[] counts) {
        while (words.hasNext()) counts[words.nextWord().length()]++; //= words counts ->
    }

    static int unpromising(List<String> list, String[] names, int[] values, Object[] out, Throwable cause) {
        int n = 0;
        for (int i = 0; i < list.size(); i++) n += values[i]; //= list values n i -> n i
        for (int i = 0; i < names.length; i++) values[i] = names[i].length(); //= names values i -> i
        for (int i = 0; cause != null; i++) cause = next(cause, values[i]); //= object-per-iteration
        for (int i = 0; i < out.length; i++) out[i] = names; //= stores-reference
        for (int i = 0; i < values.length; i++) n += new int[values[i]][2].length; //= allocates
        for (int i = 0; i < values.length; i++) synchronized (out) { values[i]++; } //= locks
        for (int i = 0; i < 1000; i++) n = Math.max(n, i * i); //= n i -> n i
        for (int i = 0; i < 8; i++) n += values[i]; //= few-iterations
        return n;
    }

    private static Throwable next(Throwable cause, int step) {
        return step > 0 ? cause.getCause() : null;
    }

    public static void main(String[] arguments) {
        byte[] bytes = {3, 1, 4, 1, 5, 9, 2, 8};
        int[] ints = {1, 2, 3, 4, 2};
        List<Object> results = new ArrayList<Object>();
        results.add(search(bytes, 5));
        results.add(atTheVeryStart(bytes, 1));
        results.add(new Shapes(bytes, 8).cursorInField());
        results.add(pairWithFloat(new float[] {-2.5f, -3}));
        results.add(manyOutputs(ints));
        results.add(liveOnlyInHandler(ints, 9));
        results.add(lockedWithSwitches(ints, -7));
        results.add(tableIsNotTheHint(new int[] {0, 1, 1, 1}, "abcde"));
        ByteBuffer wide = ByteBuffer.allocate(16);
        relativeBuffer(ByteBuffer.wrap(bytes), wide);
        results.add(Arrays.toString(wide.array()));
        rareAllocation(ints, results);
        results.add(encoder("abcd".toCharArray(), new byte[8]));
        results.add(rows(new int[][] {ints, {7}}));
        results.add(refills(new int[][] {{7}, ints}, 4));
        results.add(primitiveIterator(new Shapes(bytes, 0)));
        objectIterator(new Shapes(bytes, 0), new int[9]);
        String[] names = {"a", "bc"};
        results.add(unpromising(Arrays.asList(names), names, new int[8], new Object[1], null));
        System.out.println(results);
    }
}
