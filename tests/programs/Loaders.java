import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Predicate;

/** Runs {@link PlainLoops} in a class loader of its own, which the argument describes. */
public final class Loaders {
    private static final Set<String> ALLOWED = Set.of(
            "java.lang.Object", "java.lang.Runnable", "java.lang.String", "java.lang.StringBuilder", "java.lang.System",
            "java.io.PrintStream", "java.util.Arrays", "java.lang.invoke.StringConcatFactory",
            "java.lang.invoke.MethodHandles$Lookup", "java.lang.invoke.MethodType", "java.lang.invoke.CallSite");

    private static final class Isolating extends ClassLoader {
        private final Predicate<String> visible;

        Isolating(Predicate<String> visible) {
            super(null);
            this.visible = visible;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (visible.test(name)) return super.loadClass(name, resolve);
            if (!name.equals("PlainLoops")) throw new ClassNotFoundException(name);
            try (InputStream in = Loaders.class.getResourceAsStream("PlainLoops.class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        WeakReference<ClassLoader> loader = runIn(args[0].equals("allow-list") ? ALLOWED::contains : name -> name.startsWith("java."));
        if (args[0].equals("freed")) {
            long kernels = kernelPages();
            for (int tries = 0; kernelPages() > kernels - 4 && tries < 300; tries++) {
                System.gc();
                Thread.sleep(200);
            }
            System.out.println(kernels - kernelPages() + " pages were freed");
        } else if (args[0].equals("collected")) {
            for (int tries = 0; loader.get() != null && tries < 300; tries++) {
                System.gc();
                Thread.sleep(20);
            }
            System.out.println(loader.get() == null ? "collected" : "kept alive");
        }
    }

    /** Only the agent has nameless mappings that are executable and not writable. */
    private static long kernelPages() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream().map(line -> line.split("[- ]+"))
                .filter(fields -> fields.length == 7 && fields[3].equals("xp"))
                .mapToLong(fields -> (Long.parseLong(fields[1], 16) - Long.parseLong(fields[0], 16)) / 4096).sum();
    }

    private static WeakReference<ClassLoader> runIn(Predicate<String> visible) throws ReflectiveOperationException {
        ClassLoader loader = new Isolating(visible);
        ((Runnable) loader.loadClass("PlainLoops").getConstructor().newInstance()).run();
        return new WeakReference<>(loader);
    }
}
