import java.nio.file.Files;
import java.nio.file.Path;

/** For so many rounds, defines and runs the class files in the further arguments, each in a loader that it drops. */
public final class Churning extends ClassLoader {
    public static void main(String[] args) throws Exception {
        for (int round = 0; round < Integer.parseInt(args[0]); round++) {
            for (int file = 1; file < args.length; file++) {
                byte[] bytes = Files.readAllBytes(Path.of(args[file]));
                Class<?> defined = new Churning().defineClass(null, bytes, 0, bytes.length);
                defined.getMethod("run", byte[].class).invoke(null, (Object) new byte[999]);
            }
            System.gc();
        }
    }
}
