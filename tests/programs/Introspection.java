import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.Stream;

/** Prints what a program can see of its own loops: stack traces, members and the default serial version. */
@SuppressWarnings("serial")
public final class Introspection implements Serializable {
    public static void main(String[] args) {
        int[] values = new int[3000];
        System.out.println(countZeros(values, 3000) + " " + countSpaces("a b".repeat(1000), 3000));
        printFailure(() -> countZeros(values, 3001));
        printFailure(() -> countZeros(null, 3000));
        printFailure(() -> countSpaces("a b".repeat(1000), 3001));
        printFailure(() -> countSpaces(null, 3000));

        Stream.of(Introspection.class.getDeclaredMethods(), Introspection.class.getDeclaredFields())
                .flatMap(Arrays::stream).map(Object::toString).sorted().forEach(System.out::println);
        System.out.println(ObjectStreamClass.lookup(Introspection.class).getSerialVersionUID());
    }

    private static void printFailure(Runnable call) {
        try {
            call.run();
        } catch (RuntimeException e) {
            e.printStackTrace(System.out);
        }
    }

    static int countZeros(int[] values, int end) {
        int zeros = 0;
        for (int i = 0; i < end; i++) {
            if (values[i] == 0) zeros++;
        }
        return zeros;
    }

    static int countSpaces(String text, int end) {
        int spaces = 0;
        for (int i = 0; i < end; i++) {
            if (text.charAt(i) == ' ') spaces++;
        }
        return spaces;
    }
}
