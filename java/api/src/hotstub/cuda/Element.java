package hotstub.cuda;

import java.nio.ByteBuffer;

/** A primitive type, as Java and as CUDA know it. */
enum Element {
    BOOLEAN(boolean.class, 1, "bool"),
    BYTE(byte.class, 1, "signed char"),
    CHAR(char.class, 2, "unsigned short"),
    SHORT(short.class, 2, "short"),
    INT(int.class, 4, "int"),
    LONG(long.class, 8, "long long"),
    FLOAT(float.class, 4, "float"),
    DOUBLE(double.class, 8, "double");

    final Class<?> javaType;
    final int bytes;
    final String cudaType;

    Element(Class<?> javaType, int bytes, String cudaType) {
        this.javaType = javaType;
        this.bytes = bytes;
        this.cudaType = cudaType;
    }

    static Element of(Class<?> type) {
        for (Element element : values()) {
            if (element.javaType == type) return element;
        }
        throw new IllegalArgumentException(type.getTypeName() + " is not one of Java's eight primitive types");
    }

    static Element ofArray(Object array) {
        if (!array.getClass().isArray()) throw new IllegalArgumentException(array.getClass().getName() + " is not an array");
        return of(array.getClass().componentType());
    }

    /** Fills {@code buffer} from the elements of {@code array} that start at {@code from}. */
    void pack(Object array, int from, ByteBuffer buffer) {
        int count = buffer.capacity() / bytes;
        switch (this) {
            case BOOLEAN -> {
                for (int i = 0; i < count; i++) buffer.put(i, (byte) (((boolean[]) array)[from + i] ? 1 : 0));
            }
            case BYTE -> buffer.put((byte[]) array, from, count);
            case CHAR -> buffer.asCharBuffer().put((char[]) array, from, count);
            case SHORT -> buffer.asShortBuffer().put((short[]) array, from, count);
            case INT -> buffer.asIntBuffer().put((int[]) array, from, count);
            case LONG -> buffer.asLongBuffer().put((long[]) array, from, count);
            case FLOAT -> buffer.asFloatBuffer().put((float[]) array, from, count);
            case DOUBLE -> buffer.asDoubleBuffer().put((double[]) array, from, count);
        }
    }

    void unpack(ByteBuffer buffer, Object array, int from) {
        int count = buffer.capacity() / bytes;
        switch (this) {
            case BOOLEAN -> {
                for (int i = 0; i < count; i++) ((boolean[]) array)[from + i] = buffer.get(i) != 0;
            }
            case BYTE -> buffer.get((byte[]) array, from, count);
            case CHAR -> buffer.asCharBuffer().get((char[]) array, from, count);
            case SHORT -> buffer.asShortBuffer().get((short[]) array, from, count);
            case INT -> buffer.asIntBuffer().get((int[]) array, from, count);
            case LONG -> buffer.asLongBuffer().get((long[]) array, from, count);
            case FLOAT -> buffer.asFloatBuffer().get((float[]) array, from, count);
            case DOUBLE -> buffer.asDoubleBuffer().get((double[]) array, from, count);
        }
    }
}
