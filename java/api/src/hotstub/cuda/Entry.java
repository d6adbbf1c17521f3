package hotstub.cuda;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A kernel's declaration in PTX.
 *
 * @param symbol its name, as C++ mangled it
 * @param parameters PTX types, such as {@code u64} or {@code f32}
 */
record Entry(String symbol, List<String> parameters) {
    private static final Pattern PARAMETER = Pattern.compile("\\.param\\s+\\.(\\w+)");

    static Entry find(String ptx, String name, String file) {
        String symbol = Pattern.quote(name) + "|_Z" + name.length() + Pattern.quote(name) + "\\w*";
        List<MatchResult> found = Pattern.compile("\\.entry\\s+(" + symbol + ")\\s*\\(([^)]*)\\)").matcher(ptx).results().toList();
        if (found.size() != 1) {
            throw new CudaException(file + " must define one __global__ function " + name + ", outside any namespace");
        }
        MatchResult entry = found.get(0);
        List<String> parameters = PARAMETER.matcher(entry.group(2)).results().map(type -> type.group(1)).toList();
        // PTX declares a struct as aligned bytes.
        if (parameters.contains("align")) throw new CudaException(name + " takes a struct: pass its members instead");
        return new Entry(entry.group(1), parameters);
    }

    /** Puts each argument in the low bytes of a slot. The caller holds {@link Native#LOCK}. */
    long[] encode(Object[] arguments) {
        if (arguments.length != parameters.size()) {
            throw new IllegalArgumentException("the kernel takes " + parameters.size() + " arguments, not " + arguments.length);
        }
        long[] slots = new long[arguments.length];
        for (int i = 0; i < slots.length; i++) {
            Object argument = arguments[i];
            String type = parameters.get(i), expected = javaTypes(type.startsWith("f") ? type : type.substring(1));
            String given = argument == null ? "null" : argument.getClass().getSimpleName();
            if (!List.of(expected.split(" or ")).contains(given)) {
                throw new IllegalArgumentException("argument " + (i + 1) + " must be " + expected + ", not " + given);
            }
            slots[i] = bits(argument);
        }
        return slots;
    }

    private static String javaTypes(String type) {
        return switch (type) {
            case "8" -> "Byte or Boolean";
            case "16" -> "Short or Character";
            case "32" -> "Integer";
            case "64" -> "DeviceArray or Long";
            case "f32" -> "Float";
            case "f64" -> "Double";
            default -> throw new CudaException("Java has no type for the kernel's parameter of PTX type " + type);
        };
    }

    private static long bits(Object argument) {
        if (argument instanceof DeviceArray array) return array.address();
        if (argument instanceof Float value) return Float.floatToRawIntBits(value);
        if (argument instanceof Double value) return Double.doubleToRawLongBits(value);
        if (argument instanceof Boolean value) return value ? 1 : 0;
        if (argument instanceof Character value) return value;
        return ((Number) argument).longValue();
    }
}
