package hotstub.profiles;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Changing the import is the whole port. */
class MirrorTest {
    @Test
    void everyPublicClassAndMethodHasItsMirror() throws Exception {
        List<Class<?>> classes = Upstream.publicClasses();
        assertEquals(23, classes.size(), classes::toString);
        for (Class<?> theirs : classes) {
            Class<?> ours = Upstream.mirror(theirs);
            assertTrue(Modifier.isPublic(ours.getModifiers()), ours::getName);
            for (Class<?> other : classes) {
                assertEquals(other.isAssignableFrom(theirs), Upstream.mirror(other).isAssignableFrom(ours), ours + " and " + other);
            }
            for (Method method : Upstream.publicMethods(theirs)) {
                // A static method is checked with the class that declares it, since a subclass may hide it.
                if (Modifier.isStatic(method.getModifiers()) && method.getDeclaringClass() != theirs) continue;
                Method mirror = Upstream.mirror(theirs, method);
                assertEquals(Upstream.mirror(method.getReturnType()), mirror.getReturnType(), method::toString);
                assertEquals(Modifier.isStatic(method.getModifiers()), Modifier.isStatic(mirror.getModifiers()), method::toString);
                assertEquals(method.getTypeParameters().length, mirror.getTypeParameters().length, method::toString);
                assertFalse(mirror.getExceptionTypes().length > 0, method::toString);
            }
        }
    }
}
