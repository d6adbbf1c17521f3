import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

/** Calls native methods whose library also has critical twins, while the agent links a stub. */
public final class Twins {
    private static native int byName(int[] values);

    private static native int by_long_name(int[] values);

    private static native int registered(int[] values);

    /** As the agent does for a moment, but for good, so that the wrappers are certain to be compiled meanwhile. */
    private static native void turnFlagOn();

    public static void main(String[] args) {
        System.loadLibrary("twins");
        hash(new byte[5000]);
        HotSpotDiagnosticMXBean flags = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        System.out.println(flags.getVMOption("CriticalJNINatives").getValue());
        if (args.length > 0) turnFlagOn();
        int[] values = {};
        int twins = 0;
        for (int call = 0; call < 50_000; call++) twins |= byName(values) | by_long_name(values) | registered(values);
        System.out.println(twins);
    }

    static int hash(byte[] data) {
        int hash = 1;
        for (byte b : data) hash = 31 * hash + b;
        return hash;
    }
}
