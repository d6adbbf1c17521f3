import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;
import java.util.function.Consumer;

/** Loops over mapped files, and then a file that is truncated under them as often as the argument says. */
public final class Mapped {
    private static final int SIZE = 1 << 14, PAGE = 4096;
    private static volatile Object allocated;

    /** C2 removes a loop whose result is not used, and with it the fault. */
    private static volatile int counted;

    public static void main(String[] args) throws Exception {
        try (FileChannel file = FileChannel.open(
                Path.of("mapped"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            ByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            byte[] data = new byte[SIZE];
            new Random(1).nextBytes(data);
            int[] out = new int[SIZE / 4];
            scramble(data, mapped);
            for (ByteBuffer view : new ByteBuffer[] {mapped, mapped.slice(9, 4000), mapped.asReadOnlyBuffer(), ByteBuffer.allocateDirect(99)}) {
                widen(view.order(ByteOrder.LITTLE_ENDIAN), out);
                System.out.println(countZeros(view) + " " + Arrays.hashCode(out));
            }

            // One page at two addresses: each store is the next load.
            smear(mapped.slice(0, 500), file.map(FileChannel.MapMode.READ_WRITE, 1, 500));
            System.out.println(mapped.get(0) + " " + mapped.get(499));

            // The lanes read on into what is gone, and Java does not.
            for (int i = 0; i < PAGE; i++) mapped.put(i, (byte) (i == PAGE - 2 ? 0 : 1));
            System.out.println(findZero(mapped, 0));
            file.truncate(PAGE);
            for (int from = PAGE - 300; from < PAGE - 2; from += 37) System.out.println(findZero(mapped, from));

            // Java takes a signal for each access that faults, so only a few do.
            ByteBuffer part = mapped.slice(0, SIZE - PAGE + 16);
            int rounds = Integer.parseInt(args[0]);
            System.out.println(truncate(file, part, rounds / 2, buffer -> counted = countZeros(buffer)) + " errors in reading");
            System.out.println(truncate(file, part, rounds / 4, buffer -> widen(buffer, out)) + " errors in copying");
            System.out.println(truncate(file, part, rounds / 4, buffer -> scramble(data, buffer)) + " errors in writing");
        }
    }

    /** How many of the truncations the loop's thread got an error for. */
    private static int truncate(FileChannel file, ByteBuffer mapped, int rounds, Consumer<ByteBuffer> loop) throws Exception {
        int errors = 0;
        for (int round = 0; round < rounds; round++) {
            file.write(ByteBuffer.allocate(1), SIZE - 1);
            CyclicBarrier running = new CyclicBarrier(2);
            Throwable[] thrown = new Throwable[1];
            // The JVM may throw a little after the access, so the error is caught at the end of the thread.
            Thread user = new Thread(() -> {
                loop.accept(mapped);
                await(running);
                while (true) {
                    loop.accept(mapped);
                    // JDK 17 throws only on the way back from a call into the JVM, which this allocation makes.
                    allocated = new byte[200][0];
                }
            });
            user.setUncaughtExceptionHandler((thread, error) -> thrown[0] = error);
            user.start();
            await(running);
            file.truncate(SIZE - PAGE);
            user.join();
            if (thrown[0] instanceof InternalError) errors++;
        }
        return errors;
    }

    private static void await(CyclicBarrier barrier) {
        try {
            barrier.await();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    static int countZeros(ByteBuffer buffer) {
        int zeros = 0;
        for (int i = 0; i < buffer.limit(); i++) {
            if (buffer.get(i) == 0) zeros++;
        }
        return zeros;
    }

    static int findZero(ByteBuffer buffer, int from) {
        int i = from;
        while (i < buffer.limit() && buffer.get(i) != 0) i++;
        return i;
    }

    static void widen(ByteBuffer buffer, int[] out) {
        for (int i = 0; i < buffer.limit() / 4; i++) out[i] = buffer.getInt(4 * i) >> 3;
    }

    static void scramble(byte[] data, ByteBuffer buffer) {
        for (int i = 0; i < buffer.limit(); i++) buffer.put(i, (byte) (data[i] ^ 5));
    }

    static void smear(ByteBuffer from, ByteBuffer to) {
        for (int i = 0; i < from.limit(); i++) to.put(i, (byte) (from.get(i) + 1));
    }
}
