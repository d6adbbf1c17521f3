package java.lang;

import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import jdk.internal.misc.Unsafe;

/** Defines the classes that the agent generates. Only the agent's thread comes here. */
final class HotstubLinker {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();

    /** What the class that is being defined copies into its static finals. */
    private static Object[] constants;

    private HotstubLinker() {}

    /** The class is hidden, so it stays out of stack traces and is unloaded once nothing uses it. */
    static Object defineHidden(Object bytes, Object classConstants) throws IllegalAccessException {
        constants = (Object[]) classConstants;
        try {
            return MethodHandles.lookup().defineHiddenClass((byte[]) bytes, true).lookupClass();
        } finally {
            constants = null;
        }
    }

    static Object constant(int index) {
        return constants[index];
    }

    static Object weakConstant(int index) {
        return new WeakReference<>(constants[index]);
    }

    /** A loader of its own lets each class have the one name that the agent's native symbols are exported for. */
    static Object defineApart(Object bytes) {
        return new Apart().define((byte[]) bytes);
    }

    static Object handle(Object holder, Object name) throws ReflectiveOperationException {
        // Or else the handle would do it at its first call, on one of the program's threads.
        UNSAFE.ensureClassInitialized((Class<?>) holder);
        for (Method method : ((Class<?>) holder).getDeclaredMethods()) {
            if (method.getName().equals(name)) {
                method.setAccessible(true);
                return MethodHandles.lookup().unreflect(method);
            }
        }
        throw new NoSuchMethodException((String) name);
    }

    /** By name, because a {@code Field} would load the class of the field's type. Up to JDK 25 it finds static ones too. */
    static long fieldOffset(Object holder, Object name) {
        return UNSAFE.objectFieldOffset((Class<?>) holder, (String) name);
    }

    static long staticFieldOffset(Object field) {
        return UNSAFE.staticFieldOffset((Field) field);
    }

    static int word(Object object, int offset) {
        return UNSAFE.getInt(object, (long) offset);
    }

    private static final class Apart extends ClassLoader {
        Apart() {
            super("hotstub", null);
        }

        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }
}
