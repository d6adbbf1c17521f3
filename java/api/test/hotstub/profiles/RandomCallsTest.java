package hotstub.profiles;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Seeded sequences of calls give the same values and states as Truffle's enabled profiles. */
class RandomCallsTest {
    private static final int SEQUENCES = 300, CALLS = 25;
    private static final Map<Class<?>, List<?>> PRIMITIVES = Map.of(
            boolean.class, List.of(true, false),
            byte.class, List.of((byte) 0, (byte) 1, (byte) -1),
            char.class, List.of('\0', '\1', '\uffff'),
            short.class, List.of((short) 0, (short) 1, (short) -1),
            int.class, List.of(0, 1, -1, 1000, Integer.MIN_VALUE),
            long.class, List.of(0L, 1L, -1L, 1L << 32, Long.MAX_VALUE - 1, Long.MAX_VALUE),
            float.class, List.of(0f, -0f, 1f, Float.NaN, Float.intBitsToFloat(0x7fc0_0001)),
            double.class, List.of(0.0, -0.0, 1.0, Double.NaN, Double.longBitsToDouble(0x7ff8_0000_0000_0001L)));
    /** Strongly held, since a profile would let them go. */
    private static final List<Object> OBJECTS = Arrays.asList(
            null, "a", new String("a"), new Object(), new int[0], new Random(), 0, 1, 1000, Integer.valueOf(1000), 1L,
            (byte) 1, (short) 1, '\1', true, 0f, -0f, 0.0, Double.NaN);

    static final class OurOwner extends hotstub.nodes.Node {
        static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
        int state = 0x5500, first, second;
        byte small;
        long large;
        Class<?> type;

        Object[] fields() {
            return new Object[] {state, first, second, small, large, type};
        }
    }

    static final class TheirOwner extends com.oracle.truffle.api.nodes.Node {
        static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
        int state = 0x5500, first, second;
        byte small;
        long large;
        Class<?> type;

        Object[] fields() {
            return new Object[] {state, first, second, small, large, type};
        }
    }

