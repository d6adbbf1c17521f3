import java.nio.file.Files;
import java.nio.file.Path;

/** Defines the class file in the first argument again and again, each time in a loader that it drops, and runs the last. */
public final class Redeploying extends ClassLoader {
    public static void main(String[] args) throws Exception {
        byte[] bytes = Files.readAllBytes(Path.of(args[0]));
        for (int round = 0; round < Integer.parseInt(args[1]); round++) {
            new Redeploying().defineClass(null, bytes, 0, bytes.length);
            System.gc();
            Thread.sleep(10);
        }
        Class<?> last = new Redeploying().defineClass(null, bytes, 0, bytes.length);
        System.out.println(last.getMethod("count0", byte[].class).invoke(null, (Object) new byte[999]));
    }
}
