package hotstub.profiles;

/** A profile of one primitive type, which remembers the bits of one value. */
abstract class BitsProfile extends Profile {
    private byte stage;
    private long bits;

    BitsProfile(boolean uncached) {
        super(uncached);
        stage = uncached ? Stage.GENERIC : Stage.UNINITIALIZED;
    }

    final void see(int value) {
        if (stage != Stage.GENERIC && (stage == Stage.UNINITIALIZED || value != (int) bits)) learn(value);
    }

    final void see(long value) {
        if (stage != Stage.GENERIC && (stage == Stage.UNINITIALIZED || value != bits)) learn(value);
    }

    private void learn(long value) {
        synchronized (this) {
            // Another thread may have brought the same value first.
            if (stage == Stage.SPECIALIZED && value == bits) return;
            bits = value;
            stage = Stage.after(stage);
        }
        Agent.tell(this, false);
    }

    abstract String describeValue(long value);

    @Override
    int speculation() {
        return stage == Stage.GENERIC ? Agent.NO_SPECULATION : Agent.ON_VALUE;
    }

    @Override
    void generalize() {
        stage = Stage.GENERIC;
    }

    @Override
    void forget() {
        stage = Stage.UNINITIALIZED;
    }

    @Override
    String describeState() {
        return Stage.describe(stage, describeValue(bits));
    }
}
