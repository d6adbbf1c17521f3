/** A loop that is worth a try, in a class that loads with no hook. Some of that class runs only afterwards. */
public final class Covered {
    interface Weight {
        int of(int value);
    }

    public static void main(String[] args) {
        int[] data = new int[16_384];
        Cue stop = new Cue("stop");
        do {
            if (Scale.total(data, value -> value + 1) != data.length) throw new AssertionError();
        } while (!stop.isGiven());
        System.out.println(Scale.sign(1));
    }

    static final class Scale {
        static int total(int[] data, Weight weight) {
            // A method that may recurse gets no hook at class load.
            if (data == null) return total(new int[0], weight);
            int sum = 0;
            for (int value : data) sum += weight.of(value);
            return sum;
        }

        static int sign(int value) {
            return value < 0 ? -1 : 1;
        }
    }
}
