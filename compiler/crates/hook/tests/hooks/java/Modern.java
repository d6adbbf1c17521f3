import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Loops that need Java 25, commented as in {@code Shapes}. */
final class Modern {
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Note {
        String[] value();
    }

    private int last;

    Modern(int[] values) {
        for (int i = 0; i < values.length; i++) values[i]++; //= values i -> i
        for (int i = 0; i < values.length; i++) last = values[i]; //= uninitialized-object
        super();
    }

    static int insideExpression(int[] values, int key) {
        return values[0] + switch (key) {
            case 0 -> 0;
            default -> {
                for (int i = 0; i < values.length; i++) key += values[i]; //= inside-expression
                yield key;
            }
        };
    }

    static Object annotated(int[] values, Object object) {
        for (int i = 0; i < values.length; i++) values[i]++; //= values i -> i
        @Note({"a", "b"}) boolean isText = object instanceof @Note("c") String;
        return new StringBuilder(isText ? "text" : "other");
    }

    public static void main(String[] arguments) {
        int[] values = {1, 2, 3};
        System.out.println(new Modern(values).last + " " + annotated(values, "") + insideExpression(values, 1));
    }
}
