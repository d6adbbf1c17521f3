package java.lang;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.InvocationTargetException;
import java.security.ProtectionDomain;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/** What the code at the start of a method marked {@code @hotstub.Intrinsic} calls. */
public final class HotstubIntrinsics {
    /** The agent numbers no more methods than this. */
    private static final int CAPACITY = 1 << 12;

    /** What a handle returns when the Java body must run. It is {@code DECLINED} in the crate {@code native}. */
    private static final long DECLINED = 0x7ff4_d3c1_1e5e_7a9bL;

    private static final int FIRST_RELEASE_TO_RESTRICT_JNI = 24;

    /** Null until the first call. Then a handle, or any other object if there is no function. */
    @Stable
    private static final Object[] HANDLES = new Object[CAPACITY];

    private HotstubIntrinsics() {}

    /** Returns a handle to the method's native function, or null. */
    @ForceInline
    public static MethodHandle at(int method) {
        if ((method & -CAPACITY) != 0) {
            return null;
        }
        Object state = HANDLES[method];
        return (state != null ? state : firstCall(method)) instanceof MethodHandle handle ? handle : null;
    }

    /** Returns whether what a handle has just returned on this thread is the function's result. */
    @ForceInline
    public static boolean isResult(long bits) {
        return bits != DECLINED || wasResult();
    }

    @DontInline
    private static Object firstCall(int method) {
        try {
            link(method);
        } catch (OutOfMemoryError | StackOverflowError tryAgainNextTime) {
            return null;
        }
        install(method, Boolean.FALSE);
        return HANDLES[method];
    }

    private static synchronized void install(int method, Object state) {
        if (HANDLES[method] == null) {
            HANDLES[method] = state;
        }
    }

    /** Holds an intrinsic to the JVM's rules for a native method of its class, with the JVM's warning if one is due. */
    @SuppressWarnings("removal")
    private static boolean mayLink(Object holder, Object method, Object library) throws ReflectiveOperationException {
        Class<?> owner = (Class<?>) holder;
        try {
            SecurityManager manager = System.getSecurityManager();
            if (manager != null) {
                manager.checkPermission(
                        new RuntimePermission("loadLibrary.".concat((String) library)),
                        new java.security.AccessControlContext(new ProtectionDomain[] {owner.getProtectionDomain()}));
            }
            if (Runtime.version().feature() >= FIRST_RELEASE_TO_RESTRICT_JNI) {
                Module.class
                        .getDeclaredMethod("ensureNativeAccess", Class.class, String.class, Class.class, boolean.class)
                        .invoke(owner.getModule(), owner, method, owner, true);
            }
            return true;
        } catch (SecurityException | InvocationTargetException refused) {
            return false;
        }
    }

    /** Links the native methods, some of which are first needed when a function has already run. */
    private static int start() {
        wasResult();
        return CAPACITY;
    }

    /** Waits until the agent has called {@link #install}, or has given up. */
    private static native void link(int method);

    /** Whether the function returned the very bits that stand for a declined call. */
    private static native boolean wasResult();

    /** Each argument is at its position in one of the two arrays. */
    static native long callOnCopies(int method, Object[] arrays, long[] primitives);
}
