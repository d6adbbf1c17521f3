import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/**
 * Takes the place of the plain {@code Loops} at run time, for the methods that are ported to the Vector API here.
 * It needs vectors of at least 256 bits. Searches skip blocks without a hit, and a scalar loop finishes every job.
 */
final class Loops {
    private static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Short> SHORTS = ShortVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Integer> INTS = IntVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Long> LONGS = LongVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
    /** As many byte lanes as {@link #INTS} has int lanes. */
    private static final VectorSpecies<Byte> FEW_BYTES = BYTES.withShape(VectorShape.forBitSize(8 * INTS.length()));

    private static final int HASH_FACTOR = 37;
    /** Falling powers of the factor, for a block of four vectors: the first weighs the whole block. */
    private static final int[] HASH_POWERS = new int[4 * INTS.length() + 1];

    static {
        for (int i = HASH_POWERS.length - 1, power = 1; i >= 0; i--, power *= HASH_FACTOR) HASH_POWERS[i] = power;
    }

    private Loops() {}

    static int indexOf(byte[] data, byte wanted) {
        int i = 0;
        for (int end = BYTES.loopBound(data.length); i < end; i += BYTES.length()) {
            VectorMask<Byte> hits = ByteVector.fromArray(BYTES, data, i).eq(wanted);
            if (hits.anyTrue()) return i + hits.firstTrue();
        }
        for (; i < data.length; i++) {
            if (data[i] == wanted) return i;
        }
        return -1;
    }

    static boolean contains(long[] ids, long wanted) {
        LongVector everywhere = LongVector.broadcast(LONGS, wanted);
        int i = 0;
        for (int end = LONGS.loopBound(ids.length); i < end; i += LONGS.length()) {
            if (LongVector.fromArray(LONGS, ids, i).eq(everywhere).anyTrue()) return true;
        }
        for (; i < ids.length; i++) {
            if (ids[i] == wanted) return true;
        }
        return false;
    }

    static int nextJsonEscape(char[] text, int from, int to) {
        int i = from;
        for (int end = from + SHORTS.loopBound(to - from); i < end; i += SHORTS.length()) {
            ShortVector c = ShortVector.fromCharArray(SHORTS, text, i);
            VectorMask<Short> control = c.and((short) ~0x1f).eq((short) 0);
            if (control.or(c.eq((short) '"')).or(c.eq((short) '\\')).anyTrue()) break;
        }
        while (i < to && text[i] != '"' && text[i] != '\\' && text[i] >= 0x20) i++;
        return i;
    }

    static int matchLength(byte[] window, int left, int right, int limit) {
        int length = 0;
        for (int end = BYTES.loopBound(limit); length < end; length += BYTES.length()) {
            VectorMask<Byte> differences = ByteVector.fromArray(BYTES, window, left + length)
                    .compare(VectorOperators.NE, ByteVector.fromArray(BYTES, window, right + length));
            if (differences.anyTrue()) return length + differences.firstTrue();
        }
        while (length < limit && window[left + length] == window[right + length]) length++;
        return length;
    }

    static boolean isSorted(int[] values) {
        int i = 0;
        for (int end = INTS.loopBound(values.length - 1); i < end; i += INTS.length()) {
            if (IntVector.fromArray(INTS, values, i + 1).lt(IntVector.fromArray(INTS, values, i)).anyTrue()) return false;
        }
        for (; i < values.length - 1; i++) {
            if (values[i] > values[i + 1]) return false;
        }
        return true;
    }

    static int countLines(byte[] text) {
        int lines = 0, i = 0;
        for (int end = BYTES.loopBound(text.length); i < end; i += BYTES.length()) {
            lines += ByteVector.fromArray(BYTES, text, i).eq((byte) '\n').trueCount();
        }
        for (; i < text.length; i++) {
            if (text[i] == '\n') lines++;
        }
        return lines;
    }

