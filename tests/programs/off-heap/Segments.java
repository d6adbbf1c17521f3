import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.function.LongSupplier;

/** Loops over each kind of memory segment, and then arenas that are closed under them as often as the argument says. */
public final class Segments {
    private static final int INTS = 5000;
    private static final int[] DATA = new Random(1).ints(INTS).toArray();

    public static void main(String[] args) throws Exception {
        MemorySegment confined;
        try (Arena own = Arena.ofConfined(); Arena shared = Arena.ofShared(); FileChannel file = FileChannel.open(
                Path.of("mapped"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            confined = own.allocate(JAVA_INT, INTS);
            MemorySegment mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 4 * INTS, shared);
            for (MemorySegment segment : new MemorySegment[] {confined, shared.allocate(JAVA_INT, INTS), mapped}) use(segment);
            MemorySegment heap = MemorySegment.ofArray(new int[INTS]);
            use(heap);
            show(() -> sumOnHeap(heap.asSlice(8)));
            show(() -> sumOnHeap(heap.asSlice(2)));
            show(() -> sumOnHeap(MemorySegment.ofArray(new byte[400])));
            show(() -> sumBuffer(mapped.asByteBuffer()));
            Thread stranger = new Thread(() -> show(() -> sum(confined, JAVA_INT, INTS)));
            stranger.start();
            stranger.join();
        }
        show(() -> sum(confined, JAVA_INT, INTS));
        System.out.println(close(Integer.parseInt(args[0])) + " closings were noticed");
    }

    private static void use(MemorySegment segment) {
        show(() -> fill(segment, DATA));
        show(() -> fill(segment.asReadOnly(), new int[INTS]));
        show(() -> sum(segment, JAVA_INT, INTS));
        show(() -> sum(segment, JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN), INTS));
        show(() -> sum(segment, JAVA_INT, INTS + 1));
        show(() -> sum(segment.asSlice(1), JAVA_INT, 500));
        show(() -> countBits(segment.asSlice(3)));
        show(() -> findLast(segment, (byte) 7));
        System.out.println(Arrays.hashCode(segment.toArray(JAVA_INT)));
    }

    private static void show(LongSupplier loop) {
        try {
            System.out.println(loop.getAsLong());
        } catch (RuntimeException e) {
            System.out.println(e.getClass());
        }
    }

    /** A stub that ran on after a closing would write into the memory that comes next, or read what was written there. */
    private static int close(int rounds) throws InterruptedException {
        int noticed = 0;
        long expected = sum(MemorySegment.ofArray(DATA), JAVA_INT, INTS) - INTS;
        for (int round = 0; round < rounds; round++) {
            Arena arena = Arena.ofShared();
            MemorySegment segment = arena.allocate(JAVA_INT, INTS);
            CountDownLatch running = new CountDownLatch(1);
            Throwable[] thrown = new Throwable[1];
            Thread user = new Thread(() -> {
                while (fill(segment, DATA) == INTS && sum(segment, JAVA_INT, INTS) == expected) running.countDown();
                running.countDown();
            });
            user.setUncaughtExceptionHandler((thread, error) -> thrown[0] = error);
            user.start();
            running.await();
            arena.close();
            try (Arena next = Arena.ofConfined()) {
                MemorySegment reused = next.allocate(JAVA_INT, INTS);
                user.join();
                if (thrown[0] instanceof IllegalStateException && Arrays.equals(reused.toArray(JAVA_INT), new int[INTS])) noticed++;
            }
        }
        return noticed;
    }

    static long fill(MemorySegment segment, int[] values) {
        for (int i = 0; i < values.length; i++) segment.setAtIndex(JAVA_INT, i, values[i] - 1);
        return values.length;
    }

    static long sum(MemorySegment segment, ValueLayout.OfInt layout, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) sum += segment.getAtIndex(layout, i);
        return sum;
    }

    static long sumOnHeap(MemorySegment segment) {
        long sum = 0;
        for (long at = 0; at + 4 <= segment.byteSize(); at += 4) sum += segment.get(JAVA_INT, at);
        return sum;
    }

    static long countBits(MemorySegment segment) {
        long bits = 0;
        for (long at = 0; at + 8 <= segment.byteSize(); at += 8) bits += Long.bitCount(segment.get(JAVA_LONG_UNALIGNED, at));
        return bits;
    }

    static long findLast(MemorySegment segment, byte wanted) {
        long at = segment.byteSize() - 1;
        while (at >= 0 && segment.get(JAVA_BYTE, at) != wanted) at--;
        return at;
    }

    static long sumBuffer(ByteBuffer buffer) {
        long sum = 0;
        for (int i = 0; i < buffer.limit(); i++) sum += buffer.get(i);
        return sum;
    }
}
