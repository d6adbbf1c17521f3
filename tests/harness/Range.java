package harness;

import java.util.SplittableRandom;

/** The indices that one trial visits, and the array length that they need. */
public final class Range {
    /** How the loop gets its bounds, which says how far a trial may bend them. */
    public enum Kind { WHOLE_ARRAY, ARGUMENTS, ARGUMENTS_AND_OFFSETS }

    private static final int[] BAD_INDICES = {
        -1, -2, -64, -1000, Integer.MIN_VALUE, Integer.MIN_VALUE + 5, Integer.MAX_VALUE, Integer.MAX_VALUE - 5, 1 << 30,
    };

    public int from;
    public int to;
    public final int[] offsets = new int[2];
    public final int extent;
    final Kind kind;

    /** The loop also reads up to {@code reach} elements to each side of its index. */
    Range(Kind kind, int reach, int trips, SplittableRandom random) {
        this.kind = kind;
        from = reach + (kind == Kind.WHOLE_ARRAY || random.nextBoolean() ? 0 : random.nextInt(70));
        to = from + trips;
        for (int i = 0; kind == Kind.ARGUMENTS_AND_OFFSETS && i < offsets.length; i++) {
            offsets[i] = random.nextBoolean() ? random.nextInt(4) : nearBlockEdge(random, 1);
        }
        extent = to + reach + Math.max(offsets[0], offsets[1]);
    }

    static int drawTrips(SplittableRandom random) {
        return switch (random.nextInt(8)) {
            case 0 -> random.nextInt(4);
            case 1 -> random.nextInt(70);
            case 2, 3, 4 -> nearBlockEdge(random, 4);
            case 5, 6 -> random.nextInt(1200);
            // Long enough for a stub to be called again, and for 8- and 16-bit lanes to overflow.
            default -> random.nextInt(random.nextInt(12) == 0 ? 150_000 : 5000);
        };
    }

    private static int nearBlockEdge(SplittableRandom random, int mostBlocks) {
        return (4 << random.nextInt(8)) * random.nextInt(1, mostBlocks + 1) + random.nextInt(-1, 2);
    }

    /** A place for an exit: at either end, at a block's edge as seen from either end, or anywhere. */
    int drawPosition(SplittableRandom random) {
        int distance = switch (random.nextInt(4)) {
            case 0 -> random.nextInt(3);
            case 1 -> nearBlockEdge(random, 3);
            default -> random.nextInt(extent + 1);
        };
        return random.nextBoolean() ? from + distance : to - 1 - distance;
    }

    void spoil(SplittableRandom random) {
        int bad = random.nextBoolean() ? BAD_INDICES[random.nextInt(BAD_INDICES.length)] : extent + random.nextInt(70);
        switch (random.nextInt(kind == Kind.ARGUMENTS_AND_OFFSETS ? 4 : 3)) {
            case 0 -> from = bad;
            case 1, 2 -> to = bad;
            default -> offsets[random.nextInt(offsets.length)] = bad;
        }
    }

    @Override
    public String toString() {
        return "from " + from + " to " + to + ", offsets " + offsets[0] + " and " + offsets[1];
    }
}
