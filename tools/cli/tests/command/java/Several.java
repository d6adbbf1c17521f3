/** Loops whose fate is easy to get wrong. A comment names each, for the test to find its line. */
public final class Several {
    static Object kept;

    public static void main(String[] arguments) {
        int[] values = new int[1000], totals = new int[1000];
        Object[] objects = new Object[100];
        long found = 0;
        for (int round = 0; round < 70_000; round++) {
            int count = 100 + round % 2;
            found += three(values, totals, count) + nested(values, count % 7 + 5) + unreached(values, count);
            fill(values, round);
            allocate(count);
            allocateArrays(objects);
            allocateObjects(objects);
        }
        System.out.println(found);
        if (arguments.length > 0) System.exit(3);
    }

    static int three(int[] values, int[] totals, int count) {
        int hash = 0;
        for (int i = 0; i < count; i++) {} // empty
        for (int i = 0; i < values.length; i++) totals[i] += values[i]; // add
        for (int i = 0; i < count; i++) hash = 31 * hash + values[i]; // hash
        return hash;
    }

    static int nested(int[] values, int rows) {
        int hash = 0;
        for (int row = 0; row < rows; row++) { // outer
            for (int i = 0; i < values.length; i++) { // inner
                hash = 31 * hash + values[i];
            }
            hash ^= row;
        }
        return hash;
    }

    static int unreached(int[] values, int count) {
        int hash = 0;
        for (int i = 0; i < count; i++) hash = 31 * hash + values[i]; // reached
        if (count < 0) {
            for (int value : values) hash = 31 * hash + value; // unreached
        }
        return hash;
    }

    static void fill(int[] values, int value) {
        for (int i = 0; i < values.length; i++) values[i] = value; // fill
    }

    static void allocate(int count) {
        for (int i = 0; i < count; i++) kept = new Object(); // allocate
    }

    static void allocateArrays(Object[] objects) {
        for (int i = 0; i < objects.length; i++) objects[i] = new int[i & 7]; // arrays
    }

    static void allocateObjects(Object[] objects) {
        for (int i = 0; i < objects.length; i++) objects[i] = new StringBuilder(); // objects
    }
}
