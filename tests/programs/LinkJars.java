import java.io.IOException;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Has the JVM verify every class of the given jars, which are on the class path, and prints what became of each. */
public final class LinkJars {
    public static void main(String[] jars) throws IOException {
        StringBuilder outcomes = new StringBuilder();
        for (String jar : jars) {
            try (ZipFile zip = new ZipFile(jar)) {
                for (ZipEntry entry : Collections.list(zip.entries())) {
                    String name = entry.getName();
                    if (name.endsWith(".class") && !name.contains("-")) {
                        String className = name.substring(0, name.lastIndexOf('.')).replace('/', '.');
                        outcomes.append(className).append(' ').append(link(className)).append('\n');
                    }
                }
            }
        }
        System.out.print(outcomes);
    }

    private static String link(String name) {
        try {
            // HotSpot links a class, and so verifies it, before it lists the fields. Nothing is initialised.
            Class.forName(name, false, LinkJars.class.getClassLoader()).getDeclaredFields();
            return "linked";
        } catch (ClassNotFoundException | LinkageError e) {
            return e.toString().replace('\n', ' ');
        }
    }
}
