package hotstub.cuda;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A primitive array in the GPU's memory. Only {@link #close} frees it. */
public final class DeviceArray implements AutoCloseable {
    /** Copies go in pieces, so that they need little Java heap and never hold up the collector. */
    private static final int ELEMENTS_PER_COPY = 1 << 18;

    private final Element element;
    private final int length;
    private final long address;
    private boolean closed;

    /** Its contents are undefined until something writes them. */
    DeviceArray(Element element, int length) {
        Native.load();
        this.element = element;
        this.length = length;
        address = Native.allocate((long) length * element.bytes);
    }

    /**
     * Copies an array to the GPU.
     *
     * @param array an array of any primitive type
     * @return the copy, which the caller must close
     */
    public static DeviceArray copyOf(Object array) {
        Element element = Element.ofArray(array);
        DeviceArray copy = new DeviceArray(element, Array.getLength(array));
        try {
            for (long from = 0; from < copy.length; from += ELEMENTS_PER_COPY) {
                byte[] piece = new byte[copy.bytesInPiece(from)];
                element.pack(array, (int) from, view(piece));
                Native.write(copy.address + from * element.bytes, piece);
            }
            return copy;
        } catch (RuntimeException | Error e) {
            copy.close();
            throw e;
        }
    }

    /**
     * Copies the elements back from the GPU.
     *
     * @param array an array of the same type and length
     */
    public void copyTo(Object array) {
        if (Element.ofArray(array) != element || Array.getLength(array) != length) {
            throw new IllegalArgumentException("the array must be a " + element.javaType + "[" + length + "]");
        }
        synchronized (Native.LOCK) {
            long start = address();
            for (long from = 0; from < length; from += ELEMENTS_PER_COPY) {
                element.unpack(view(Native.read(start + from * element.bytes, bytesInPiece(from))), array, (int) from);
            }
        }
    }

    /** Frees the device memory. Closing again does nothing. */
    @Override
    public void close() {
        synchronized (Native.LOCK) {
            if (closed) return;
            closed = true;
            Native.free(address);
        }
    }

    /** The caller holds {@link Native#LOCK}. */
    long address() {
        if (closed) throw new IllegalStateException("the device array is closed");
        return address;
    }

    private int bytesInPiece(long from) {
        return (int) Math.min(ELEMENTS_PER_COPY, length - from) * element.bytes;
    }

    private static ByteBuffer view(byte[] piece) {
        return ByteBuffer.wrap(piece).order(ByteOrder.LITTLE_ENDIAN);
    }
}
