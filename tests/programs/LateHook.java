import java.lang.reflect.Method;
import java.util.Arrays;

/** A loop in a class that loads with no hook, since its method is small. Prints the parameters before and after. */
public final class LateHook {
    public static void main(String[] args) throws Exception {
        System.out.println(parameters());
        byte[] data = new byte[16_384];
        for (Cue stop = new Cue("stop"); !stop.isGiven(); ) {
            if (Counter.zeros(data) != data.length) throw new AssertionError();
        }
        System.out.println(parameters());
    }

    private static String parameters() throws NoSuchMethodException {
        Method method = Counter.class.getDeclaredMethod("other", int.class, String.class);
        return Arrays.toString(method.getParameters());
    }

    static final class Counter {
        static int zeros(byte[] data) {
            int count = 0;
            for (int i = 0; i < data.length; i++) if (data[i] == 0) count++;
            return count;
        }

        static void other(final int width, String höhe) {}
    }
}
