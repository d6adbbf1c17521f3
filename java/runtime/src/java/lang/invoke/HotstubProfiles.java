package java.lang.invoke;

import jdk.internal.loader.ClassLoaders;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/**
 * The filters that the agent puts after each call of a profile. A filter returns what it is given, but C2 sees the
 * constant or the exact class that the first call had, until a call has another.
 */
public final class HotstubProfiles {
    /** The agent numbers no more calls than this. */
    private static final int CAPACITY = 1 << 16;

    /** What can be guessed, as the library and the agent number it. */
    private static final int NOTHING = 0;

    private static final int VALUE = 1;
    private static final int EXACT_CLASS = 2;

    /** Null until the first call. */
    @Stable
    private static final HotstubGuess[] GUESSES = new HotstubGuess[CAPACITY];

    private HotstubProfiles() {}

    /** Returns {@code value}. */
    @ForceInline
    public static int filter(Object profile, int value, int site) {
        long bits = value;
        HotstubGuess guess = guess(profile, site, bits, null, false);
        if (guess.stands()) {
            if (guess.confirms(bits == guess.bits)) {
                return (int) guess.bits;
            }
            missed(site, bits, null);
        }
        return value;
    }

    /** Returns {@code value}. */
    @ForceInline
    public static long filter(Object profile, long value, int site) {
        long bits = value;
        HotstubGuess guess = guess(profile, site, bits, null, false);
        if (guess.stands()) {
            if (guess.confirms(bits == guess.bits)) {
                return guess.bits;
            }
            missed(site, bits, null);
        }
        return value;
    }

    /** Returns {@code value}. */
    @ForceInline
    public static float filter(Object profile, float value, int site) {
        long bits = Float.floatToRawIntBits(value);
        HotstubGuess guess = guess(profile, site, bits, null, false);
        if (guess.stands()) {
            if (guess.confirms(bits == guess.bits)) {
                return Float.intBitsToFloat((int) guess.bits);
            }
            missed(site, bits, null);
        }
        return value;
    }

    /** Returns {@code value}. */
    @ForceInline
    public static double filter(Object profile, double value, int site) {
        long bits = Double.doubleToRawLongBits(value);
        HotstubGuess guess = guess(profile, site, bits, null, false);
        if (guess.stands()) {
            if (guess.confirms(bits == guess.bits)) {
                return Double.longBitsToDouble(guess.bits);
            }
            missed(site, bits, null);
        }
        return value;
    }

    /** Returns {@code value}. */
    @ForceInline
    public static Object filter(Object profile, Object value, int site) {
        HotstubGuess guess = guess(profile, site, 0, value, true);
        if (!guess.stands()) {
            return value;
        }
        if (guess.type == null) {
            if (guess.confirms(value == guess.object)) {
                return guess.object;
            }
        } else if (guess.confirms(value != null && value.getClass() == guess.type)) {
            // C2 learns the exact class only from a branch on the comparison itself, and merges the two tests.
            if (value.getClass() == guess.type) {
                return value;
            }
        }
        missed(site, 0, value);
        return value;
    }

    /** Notes that a branch was taken. C2 leaves out one that never was by itself. */
    @ForceInline
    public static void reached(Object profile, int site) {
        guess(profile, site, 0, null, false);
    }

    @ForceInline
    private static HotstubGuess guess(Object profile, int site, long bits, Object value, boolean isReference) {
        if ((site & -CAPACITY) != 0) {
            return HotstubGuess.NONE;
        }
        HotstubGuess guess = GUESSES[site];
        return guess != null ? guess : firstCall(profile, site, bits, value, isReference);
    }

    @DontInline
    private static HotstubGuess firstCall(Object profile, int site, long bits, Object value, boolean isReference) {
        try {
            int wanted = speculation(site, profile);
            int kind = isReference ? safeKind(wanted, value) : wanted;
            HotstubGuess guess = switch (kind) {
                case VALUE -> new HotstubGuess(bits, value, null);
                case EXACT_CLASS -> new HotstubGuess(0, null, value.getClass());
                default -> HotstubGuess.NONE;
            };
            synchronized (GUESSES) {
                if (GUESSES[site] == null) {
                    guessed(site, wanted, kind, bits, value);
                    GUESSES[site] = guess;
                }
            }
        } catch (OutOfMemoryError | StackOverflowError tryAgainNextTime) {
            // A profile throws nothing.
        }
        return HotstubGuess.NONE;
    }

    /** A guess lasts as long as the JVM, so it must hold nothing that could lead to a class loader. */
    private static int safeKind(int wanted, Object value) {
        if (wanted == NOTHING || value == null) {
            return wanted == VALUE ? VALUE : NOTHING;
        }
        if (!isPermanent(value.getClass())) {
            return NOTHING;
        }
        boolean isBox = value instanceof Integer || value instanceof Long || value instanceof Short
                || value instanceof Byte || value instanceof Character || value instanceof Boolean
                || value instanceof Float || value instanceof Double;
        boolean isHarmless = isBox || value instanceof String || value instanceof Enum
                || value instanceof Class<?> type && isPermanent(type);
        return wanted == VALUE && isHarmless ? VALUE : EXACT_CLASS;
    }

    private static boolean isPermanent(Class<?> type) {
        try {
            ClassLoader loader = type.getClassLoader();
            return loader == null
                    || loader == ClassLoaders.appClassLoader()
                    || loader == ClassLoaders.platformClassLoader();
        } catch (SecurityException hidden) {
            return false;
        }
    }

    @DontInline
    private static void missed(int site, long bits, Object value) {
        try {
            if (drop(site)) {
                broken(site, bits, value);
            }
        } catch (OutOfMemoryError | StackOverflowError tryAgainNextTime) {
            // A profile throws nothing.
        }
    }

    /** Makes a call generic for good. Returns whether it had a guess. */
    private static boolean drop(int site) {
        HotstubGuess guess = GUESSES[site];
        return guess != null && guess.drop();
    }

    /** Initialises what the filters need before any of them runs. */
    private static int start() {
        HotstubGuess.NONE.drop();
        return CAPACITY;
    }

    /** {@link HotstubGuess} makes handles to this. */
    private static void marker() {}

    /** What the profile wants guessed. */
    private static native int speculation(int site, Object profile);

    private static native void guessed(int site, int wanted, int kind, long bits, Object value);

    private static native void broken(int site, long bits, Object value);
}
