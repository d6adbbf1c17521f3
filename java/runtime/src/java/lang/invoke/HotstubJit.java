package java.lang.invoke;

import jdk.internal.vm.annotation.ForceInline;
import jdk.internal.vm.annotation.Stable;

/** What hooks need from the JIT compilers, and only this package can ask for. */
public final class HotstubJit {
    /** An element is a constant for C2 just when its index is. */
    @Stable
    private static final Object[] WITNESSES = {new Object(), new Object()};

    /** So large that the calls which the interpreter adds leave the ratio as it is. */
    private static final int[] FALSE_AND_TRUE = {1 << 28, 1 << 22};

    private HotstubJit() {}

    /** Whether the method that has {@code literal} in its bytecode is running as C2's code. */
    @ForceInline
    public static boolean isOptimized(int literal) {
        return MethodHandleImpl.isCompileConstant(WITNESSES[literal & 1]);
    }

    /** Has C2 compile both sides of a branch on {@code condition}, so that the rare one does not deoptimise. */
    @ForceInline
    public static boolean seldom(boolean condition) {
        return MethodHandleImpl.profileBoolean(condition, FALSE_AND_TRUE);
    }

    /** Does now what the JDK would do on the thread that makes a handle's 128th call: it generates a class for it. */
    private static void customize(Object handle) {
        ((MethodHandle) handle).customize();
    }

    /** Throws away the code that relied on the old target. Unlike {@code setTarget}, it allows any type. */
    private static void retarget(Object site, Object target) {
        if (((CallSite) site).getTarget() != target) {
            MethodHandleNatives.setCallSiteTargetVolatile((CallSite) site, (MethodHandle) target);
        }
    }
}
