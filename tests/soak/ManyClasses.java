import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Loads and links classes of real jars, in a new loader for each 10,000: {@code COUNT JAR...}. With the property
 * {@code onClassPath}, the application's loader takes the place of the new ones.
 */
public final class ManyClasses {
    private static final int PER_LOADER = 10_000;

    public static void main(String[] args) throws Exception {
        List<String> names = new ArrayList<>();
        URL[] jars = new URL[args.length - 1];
        for (int i = 0; i < jars.length; i++) {
            jars[i] = Path.of(args[i + 1]).toUri().toURL();
            try (ZipFile zip = new ZipFile(args[i + 1])) {
                for (ZipEntry entry : Collections.list(zip.entries())) {
                    String name = entry.getName();
                    if (name.endsWith(".class") && !name.contains("-")) {
                        names.add(name.substring(0, name.lastIndexOf('.')).replace('/', '.'));
                    }
                }
            }
        }
        List<Class<?>> linked = new ArrayList<>();
        for (int loaders = Integer.parseInt(args[0]) / PER_LOADER; loaders > 0; loaders--) {
            ClassLoader loader = Boolean.getBoolean("onClassPath")
                    ? ClassLoader.getSystemClassLoader()
                    : new URLClassLoader(jars, ClassLoader.getPlatformClassLoader());
            for (int next = 0, goal = linked.size() + PER_LOADER; linked.size() < goal; next++) {
                try {
                    Class<?> loaded = Class.forName(names.get(next), false, loader);
                    // HotSpot links a class before it lists the fields.
                    loaded.getFields();
                    linked.add(loaded);
                } catch (LinkageError needsAnotherJar) {
                    continue;
                }
            }
        }
        System.out.println(linked.size());
    }
}