    static int polynomialHash(byte[] data) {
        int lanes = INTS.length(), blockFactor = HASH_POWERS[0], hash = 17, i = 0;
        IntVector first = IntVector.zero(INTS), second = first, third = first, fourth = first;
        for (; i <= data.length - 4 * lanes; i += 4 * lanes) {
            first = first.mul(blockFactor).add(widened(data, i));
            second = second.mul(blockFactor).add(widened(data, i + lanes));
            third = third.mul(blockFactor).add(widened(data, i + 2 * lanes));
            fourth = fourth.mul(blockFactor).add(widened(data, i + 3 * lanes));
            hash *= blockFactor;
        }
        hash += first.mul(IntVector.fromArray(INTS, HASH_POWERS, 1))
                .add(second.mul(IntVector.fromArray(INTS, HASH_POWERS, 1 + lanes)))
                .add(third.mul(IntVector.fromArray(INTS, HASH_POWERS, 1 + 2 * lanes)))
                .add(fourth.mul(IntVector.fromArray(INTS, HASH_POWERS, 1 + 3 * lanes)))
                .reduceLanes(VectorOperators.ADD);
        for (; i < data.length; i++) hash = HASH_FACTOR * hash + data[i];
        return hash;
    }

    static int dotProduct(byte[] x, byte[] y) {
        IntVector sums = IntVector.zero(INTS);
        int i = 0;
        for (int end = INTS.loopBound(x.length); i < end; i += INTS.length()) {
            sums = sums.add(widened(x, i).mul(widened(y, i)));
        }
        int sum = sums.reduceLanes(VectorOperators.ADD);
        for (; i < x.length; i++) sum += x[i] * y[i];
        return sum;
    }

    /** A new maximum is rare, so only the blocks that hold one are read element by element. */
    static int argMax(float[] scores) {
        int best = 0;
        float bestScore = Float.NEGATIVE_INFINITY;
        for (int i = 0, blocksEnd = FLOATS.loopBound(scores.length); i < scores.length; ) {
            FloatVector bar = FloatVector.broadcast(FLOATS, bestScore);
            while (i < blocksEnd && !bar.lt(FloatVector.fromArray(FLOATS, scores, i)).anyTrue()) i += FLOATS.length();
            for (int end = Math.min(i + FLOATS.length(), scores.length); i < end; i++) {
                if (scores[i] > bestScore) {
                    bestScore = scores[i];
                    best = i;
                }
            }
        }
        return best;
    }

    static void toLowerCase(byte[] from, byte[] to) {
        int i = 0;
        for (int end = BYTES.loopBound(from.length); i < end; i += BYTES.length()) {
            ByteVector b = ByteVector.fromArray(BYTES, from, i);
            // The addition moves 'A' to the lowest byte value, so one signed comparison tests the range.
            VectorMask<Byte> capitals = b.add((byte) (Byte.MIN_VALUE - 'A')).lt((byte) (Byte.MIN_VALUE + 26));
            b.blend(b.add((byte) 32), capitals).intoArray(to, i);
        }
        for (; i < from.length; i++) to[i] = from[i] >= 'A' && from[i] <= 'Z' ? (byte) (from[i] + 32) : from[i];
    }

    static void toGray(int[] argb, byte[] gray) {
        int i = 0;
        for (int end = INTS.loopBound(argb.length); i < end; i += INTS.length()) {
            IntVector p = IntVector.fromArray(INTS, argb, i);
            IntVector weighted = p.lanewise(VectorOperators.LSHR, 16).and(0xff).mul(77)
                    .add(p.lanewise(VectorOperators.LSHR, 8).and(0xff).mul(150))
                    .add(p.and(0xff).mul(29));
            ((ByteVector) weighted.lanewise(VectorOperators.LSHR, 8).convertShape(VectorOperators.I2B, FEW_BYTES, 0))
                    .intoArray(gray, i);
        }
        for (; i < argb.length; i++) {
            int p = argb[i];
            gray[i] = (byte) (77 * (p >> 16 & 0xff) + 150 * (p >> 8 & 0xff) + 29 * (p & 0xff) >> 8);
        }
    }

    static void leakyRelu(float[] x, float[] y, float slope) {
        int i = 0;
        for (int end = FLOATS.loopBound(x.length); i < end; i += FLOATS.length()) {
            FloatVector v = FloatVector.fromArray(FLOATS, x, i);
            v.mul(slope).blend(v, v.compare(VectorOperators.GT, 0f)).intoArray(y, i);
        }
        for (; i < x.length; i++) y[i] = x[i] > 0 ? x[i] : x[i] * slope;
    }

    private static IntVector widened(byte[] data, int from) {
        return (IntVector) ByteVector.fromArray(FEW_BYTES, data, from).convertShape(VectorOperators.B2I, INTS, 0);
    }
}
