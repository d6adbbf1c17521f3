package java.lang;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import jdk.internal.misc.Unsafe;

/** Links the calls that the compiler moved out of a loop. Only the agent's thread comes here. */
final class HotstubHoisted {
    private HotstubHoisted() {}

    /** Takes what the JVM's stack would hold, and gives {@code Long.MIN_VALUE} or NaN in place of an exception. */
    static Object link(Object holder, Object name, Object descriptor, int isStatic) throws ReflectiveOperationException {
        Unsafe unsafe = Unsafe.getUnsafe();
        long offset = unsafe.staticFieldOffset(MethodHandles.Lookup.class.getDeclaredField("IMPL_LOOKUP"));
        MethodHandles.Lookup trusted = (MethodHandles.Lookup) unsafe.getReference(MethodHandles.Lookup.class, offset);

        Class<?> declaring = (Class<?>) holder;
        MethodType declared = MethodType.fromMethodDescriptorString((String) descriptor, null);
        MethodHandle method = isStatic != 0
                ? trusted.findStatic(declaring, (String) name, declared)
                : trusted.findSpecial(declaring, (String) name, declared, declaring);

        boolean isFloating = declared.returnType() == float.class || declared.returnType() == double.class;
        MethodType erased = method.type().erase().changeReturnType(isFloating ? double.class : long.class);
        for (int position = 0; position < erased.parameterCount(); position++) {
            Class<?> type = erased.parameterType(position);
            if (type == boolean.class || type == byte.class || type == char.class || type == short.class) {
                erased = erased.changeParameterType(position, int.class);
            }
        }
        MethodHandle failure = isFloating
                ? MethodHandles.constant(double.class, Double.NaN)
                : MethodHandles.constant(long.class, Long.MIN_VALUE);
        return MethodHandles.catchException(
                MethodHandles.explicitCastArguments(method.asFixedArity(), erased),
                Throwable.class,
                MethodHandles.dropArguments(failure, 0, Throwable.class));
    }
}
