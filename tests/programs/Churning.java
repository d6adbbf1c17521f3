import java.nio.file.Files;
import java.nio.file.Path;

/** Defines and runs the class file in the first argument again and again, each time in a loader that it drops. */
public final class Churning extends ClassLoader {
    public static void main(String[] args) throws Exception {
        byte[] bytes = Files.readAllBytes(Path.of(args[0]));
        for (int round = 0; round < Integer.parseInt(args[1]); round++) {
            Class<?> defined = new Churning().defineClass(null, bytes, 0, bytes.length);
            defined.getMethod("run", byte[].class).invoke(null, (Object) new byte[999]);
            System.gc();
        }
    }
}
