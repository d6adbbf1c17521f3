package hotstub.profiles;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Reflection on Truffle's own profiles. */
final class Upstream {
    static final String PACKAGE = "com.oracle.truffle.api.profiles.";

    private Upstream() {}

    static List<Class<?>> publicClasses() throws IOException, URISyntaxException {
        Path jar = Path.of(named("Profile").getProtectionDomain().getCodeSource().getLocation().toURI());
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            return zip.stream().map(ZipEntry::getName).map(name -> name.replace('/', '.'))
                    .filter(name -> name.startsWith(PACKAGE) && name.endsWith(".class"))
                    .<Class<?>>map(name -> named(name.substring(PACKAGE.length(), name.lastIndexOf('.'))))
                    .filter(type -> Modifier.isPublic(type.getModifiers())).toList();
        }
    }

    static Class<?> named(String name) {
        return load(PACKAGE + name);
    }

    /** In a fixed order, so that a seed always picks the same ones. */
    static List<Method> publicMethods(Class<?> type) {
        return Arrays.stream(type.getMethods()).filter(method -> method.getDeclaringClass() != Object.class)
                .sorted(Comparator.comparing(Method::toString)).toList();
    }

    /** Our type that stands for one of Truffle's. Any other type stands for itself. */
    static Class<?> mirror(Class<?> type) {
        return type.isPrimitive() ? type : load(type.getName().replace("com.oracle.truffle.api", "hotstub"));
    }

    static Method mirror(Class<?> owner, Method method) throws NoSuchMethodException {
        Class<?>[] parameters = Arrays.stream(method.getParameterTypes()).map(Upstream::mirror).toArray(Class<?>[]::new);
        return mirror(owner).getMethod(method.getName(), parameters);
    }

    /** Without Graal, Truffle's factories give disabled profiles. The constructors give working ones. */
    static Object enabled(String name, Object... arguments) throws ReflectiveOperationException {
        Constructor<?> constructor =
                named(name).getDeclaredConstructor(Arrays.stream(arguments).map(Object::getClass).toArray(Class<?>[]::new));
        constructor.setAccessible(true);
        return constructor.newInstance(arguments);
    }

    private static Class<?> load(String name) {
        try {
            return Class.forName(name, false, Upstream.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new AssertionError("there is no " + name, e);
        }
    }
}
