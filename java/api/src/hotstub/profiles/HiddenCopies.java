package hotstub.profiles;

import hotstub.dsl.InlineSupport.InlineTarget;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.util.Objects;

/**
 * Makes inlined profiles whose targets are constants for the JIT compilers. HotSpot trusts a final field only in a
 * record or a hidden class. A profile cannot be a record, so it is an instance of a hidden copy of a small subclass.
 */
final class HiddenCopies {
    private static final ClassValue<Class<?>> COPIES = new ClassValue<>() {
        @Override
        protected Class<?> computeValue(Class<?> template) {
            try (InputStream bytes = template.getResourceAsStream("/" + template.getName().replace('.', '/') + ".class")) {
                return MethodHandles.lookup().defineHiddenClass(bytes.readAllBytes(), true).lookupClass();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } catch (IllegalAccessException e) {
                throw new AssertionError(e);
            }
        }
    };

    private HiddenCopies() {}

    static <P> P instantiate(Class<? extends P> template, Class<P> profile, InlineTarget target) {
        Objects.requireNonNull(target);
        try {
            return profile.cast(COPIES.get(template).getDeclaredConstructor(InlineTarget.class).newInstance(target));
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof IllegalArgumentException wrongField ? wrongField : new IllegalStateException(e);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }
}
