package hotstub.profiles;

/** How often a condition was true and false. Counting is a bare increment, and the limits apply on reading. */
final class Counts {
    /** So that two counts add up to an {@code int}. */
    static final int CONDITION_LIMIT = Integer.MAX_VALUE / 2;

    private final long trueLimit;
    private final long falseLimit;
    private long trues;
    private long falses;

    Counts(long trueLimit, long falseLimit) {
        this.trueLimit = trueLimit;
        this.falseLimit = falseLimit;
    }

    void add(boolean value) {
        if (value) trues++;
        else falses++;
    }

    /** Returns false, and counts nothing, if the number of trues would overflow or turn negative. */
    boolean addLoop(long length) {
        long sum = limited(trues, trueLimit) + length;
        if (sum < 0) return false;
        trues = sum;
        falses++;
        return true;
    }

    void raiseToOne() {
        if (trues == 0) trues = 1;
        if (falses == 0) falses = 1;
    }

    void clear() {
        trues = falses = 0;
    }

    Counts copy() {
        Counts copy = new Counts(trueLimit, falseLimit);
        copy.trues = trues;
        copy.falses = falses;
        return copy;
    }

    /** A count that has wrapped around is past every limit. */
    private static long limited(long count, long limit) {
        return count < 0 ? limit : Math.min(count, limit);
    }

    @Override
    public String toString() {
        return Formats.ofCounts(limited(trues, trueLimit), limited(falses, falseLimit));
    }
}
