package java.lang;

import java.nio.Buffer;
import java.nio.MappedByteBuffer;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.ForceInline;

/** Tells the direct buffers whose memory cannot fault from those where it can. */
final class HotstubBuffers {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final Class<?> DIRECT = Class.forName(Object.class.getModule(), "java.nio.DirectByteBuffer");
    private static final long SEGMENT = UNSAFE.objectFieldOffset(Buffer.class, "segment");
    private static final long FILE = UNSAFE.objectFieldOffset(MappedByteBuffer.class, "fd");
    private static final long VIEWED = UNSAFE.objectFieldOffset(DIRECT, "att");
    private static final long CLEANER = UNSAFE.objectFieldOffset(DIRECT, "cleaner");

    private HotstubBuffers() {}

    /** Whether this is a buffer from {@code allocateDirect}, or a view of one. */
    @ForceInline
    static boolean isPlainDirect(Object buffer) {
        if (!DIRECT.isInstance(buffer)) {
            return false;
        }
        // A view of a view also points straight at the owner.
        Object viewed = UNSAFE.getReference(buffer, VIEWED);
        Object owner = viewed == null ? buffer : viewed;
        return DIRECT.isInstance(owner)
                && UNSAFE.getReference(owner, CLEANER) != null
                && UNSAFE.getReference(owner, FILE) == null
                && UNSAFE.getReference(owner, SEGMENT) == null;
    }
}
