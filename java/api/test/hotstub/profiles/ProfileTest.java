package hotstub.profiles;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import hotstub.Hotstub;
import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.dsl.InlineSupport.IntField;
import hotstub.dsl.InlineSupport.ReferenceField;
import hotstub.dsl.InlineSupport.StateField;
import hotstub.nodes.Node;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the profiles promise beyond Truffle's. */
class ProfileTest {
    static final class Owner extends Node {
        static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
        static final StateField STATE = StateField.create(LOOKUP, "state");
        static final IntField TRUES = IntField.create(LOOKUP, "trues"), FALSES = IntField.create(LOOKUP, "falses");
        static final InlinedExactClassProfile TYPE = ValueProfile.inline(InlineTarget.create(
                InlinedExactClassProfile.class, STATE.subUpdater(0, 2), ReferenceField.create(LOOKUP, "type", Class.class)));
        static final InlinedCountingConditionProfile COUNTS =
                CountingConditionProfile.inline(InlineTarget.create(InlinedCountingConditionProfile.class, TRUES, FALSES));

        int state, trues, falses;
        Class<?> type;
    }

    @Test
    void withoutTheAgentThereIsNoReport() {
        assertFalse(Hotstub.isActive());
        assertTrue(Hotstub.report().isEmpty());
    }

    @Test
    void anUncachedProfileNeverChanges() throws Exception {
        for (Class<?> theirs : Upstream.publicClasses()) {
            if (List.of("Profile", "InlinedProfile").contains(theirs.getSimpleName())) continue;
            Object uncached = Upstream.mirror(theirs).getMethod("getUncached").invoke(null);
            assertEquals(Agent.NO_SPECULATION, Agent.speculation(uncached));
            if (uncached instanceof Profile profile) {
                profile.reset();
                assertEquals(theirs.getSimpleName() + "(DISABLED)", profile.toString());
                assertSame(profile, profile.clone());
            } else {
                ((InlinedProfile) uncached).reset(null);
                assertEquals(theirs.getSimpleName() + "(DISABLED)", ((InlinedProfile) uncached).toString(null));
            }
        }
        assertEquals(7, InlinedIntValueProfile.getUncached().profile(null, 7));
        assertTrue(InlinedConditionProfile.getUncached().wasFalse(null));
    }

    @Test
    void aCloneStartsInTheSameStateAndGoesItsOwnWay() {
        CountingConditionProfile original = CountingConditionProfile.create();
        original.profile(true);
        CountingConditionProfile copy = (CountingConditionProfile) original.clone();
        copy.profile(false);
        assertTrue(original.toString().contains("trueCount=1, falseCount=0"), original::toString);
        assertTrue(copy.toString().contains("trueCount=1, falseCount=1"), copy::toString);
    }

    @Test
    void countsSaturate() {
        CountingConditionProfile profile = CountingConditionProfile.create();
        profile.counts.addLoop(0x3fff_fffe);
        Owner owner = new Owner();
        owner.trues = 0x3fff_fffe;
        for (int i = 0; i < 3; i++) Owner.COUNTS.profile(owner, profile.profile(true));
        assertTrue(profile.toString().contains("trueCount=" + 0x3fff_ffff + ","), profile::toString);
        assertEquals(0x3fff_ffff, owner.trues);
    }

    @Test
    void racingThreadsGetTheirOwnArguments() {
        IntValueProfile ints = IntValueProfile.create();
        PrimitiveValueProfile anything = PrimitiveValueProfile.create();
        ValueProfile identity = ValueProfile.createIdentityProfile();
        IntStream.range(0, 200_000).parallel().forEach(i -> {
            if (i % 3 == 0) List.of(ints, anything, identity).forEach(Profile::reset);
            Long box = (long) i;
            assertEquals(i, ints.profile(i));
            assertSame(box, identity.profile(anything.profile(box)));
        });
    }

    @Test
    void noProfileKeepsAClassLoaderAlive() throws InterruptedException {
        Owner owner = new Owner();
        List<Consumer<Object>> profiles = List.of(
                ValueProfile.createClassProfile()::profile,
                ValueProfile.createIdentityProfile()::profile,
                PrimitiveValueProfile.create()::profile,
                value -> Owner.TYPE.profile(owner, value));
        WeakReference<ClassLoader> loader = showObjectOfNewLoader(profiles);
        for (int tries = 0; loader.get() != null && tries < 200; tries++) {
            System.gc();
            Thread.sleep(10);
        }
        assertNull(loader.get());
        Reference.reachabilityFence(profiles);
    }

    private static WeakReference<ClassLoader> showObjectOfNewLoader(List<Consumer<Object>> profiles) {
        ClassLoader loader = new ClassLoader(null) {};
        Object value = Proxy.newProxyInstance(loader, new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null);
        profiles.forEach(profile -> profile.accept(value));
        return new WeakReference<>(loader);
    }

    @Test
    void wrongFieldsAreRefusedByName() {
        assertRefused("has no instance field int absent", () -> IntField.create(Owner.LOOKUP, "absent"));
        assertRefused("has no instance field int type", () -> IntField.create(Owner.LOOKUP, "type"));
        assertRefused("do not fit in 32", () -> Owner.STATE.subUpdater(31, 2));
        assertRefused("field 1 of IntValueProfile must be of type IntField",
                () -> IntValueProfile.inline(InlineTarget.create(IntValueProfile.class, Owner.STATE)));
        assertRefused("at least 2 bits",
                () -> ConditionProfile.inline(InlineTarget.create(ConditionProfile.class, Owner.STATE.subUpdater(0, 1))));
    }

    private static void assertRefused(String message, Runnable call) {
        String actual = assertThrows(IllegalArgumentException.class, call::run).getMessage();
        assertTrue(actual.contains(message), actual);
    }
}
