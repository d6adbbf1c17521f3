package java.lang;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/**
 * Links FFM {@code critical} downcalls, on JDK 22 and later.
 *
 * <p>This is the layer under {@code Linker}, which takes an array as an object and an offset. {@code Linker} itself
 * wants a {@code MemorySegment} for each array: an allocation until C2 removes it, and impossible for
 * {@code boolean[]}. It is all reflection because this class is compiled for JDK 17.
 */
final class HotstubDowncalls {
    private static final String ABI = "jdk.internal.foreign.abi.";
    private static final String[] REGISTERS = {"rdi", "rsi", "rdx", "rcx", "r8", "r9"};
    private static final short STACK_SLOT_SIZE = 8;

    private HotstubDowncalls() {}

    /** Returns a handle from (address, an object and an offset for each array, longs) to a long. */
    static Object link(int arrays, int longs) throws ReflectiveOperationException {
        Object abi = field(abiClass("x64.sysv.CallArranger"), "CSysV", null);
        List<Class<?>> parameters = new ArrayList<>();
        List<Object> places = new ArrayList<>();
        parameters.add(long.class);
        places.add(field(abi.getClass(), "targetAddrStorage", abi));
        // A kernel ignores its first argument and the one before each array, so those are left unset.
        int position = 1;
        for (int array = 0; array < arrays; array++, position += 2) {
            parameters.add(Object.class);
            places.add(argumentPlace(position + 1));
            parameters.add(long.class);
            places.add(null);
        }
        for (int scalar = 0; scalar < longs; scalar++, position++) {
            parameters.add(long.class);
            places.add(argumentPlace(position));
        }
        return handle(entryPoint(abi, places, MethodType.methodType(long.class, parameters)));
    }

    private static Object entryPoint(Object abi, List<Object> places, MethodType type)
            throws ReflectiveOperationException {
        Object arguments = placeArray(places);
        Object result = placeArray(List.of(register("rax")));
        boolean returnBuffer = false;
        int capturedState = 0;
        boolean threadTransition = false;
        boolean addressPairs = true;
        Method make = method(abiClass("NativeEntryPoint"), "make");
        // The last parameter came after JDK 22.
        return make.getParameterCount() == 7
                ? make.invoke(null, abi, arguments, result, type, returnBuffer, capturedState, threadTransition)
                : make.invoke(null, abi, arguments, result, type, returnBuffer, capturedState, threadTransition,
                        addressPairs);
    }

    private static MethodHandle handle(Object entryPoint) throws ReflectiveOperationException {
        Method make = method(Class.forName("java.lang.invoke.NativeMethodHandle"), "make");
        return (MethodHandle) make.invoke(null, entryPoint);
    }

    private static Object argumentPlace(int position) throws ReflectiveOperationException {
        if (position < REGISTERS.length) {
            return register(REGISTERS[position]);
        }
        int offset = (position - REGISTERS.length) * STACK_SLOT_SIZE;
        return method(abiClass("x64.X86_64Architecture"), "stackStorage").invoke(null, STACK_SLOT_SIZE, offset);
    }

    private static Object register(String name) throws ReflectiveOperationException {
        return field(abiClass("x64.X86_64Architecture$Regs"), name, null);
    }

    private static Object placeArray(List<Object> places) throws ClassNotFoundException {
        return places.toArray((Object[]) Array.newInstance(abiClass("VMStorage"), 0));
    }

    private static Class<?> abiClass(String name) throws ClassNotFoundException {
        return Class.forName(ABI.concat(name));
    }

    private static Object field(Class<?> holder, String name, Object instance) throws ReflectiveOperationException {
        Field field = holder.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(instance);
    }

    private static Method method(Class<?> holder, String name) throws NoSuchMethodException {
        for (Method method : holder.getDeclaredMethods()) {
            if (method.getName().equals(name)) {
                method.setAccessible(true);
                return method;
            }
        }
        throw new NoSuchMethodException(name);
    }
}
