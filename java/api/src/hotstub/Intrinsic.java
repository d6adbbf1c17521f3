package hotstub;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Has the agent call a C function in place of a static method over primitives and primitive arrays. The function gets
 * each array as a pointer and an {@code int32_t} length; {@code hotstub header} prints its prototype.
 *
 * <p>The Java body runs without the agent, the library or the symbol, for a null array, and when the function declines.
 */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.METHOD)
public @interface Intrinsic {
    /** {@return the library's name, as {@code checksums} for {@code libchecksums.so} on {@code java.library.path}} */
    String library();

    /** {@return the function's name, or the empty string for the method's own} */
    String symbol() default "";

    /** {@return whether the function gets the arrays themselves, and not copies; it then holds up the collector} */
    boolean critical() default false;
}
