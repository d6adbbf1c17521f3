package hotstub.profiles;

/** A profile of a condition: which outcomes it has had, and for some profiles how often. */
abstract class OutcomeProfile extends Profile {
    /** Null if the profile does not count. */
    Counts counts;

    private boolean wasTrue;
    private boolean wasFalse;

    OutcomeProfile(boolean uncached, Counts counts) {
        super(uncached);
        this.counts = counts;
        wasTrue = wasFalse = uncached;
    }

    final void see(boolean value) {
        if (value ? !wasTrue : !wasFalse) learn(value);
    }

    final void count(boolean value) {
        see(value);
        // All threads share the uncached profile, and would fight over its cache line.
        if (!uncached) counts.add(value);
    }

    private void learn(boolean value) {
        synchronized (this) {
            if (value) wasTrue = true;
            else wasFalse = true;
        }
        Agent.tell(this, false);
    }

    @Override
    public Profile clone() {
        OutcomeProfile copy = (OutcomeProfile) super.clone();
        if (counts != null) copy.counts = counts.copy();
        return copy;
    }

    @Override
    int speculation() {
        return wasTrue && wasFalse ? Agent.NO_SPECULATION : Agent.ON_VALUE;
    }

    @Override
    void generalize() {
        wasTrue = wasFalse = true;
        if (counts != null) counts.raiseToOne();
    }

    @Override
    void forget() {
        wasTrue = wasFalse = false;
        if (counts != null) counts.clear();
    }

    @Override
    String describeState() {
        return counts != null ? counts.toString() : Formats.ofOutcomes(wasTrue, wasFalse);
    }
}
