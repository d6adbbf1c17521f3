package java.lang;

import jdk.internal.loader.ClassLoaders;
import jdk.internal.reflect.Reflection;
import sun.launcher.LauncherHelper;

/** Answers the agent's questions about class loaders and their classes. */
final class HotstubLoaders {
    private HotstubLoaders() {}

    /** Whether the loader lives as long as the JVM, and gives every class the JDK's own {@code java.*}. */
    static boolean isBuiltIn(Object loader) {
        return loader == null
                || loader == ClassLoaders.appClassLoader()
                || loader == ClassLoaders.platformClassLoader();
    }

    /** Whether hotstub's Java library is on the class path or the module path. */
    static boolean seesLibrary() {
        return ClassLoader.getSystemResource("hotstub/Intrinsic.class") != null;
    }

    static Object mainClass() {
        return LauncherHelper.getApplicationClass();
    }

    static boolean isJdkModule(Object module) {
        String name = ((Module) module).getName();
        return name.startsWith("java.") || name.startsWith("jdk.");
    }

    /** Whether the loader gives out the JDK's class for this name. The JVM remembers a yes. */
    static boolean sees(Object loader, Object name) {
        try {
            return Class.forName((String) name, false, (ClassLoader) loader).getClassLoader() == null;
        } catch (ClassNotFoundException | LinkageError | RuntimeException refused) {
            return false;
        }
    }

    /** Whether the modules of the two classes let one use the other, which is public. */
    static boolean modulesAllow(Object from, Object named) {
        Module user = ((Class<?>) from).getModule();
        Class<?> used = (Class<?>) named;
        return user.canRead(used.getModule()) && used.getModule().isExported(used.getPackageName(), user);
    }

    /** Loads the host of the nest, unless it is loaded. */
    static boolean areNestMates(Object first, Object second) {
        return Reflection.areNestMates((Class<?>) first, (Class<?>) second);
    }
}
