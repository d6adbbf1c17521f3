package harness;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** One call of a generated loop: it supplies the arguments, and remembers them to see what became of them. */
public final class Trial {
    public static final int[][] NULL_ROWS = new int[6000][];

    /** The most elements that a loop uses in one array for each iteration. */
    private static final int WIDEST_SCALE = 4;
    private static final int BUFFER_MARGIN = 48;
    private static final int[] DIVISORS = {
        1, -1, 2, 3, 7, -7, 10, 16, 255, 256, 1021, 65_521, 1 << 30, Integer.MAX_VALUE, Integer.MIN_VALUE, 0,
    };

    private enum Fault { NONE, BAD_BOUND, SHORT_ARRAY, NULL_ARRAY }

    public Range range;
    public final List<Runnable> afterwards = new ArrayList<>();

    final SplittableRandom random;
    /** Draws the same through the first half of a loop's trials, so that specialised stubs run before guards fail. */
    private final SplittableRandom habit;
    final boolean first;
    private final long key;
    private final long sharedSeed;
    private final Outcome outcome = new Outcome();
    private final List<Object> arrays = new ArrayList<>();
    private final List<ByteBuffer> bufferStores = new ArrayList<>();
    private Pattern pattern;
    private Fault fault = Fault.NONE;
    private int arraysBeforeFault;
    private boolean aliasing;
    private long events;

    Trial(long seed, int number, int trials) {
        random = new SplittableRandom(new SplittableRandom(seed + number).nextLong());
        habit = number < trials / 2 ? new SplittableRandom(~seed) : random.split();
        // The compiler sees the first trial's arguments. Most loops should show it ordinary ones.
        first = number == 0 && random.nextInt(10) > 0;
        key = Values.integerEdge(habit);
        sharedSeed = random.nextLong();
    }

    /** {@code checked} is false for a loop that would read outside an array where others throw. */
    public void begin(Pattern calm, Range.Kind kind, int reach, boolean checked) {
        pattern = first || random.nextInt(3) > 0 && calm != Pattern.WILD ? calm : drawPattern();
        range = new Range(kind, reach, first ? 1500 : Range.drawTrips(random), random);
        aliasing = !first && random.nextInt(4) == 0;
        if (checked && !first && random.nextInt(5) == 0) {
            fault = Fault.values()[random.nextInt(1, Fault.values().length)];
            arraysBeforeFault = random.nextInt(3);
            if (fault == Fault.BAD_BOUND) range.spoil(random);
        }
        outcome.note(pattern + ", fault " + fault + ", " + range + ", key " + key);
    }

