package hotstub.profiles;

/** The common part of the profiles that keep their own state. */
public abstract class Profile implements Cloneable {
    // Every fast path here only reads the state, and leaves changes to a synchronized method. The stub compiler cannot
    // inline that, so it makes the call an exit from the loop, and can vectorise the rest.

    final boolean uncached;

    Profile(boolean uncached) {
        this.uncached = uncached;
    }

    /** Ends speculation, as if the profile had seen everything. */
    public void disable() {
        if (uncached) return;
        synchronized (this) {
            generalize();
        }
        Agent.tell(this, true);
    }

    /** Forgets what the profile has seen. A call site that has stopped speculating does not start again. */
    public void reset() {
        if (uncached) return;
        synchronized (this) {
            forget();
        }
        Agent.tell(this, false);
    }

    /** {@return a separate profile in the same state, or this one if it is the uncached one} */
    @Override
    public Profile clone() {
        try {
            return uncached ? this : (Profile) super.clone();
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }

    /** {@return the kind of profile and its state, for debugging} */
    @Override
    public String toString() {
        return name() + "(" + summary() + ")" + (uncached ? "" : "@" + Integer.toHexString(hashCode()));
    }

    /** See {@link Agent#speculation}. */
    abstract int speculation();

    abstract void generalize();

    abstract void forget();

    abstract String describeState();

    final String summary() {
        return uncached ? "DISABLED" : describeState();
    }

    String name() {
        return getClass().getSimpleName();
    }
}