    @ParameterizedTest
    @CsvSource({
        "BranchProfile, create, BranchProfile",
        "ConditionProfile, create, ConditionProfile",
        "ConditionProfile, createBinaryProfile, ConditionProfile",
        "ConditionProfile, createCountingProfile, ConditionProfile$Counting",
        "CountingConditionProfile, create, CountingConditionProfile",
        "LoopConditionProfile, create, LoopConditionProfile",
        "LoopConditionProfile, createCountingProfile, LoopConditionProfile",
        "ValueProfile, create, ValueProfile$ExactClass",
        "ValueProfile, createClassProfile, ValueProfile$ExactClass",
        "ValueProfile, createIdentityProfile, ValueProfile$Identity",
        "PrimitiveValueProfile, createEqualityProfile, PrimitiveValueProfile",
        "ByteValueProfile, createIdentityProfile, ByteValueProfile",
        "IntValueProfile, createIdentityProfile, IntValueProfile",
        "LongValueProfile, createIdentityProfile, LongValueProfile",
        "FloatValueProfile, createRawIdentityProfile, FloatValueProfile",
        "DoubleValueProfile, createRawIdentityProfile, DoubleValueProfile",
    })
    void profilesWithTheirOwnState(String name, String factory, String implementation) throws Exception {
        Class<?> type = Upstream.named(name);
        for (int seed = 0; seed < SEQUENCES; seed++) {
            Object ours = Upstream.mirror(type).getMethod(factory).invoke(null), theirs = Upstream.enabled(implementation);
            Calls calls = new Calls(type, seed);
            for (int call = 0; call < CALLS; call++) {
                calls.next(ours, theirs, null, null);
                assertEquals(theirState(theirs), withoutAddresses(ours), calls::toString);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "InlinedBranchProfile, State:state",
        "InlinedConditionProfile, State:state",
        "InlinedCountingConditionProfile, Int:first Int:second",
        "InlinedLoopConditionProfile, Long:large Int:second",
        "InlinedExactClassProfile, State:state Reference:type",
        "InlinedByteValueProfile, State:state Byte:small",
        "InlinedIntValueProfile, State:state Int:first",
        "InlinedLongValueProfile, State:state Long:large",
        "InlinedFloatValueProfile, State:state Int:first",
        "InlinedDoubleValueProfile, State:state Long:large",
    })
    void inlinedProfiles(String name, String fields) throws Exception {
        Class<?> type = Upstream.named(name);
        Object target = target("hotstub", OurOwner.LOOKUP, fields);
        Object ours = Upstream.mirror(type).getMethod("inline", target.getClass()).invoke(null, target);
        Object theirs = Upstream.enabled(name, target("com.oracle.truffle.api", TheirOwner.LOOKUP, fields));
        for (int seed = 0; seed < SEQUENCES; seed++) {
            OurOwner ourOwner = new OurOwner();
            TheirOwner theirOwner = new TheirOwner();
            Calls calls = new Calls(type, seed);
            for (int call = 0; call < CALLS; call++) {
                calls.next(ours, theirs, ourOwner, theirOwner);
                // A cached value means something only while the state bits say that it does.
                boolean onlyState = fields.startsWith("State") && (theirOwner.state >> 3 & 3) != Stage.SPECIALIZED;
                for (int field = 0; field < (onlyState ? 1 : theirOwner.fields().length); field++) {
                    assertEquals(theirOwner.fields()[field], ourOwner.fields()[field], calls::toString);
                }
            }
        }
    }

    /** Builds either library's {@code InlineTarget} from a list of KIND:FIELD. The state is two bits from bit 3. */
    private static Object target(String library, MethodHandles.Lookup lookup, String fields) throws Exception {
        String support = library + ".dsl.InlineSupport$";
        String[] wanted = fields.split(" ");
        Object accessors = Array.newInstance(Class.forName(support + "InlinableField"), wanted.length);
        for (int i = 0; i < wanted.length; i++) {
            String kind = wanted[i].split(":")[0], field = wanted[i].split(":")[1];
            Class<?> type = Class.forName(support + kind + "Field");
            Object accessor = kind.equals("Reference")
                    ? type.getMethod("create", MethodHandles.Lookup.class, String.class, Class.class).invoke(null, lookup, field, Class.class)
                    : type.getMethod("create", MethodHandles.Lookup.class, String.class).invoke(null, lookup, field);
            Array.set(accessors, i, kind.equals("State") ? type.getMethod("subUpdater", int.class, int.class).invoke(accessor, 3, 2) : accessor);
        }
        return Class.forName(support + "InlineTarget").getMethod("create", Class.class, accessors.getClass()).invoke(null, Object.class, accessors);
    }

    private static String theirState(Object profile) throws ReflectiveOperationException {
        if (profile.getClass() != Upstream.named("LoopConditionProfile")) return withoutAddresses(profile);
        // Truffle's text hides the counts until the loop has ended once.
        return "LoopConditionProfile(" + Formats.ofCounts(count(profile, "getTrueCount"), count(profile, "getFalseCount")) + ")";
    }

    private static long count(Object profile, String getter) throws ReflectiveOperationException {
        Method method = profile.getClass().getDeclaredMethod(getter);
        method.setAccessible(true);
        return ((Number) method.invoke(profile)).longValue();
    }

    /** For a double, Truffle prints a hash of the raw bits. */
    private static String withoutAddresses(Object profile) {
        return profile.toString().replaceAll("@\\p{XDigit}+", "").replaceAll("(\\(double\\)\\S+) \\(raw \\w+\\)", "$1");
    }

    /** Mostly repeats the call before, so that profiles stay specialised for a while. */
    private static final class Calls {
        private final Class<?> type;
        private final List<Method> methods = new ArrayList<>();
        private final Random random;
        private final List<String> history = new ArrayList<>();
        private Method method;
        private Object value;

        Calls(Class<?> type, int seed) {
            this.type = type;
            random = new Random(seed * 0x9e37_79b9_7f4a_7c15L);
            for (Method candidate : Upstream.publicMethods(type)) {
                if (Modifier.isStatic(candidate.getModifiers()) || candidate.getName().equals("toString")) continue;
                int weight = candidate.getName().equals("profile") ? 4 : 1;
                while (weight-- > 0) methods.add(candidate);
            }
        }

        void next(Object ours, Object theirs, Object ourOwner, Object theirOwner) throws ReflectiveOperationException {
            boolean repeats = method != null && random.nextInt(3) == 0;
            if (!repeats) method = pick(methods);
            List<Object> ourArguments = new ArrayList<>(), theirArguments = new ArrayList<>();
            for (Class<?> parameter : method.getParameterTypes()) {
                boolean isOwner = parameter == com.oracle.truffle.api.nodes.Node.class;
                if (!isOwner && !repeats) value = pick(PRIMITIVES.getOrDefault(parameter, OBJECTS));
                ourArguments.add(isOwner ? ourOwner : value);
                theirArguments.add(isOwner ? theirOwner : value);
            }
            history.add(method.getName() + List.of(method.getParameterTypes()) + " " + value);
            method.setAccessible(true);
            Object expected = method.invoke(theirs, theirArguments.toArray());
            Object actual = Upstream.mirror(type, method).invoke(ours, ourArguments.toArray());
            assertEquals(expected, actual, this::toString);
            if (method.getReturnType() == Object.class) assertSame(value, actual, this::toString);
        }

        private <T> T pick(List<T> choices) {
            return choices.get(random.nextInt(choices.size()));
        }

        @Override
        public String toString() {
            return String.join("\n", history);
        }
    }
}