    /** The instance of {@code sun.misc.Unsafe}. */
    public static Object unsafe() {
        try {
            Field field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private Pattern drawPattern() {
        return random.nextInt(3) == 0 ? Pattern.WILD : Pattern.values()[random.nextInt(Pattern.values().length)];
    }

    // Scalars.

    public long key() {
        return key;
    }

    public long integer() {
        return this.<Long>noted(switch (habit.nextInt(3)) {
            case 0 -> Values.integerEdge(habit);
            case 1 -> habit.nextLong(-3, 130);
            default -> habit.nextLong();
        });
    }

    public double real() {
        return noted(habit.nextInt(3) == 0 ? Values.realEdge(habit) : Values.wildReal(habit));
    }

    public int divisor() {
        return noted(habit.nextInt(4) == 0 ? habit.nextInt() : DIVISORS[habit.nextInt(DIVISORS.length)]);
    }

    public int variant(int count) {
        return noted(habit.nextInt(count));
    }

    /** Whether two references should be to one object. */
    public boolean aliasing() {
        return aliasing;
    }

    private <T> T noted(T value) {
        outcome.note("given " + value);
        return value;
    }

    // Arrays, and what wraps them.

    /** An array with {@code scale} elements for each index of the range. It may be one that was given out before. */
    public <A> A array(Class<A> type, int scale) {
        int length = scale * range.extent;
        if (range.kind != Range.Kind.WHOLE_ARRAY || !arrays.isEmpty()) {
            if (aliasing && range.kind != Range.Kind.WHOLE_ARRAY) length = WIDEST_SCALE * range.extent;
            else if (random.nextInt(3) == 0) length += random.nextInt(80);
        }
        A earlier = alias(type, length);
        if (earlier != null) return earlier;
        A array = allocate(type, length);
        if (array != null) {
            boolean shared = pattern == Pattern.SAME || pattern == Pattern.SORTED;
            Values.fill(array, pattern, key, shared ? new SplittableRandom(sharedSeed) : random);
            addSpikes(array, scale);
        }
        return array;
    }

    public <A> A table(Class<A> type, int length) {
        A earlier = alias(type, length);
        return earlier != null ? earlier : refill(allocate(type, length));
    }

    /** Gives a table new contents: a stub must not remember the old ones, even of a static final table. */
    public <A> A refill(A table) {
        if (table != null) Values.fill(table, random.nextBoolean() ? Pattern.WILD : Pattern.QUIET, key, random);
        return table;
    }

    /** Makes a table zero for the quiet values, with a rare exception, and for some of the others. */
    public <A> A mark(A table) {
        int exception = !first && random.nextInt(6) == 0 ? random.nextInt(128) : -1;
        for (int i = 0; table != null && i < Array.getLength(table); i++) {
            boolean marked = i == exception || !Values.isQuiet(i) && random.nextInt(4) > 0;
            Elements.setInteger(table, i, marked ? 1L << random.nextInt(20) : 0);
            if (table instanceof boolean[] flags) flags[i] = marked;
        }
        return table;
    }

    public String string() {
        StringBuilder builder = builder();
        return builder == null ? null : builder.toString();
    }

    /** Its capacity exceeds its length, so reading past the end would find characters. */
    public StringBuilder builder() {
        boolean latin1 = variant(2) == 0;
        char[] chars = array(char[].class, 1);
        if (chars == null) return null;
        StringBuilder builder = new StringBuilder();
        for (char c : chars) builder.append(latin1 ? (char) (c & 0xff) : c);
        builder.append((latin1 ? "x" : "\u20ac").repeat(70)).setLength(chars.length);
        if (!latin1 && chars.length > 0) builder.setCharAt(random.nextBoolean() ? 0 : chars.length - 1, '\u20ac');
        return builder;
    }

    public CharSequence charSequence() {
        int kind = variant(6);
        StringBuilder builder = builder();
        if (builder == null) return null;
        return switch (kind) {
            case 0 -> builder;
            case 1 -> CharBuffer.wrap(builder.toString().toCharArray());
            default -> builder.toString();
        };
    }

    /** A heap or direct buffer in either order, holding what {@link #array} would. It may overlap an earlier one. */
    public ByteBuffer buffer(Class<?> type, int elementBytes, int scale, boolean written) {
        boolean direct = variant(2) == 0, bigEndian = variant(2) == 0, readOnly = variant(written ? 20 : 4) == 0;
        Object values = array(type, scale);
        if (values == null) return null;
        ByteBuffer buffer = !direct && values instanceof byte[] bytes && random.nextBoolean()
                ? ByteBuffer.wrap(bytes)
                : copyToBuffer(values, elementBytes, direct, bigEndian);
        if (readOnly) buffer = buffer.asReadOnlyBuffer();
        return watch(buffer.order(bigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN));
    }

    private ByteBuffer copyToBuffer(Object values, int elementBytes, boolean direct, boolean bigEndian) {
        int size = Array.getLength(values) * elementBytes, room = size + 2 * BUFFER_MARGIN;
        ByteBuffer store = bufferStores.stream().filter(s -> aliasing && s.capacity() >= room).findFirst().orElse(null);
        if (store == null) {
            store = watch(direct ? ByteBuffer.allocateDirect(room) : ByteBuffer.allocate(room));
            bufferStores.add(store);
        }
        ByteBuffer buffer = store.slice(random.nextInt(BUFFER_MARGIN), size + BUFFER_MARGIN).limit(size);
        for (int at = 0; at < size; at++) {
            int place = bigEndian ? elementBytes - 1 - at % elementBytes : at % elementBytes;
            buffer.put(at, (byte) (Elements.bits(values, at / elementBytes) >> 8 * place));
        }
        return buffer;
    }

    private <A> A alias(Class<A> type, int length) {
        for (Object array : arrays) {
            if (aliasing && type.isInstance(array) && Array.getLength(array) >= length && random.nextInt(4) > 0) {
                outcome.note("array " + arrays.indexOf(array) + " given again");
                return type.cast(array);
            }
        }
        return null;
    }

    private <A> A allocate(Class<A> type, int length) {
        Fault here = arraysBeforeFault-- == 0 ? fault : Fault.NONE;
        if (here == Fault.NULL_ARRAY) return null;
        int missing = here != Fault.SHORT_ARRAY ? 0 : random.nextBoolean() ? 1 : random.nextInt(length + 1);
        A array = type.cast(Array.newInstance(type.componentType(), Math.max(0, length - missing)));
        arrays.add(array);
        return watch(array);
    }

    /** Plants the values that exits and rare branches look for. */
    private void addSpikes(Object array, int scale) {
        int spikes = first ? 0 : switch (random.nextInt(10)) {
            case 0, 1, 2, 3 -> 0;
            case 4, 5, 6 -> 1;
            case 7, 8 -> random.nextInt(2, 6);
            default -> range.extent / 20;
        };
        for (; spikes > 0; spikes--) {
            long index = (long) scale * range.drawPosition(random) + random.nextInt(scale);
            if (index < 0 || index >= Array.getLength(array)) continue;
            if (random.nextBoolean()) Elements.setInteger(array, (int) index, key);
            else Values.setEdge(array, (int) index, random);
        }
    }

    // Results.

    public <T> T watch(T object) {
        outcome.watch(object);
        return object;
    }

    public Trial put(long value) {
        outcome.note("result " + value);
        return this;
    }

    public Trial put(double value) {
        outcome.note("result " + value);
        return this;
    }

    public Trial put(boolean value) {
        outcome.note("result " + value);
        return this;
    }

    /** A call that no stub can make, whose order and arguments count. */
    public synchronized void event(long value) {
        events = 1_000_003 * events + value + 1;
    }

    /**
     * Leaves out what HotSpot varies by itself, as its compilers take over a method: the JDK's frames and messages
     * (intrinsics skip them).
     */
    void threw(Throwable thrown) {
        StackTraceElement[] frames = thrown.getStackTrace();
        boolean stableMessage = frames[0].getModuleName() == null;
        StringBuilder text = new StringBuilder("threw " + (stableMessage ? thrown : thrown.getClass().getName()));
        for (StackTraceElement frame : frames) {
            if (frame.getMethodName().equals("run")) break;
            if (frame.getModuleName() == null) text.append(" at ").append(frame);
        }
        outcome.note(text.toString());
    }

    String outcome(boolean withElements) throws IllegalAccessException {
        return outcome.describe(withElements) + "\tevents " + events;
    }
}
