package java.lang;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Stands in for the agent's runtime. Each handle prints its site, and hands back the outputs unchanged. Leaving a loop
 * prints the site too, and back edges lead to the hook if the property {@code resumes} is true.
 * The property {@code site.N} holds the handle's descriptor, and then each output's position among the inputs.
 */
public final class HotstubHook {
    private HotstubHook() {}

    public static MethodHandle at(int site) throws ReflectiveOperationException {
        String description = System.getProperty("site." + site);
        if (description == null) return null;
        MethodType type = MethodType.fromMethodDescriptorString(description.split(" ")[0], null);
        MethodType echoType = MethodType.methodType(Object.class, int.class, String.class, Object[].class);
        MethodHandle echo = MethodHandles.lookup().findStatic(HotstubHook.class, "echo", echoType);
        return MethodHandles.insertArguments(echo, 0, site, description)
                .asCollector(Object[].class, type.parameterCount())
                .asType(type);
    }

    public static boolean resumes(int site) {
        return Boolean.getBoolean("resumes");
    }

    public static void left(int site) {
        System.err.println("left " + site);
    }

    private static Object echo(int site, String description, Object[] inputs) {
        System.err.println("at " + site);
        String[] words = description.split(" ");
        long[] bits = new long[words.length - 1];
        for (int i = 0; i < bits.length; i++) bits[i] = bits(inputs[Integer.parseInt(words[i + 1])]);
        if (words[0].endsWith("[J")) return bits;
        if (bits.length == 2) return bits[0] & 0xffffffffL | bits[1] << 32;
        return bits.length == 1 ? inputs[Integer.parseInt(words[1])] : null;
    }

    private static long bits(Object value) {
        if (value instanceof Float number) return Float.floatToRawIntBits(number);
        if (value instanceof Double number) return Double.doubleToRawLongBits(number);
        return ((Number) value).longValue();
    }
}
