package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;
import java.lang.ref.WeakReference;

/** Speculates on an object's exact class, or on its identity. It holds what it has seen weakly. */
public abstract class ValueProfile extends Profile {
    private static final WeakReference<Object> NOTHING = new WeakReference<>(null);
    /** Stands for a null that was seen, since an empty reference also gives null. */
    private static final Object NULL = new Object();
    private static final ValueProfile UNCACHED = new Identity(true);

    byte stage;
    private WeakReference<Object> seen = NOTHING;

    private static final class Identity extends ValueProfile {
        Identity(boolean uncached) {
            super(uncached);
        }

        @Override
        public <T> T profile(T value) {
            seeIdentity(value);
            return value;
        }
    }

    private static final class ExactClass extends ValueProfile {
        ExactClass() {
            super(false);
        }

        @Override
        public <T> T profile(T value) {
            if (stage != Stage.GENERIC && (value == null || !hasSeen(value.getClass()))) {
                learn(value == null || value.getClass() == Object.class ? null : value.getClass());
            }
            return value;
        }

        @Override
        int speculation() {
            return stage == Stage.GENERIC ? Agent.NO_SPECULATION : Agent.ON_CLASS;
        }

        @Override
        String describeValue() {
            return Formats.ofClass((Class<?>) seen());
        }
    }

    ValueProfile(boolean uncached) {
        super(uncached);
        stage = uncached ? Stage.GENERIC : Stage.UNINITIALIZED;
    }

    /** {@return a profile of the exact class, which null or a plain {@code Object} makes generic} */
    public static ValueProfile createClassProfile() {
        return new ExactClass();
    }

    /** {@return the same as {@link #createClassProfile}} */
    public static ValueProfile create() {
        return createClassProfile();
    }

    /** {@return a profile that expects the same object each time} */
    public static ValueProfile createIdentityProfile() {
        return new Identity(false);
    }

    /** {@return the shared profile that never speculates or changes} */
    public static ValueProfile getUncached() {
        return UNCACHED;
    }

    /**
     * Makes a profile whose state is in the fields of its owner.
     *
     * @param target two state bits, and a field of type {@code Class<?>}
     * @return a profile for a static final field
     */
    public static InlinedExactClassProfile inline(InlineTarget target) {
        return InlinedExactClassProfile.inline(target);
    }

    /**
     * Records a value.
     *
     * @param <T> the value's type
     * @param value the value, which may be null
     * @return {@code value}
     */
    public abstract <T> T profile(T value);

    final Object seen() {
        return seen.get();
    }

    /** Cheaper than {@link #seen}, which has to tell the collector. */
    final boolean hasSeen(Object key) {
        return seen.refersTo(key);
    }

    final void seeIdentity(Object value) {
        Object key = value == null ? NULL : value;
        if (stage != Stage.GENERIC && !hasSeen(key)) learn(key);
    }

    /** A null key is one that the profile cannot specialise on. */
    final void learn(Object key) {
        synchronized (this) {
            // Another thread may have brought the same key first.
            if (key != null && key == seen()) return;
            stage = key == null ? Stage.GENERIC : Stage.after(stage);
            seen = stage == Stage.GENERIC ? NOTHING : new WeakReference<>(key);
        }
        Agent.tell(this, false);
    }

    String describeValue() {
        Object key = seen();
        return key == null ? "an object that is collected" : key == NULL ? "value == null" : Formats.ofObject(key);
    }

    @Override
    int speculation() {
        return stage == Stage.GENERIC ? Agent.NO_SPECULATION : Agent.ON_VALUE;
    }

    @Override
    void generalize() {
        stage = Stage.GENERIC;
        seen = NOTHING;
    }

    @Override
    void forget() {
        stage = Stage.UNINITIALIZED;
        seen = NOTHING;
    }

    @Override
    String describeState() {
        return Stage.describe(stage, describeValue());
    }

    @Override
    String name() {
        return "ValueProfile";
    }
}
