import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Scans an ordinary direct buffer of 4,096 bytes once, and then buffers whose memory can vanish under a stub. */
public final class ForeignBuffers {
    private static final int SIZE = 4096;

    public static void main(String[] args) throws Exception {
        System.out.println(countZeros(ByteBuffer.allocateDirect(SIZE)));
        try (FileChannel file = FileChannel.open(
                Path.of("mapped"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            scanViews(file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE));
            ByteBuffer readOnly = file.map(FileChannel.MapMode.READ_ONLY, 0, SIZE);
            scanViews(readOnly);
            file.truncate(0);
            try {
                countZeros(readOnly);
                // The JVM may throw a little later than the access.
                Thread.sleep(10);
            } catch (InternalError e) {
                System.out.println("the file is gone");
            }
        }
        if (Runtime.version().feature() >= 22) {
            Class<?> arenaType = Class.forName("java.lang.foreign.Arena");
            try (AutoCloseable arena = (AutoCloseable) arenaType.getMethod("ofShared").invoke(null)) {
                Object segment = arenaType.getMethod("allocate", long.class).invoke(arena, SIZE);
                scanViews((ByteBuffer) Class.forName("java.lang.foreign.MemorySegment").getMethod("asByteBuffer").invoke(segment));
            }
        }
    }

    private static void scanViews(ByteBuffer buffer) {
        System.out.println(countZeros(buffer) + " " + countZeros(buffer.slice(8, 4000)) + " "
                + countZeros(buffer.duplicate()) + " " + countZeros(buffer.asReadOnlyBuffer()));
    }

    static int countZeros(ByteBuffer buffer) {
        int zeros = 0;
        for (int i = 0; i < buffer.limit(); i++) {
            if (buffer.get(i) == 0) zeros++;
        }
        return zeros;
    }
}
