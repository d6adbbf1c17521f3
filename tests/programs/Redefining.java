import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;

/** A Java agent and a program in one: on the cue "redefine", it changes a method that its hot loop calls. */
public final class Redefining {
    private static Instrumentation instrumentation;

    static final class OldRule {
        static boolean accepts(int value) {
            return value >= 10;
        }
    }

    static final class NewRule {
        static boolean accepts(int value) {
            return value >= 1000;
        }
    }

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    public static void main(String[] args) throws Exception {
        countUntil(new Cue("redefine"), 3990);
        try (InputStream in = Redefining.class.getResourceAsStream("Redefining$NewRule.class")) {
            String renamed = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1).replace("NewRule", "OldRule");
            instrumentation.redefineClasses(new ClassDefinition(OldRule.class, renamed.getBytes(StandardCharsets.ISO_8859_1)));
        }
        countUntil(new Cue("stop"), 3000);
    }

    private static void countUntil(Cue cue, int expected) {
        int[] values = IntStream.range(0, 4000).toArray();
        do {
            if (count(values) != expected) throw new AssertionError("the count is not " + expected);
        } while (!cue.isGiven());
    }

    static int count(int[] values) {
        int count = 0;
        for (int value : values) {
            if (OldRule.accepts(value)) count++;
        }
        return count;
    }
}
