package harness;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Everything that a loop could have changed, as tab-separated text. */
final class Outcome {
    private final List<String> notes = new ArrayList<>();
    private final List<Object> watched = new ArrayList<>();

    void note(String text) {
        notes.add(text);
    }

    /** An array, a buffer, or an object with primitive fields. It is read when the trial is over. */
    void watch(Object object) {
        watched.add(object);
    }

    String describe(boolean withElements) throws IllegalAccessException {
        StringJoiner text = new StringJoiner("\t");
        notes.forEach(text::add);
        for (Object object : watched) {
            if (object instanceof ByteBuffer buffer) {
                byte[] content = new byte[buffer.limit()];
                buffer.get(0, content);
                text.add("buffer at " + buffer.position() + " " + describeArray(content, withElements));
            } else {
                text.add(object.getClass().isArray() ? describeArray(object, withElements) : describeFields(object));
            }
        }
        return text.toString();
    }

    private static String describeArray(Object array, boolean withElements) {
        int length = Array.getLength(array);
        StringBuilder text = new StringBuilder(array.getClass().componentType() + "[" + length + "]:");
        long digest = 0;
        for (int i = 0; i < length; i++) {
            long bits = Elements.bits(array, i);
            digest = Long.rotateLeft((digest ^ bits) * 0x9e37_79b9_7f4a_7c15L, 29);
            if (withElements) text.append(' ').append(Elements.areReal(array) ? Array.get(array, i) : (Object) bits);
        }
        return (withElements ? text : text.append(Long.toHexString(digest))).toString();
    }

    private static String describeFields(Object object) throws IllegalAccessException {
        StringJoiner text = new StringJoiner(", ", "{", "}");
        for (Field field : object.getClass().getDeclaredFields()) {
            if (field.getType().isPrimitive() && !Modifier.isFinal(field.getModifiers())) {
                field.setAccessible(true);
                Object value = field.get(object);
                text.add(field.getName() + " = " + (value instanceof Character c ? (Object) (int) c : value));
            }
        }
        return text.toString();
    }
}
