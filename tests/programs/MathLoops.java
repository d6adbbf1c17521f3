import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * Prints the source of a class with a loop for each numeric function that this JDK has. That class hands its loops back
 * to {@link #run}, which prints a hash of what each computes.
 */
public final class MathLoops {
    private static final List<Class<?>> OWNERS = List.of(Math.class, StrictMath.class, Byte.class, Short.class,
            Character.class, Integer.class, Long.class, Float.class, Double.class, Boolean.class);
    private static final int LENGTH = 1000;

    public static void main(String[] args) {
        System.out.println("public class EveryFunction {");
        System.out.println("public static void main(String[] args) throws Exception { MathLoops.run(EveryFunction.class); }");
        for (Class<?> owner : OWNERS) {
            for (Method method : owner.getMethods()) {
                Class<?>[] types = method.getParameterTypes();
                boolean isNumeric = method.getReturnType().isPrimitive() && Arrays.stream(types).allMatch(Class::isPrimitive);
                if (Modifier.isStatic(method.getModifiers()) && isNumeric && types.length > 0) printLoop(method, types);
            }
        }
        System.out.println("}");
    }

    private static void printLoop(Method method, Class<?>[] types) {
        String owner = method.getDeclaringClass().getSimpleName();
        StringBuilder name = new StringBuilder(owner + "_" + method.getName());
        StringBuilder parameters = new StringBuilder(method.getReturnType() + "[] out");
        List<String> arguments = new ArrayList<>();
        for (int i = 0; i < types.length; i++) {
            name.append('_').append(types[i]);
            parameters.append(", ").append(types[i]).append("[] in").append(i);
            arguments.add("in" + i + "[i]");
        }
        System.out.printf("static void %s(%s) { for (int i = 0; i < out.length; i++) out[i] = %s.%s(%s); }%n",
                name, parameters, owner, method.getName(), String.join(", ", arguments));
    }

    static void run(Class<?> loops) throws ReflectiveOperationException {
        // A callee is inlined only once its class has been initialised.
        for (String outer : List.of("java.lang.FdLibm", "java.lang.Math", "java.lang.StrictMath")) {
            for (Class<?> helper : Class.forName(outer).getDeclaredClasses()) Class.forName(helper.getName());
        }
        Method[] methods = loops.getDeclaredMethods();
        Arrays.sort(methods, java.util.Comparator.comparing(Method::getName));
        for (Method loop : methods) {
            if (loop.getName().equals("main")) continue;
            for (double scale : new double[] {1, 1, 100, 1e9, -700}) {
                Random random = new Random(1);
                Object[] arrays = Arrays.stream(loop.getParameterTypes()).map(it -> data(it, random, scale)).toArray();
                String end = "";
                try {
                    loop.invoke(null, arrays);
                } catch (java.lang.reflect.InvocationTargetException thrown) {
                    end = " " + thrown.getCause();
                }
                System.out.println(loop.getName() + " " + Arrays.deepHashCode(arrays) + end);
            }
        }
    }

    private static Object data(Class<?> type, Random random, double scale) {
        Object array = java.lang.reflect.Array.newInstance(type.componentType(), LENGTH);
        for (int i = 0; i < LENGTH; i++) {
            double value = scale * (0.05 + 3 * random.nextDouble());
            long whole = (long) (value * 20);
            java.lang.reflect.Array.set(array, i, switch (type.componentType().getName()) {
                case "boolean" -> (Object) (whole % 2 == 0);
                case "byte" -> (Object) (byte) whole;
                case "short" -> (Object) (short) whole;
                case "char" -> (Object) (char) whole;
                case "int" -> (Object) (int) whole;
                case "long" -> (Object) whole;
                case "float" -> (Object) (float) value;
                default -> (Object) value;
            });
        }
        return array;
    }
}
