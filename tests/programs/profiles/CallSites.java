import hotstub.Hotstub;
import hotstub.dsl.InlineSupport.InlineTarget;
import hotstub.dsl.InlineSupport.IntField;
import hotstub.dsl.InlineSupport.StateField;
import hotstub.nodes.Node;
import hotstub.profiles.BranchProfile;
import hotstub.profiles.ByteValueProfile;
import hotstub.profiles.ConditionProfile;
import hotstub.profiles.CountingConditionProfile;
import hotstub.profiles.DoubleValueProfile;
import hotstub.profiles.FloatValueProfile;
import hotstub.profiles.InlinedIntValueProfile;
import hotstub.profiles.IntValueProfile;
import hotstub.profiles.LongValueProfile;
import hotstub.profiles.PrimitiveValueProfile;
import hotstub.profiles.ValueProfile;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;

/** One call site in each method. All see one value until they are compiled; with an argument, they then see another. */
public final class CallSites extends Node {
    private static final InlinedIntValueProfile INLINED = IntValueProfile.inline(InlineTarget.create(
            InlinedIntValueProfile.class,
            StateField.create(MethodHandles.lookup(), "state"),
            IntField.create(MethodHandles.lookup(), "cached")));

    private final ByteValueProfile bytes = ByteValueProfile.create();
    private final IntValueProfile ints = IntValueProfile.create(), disabled = IntValueProfile.create();
    private final LongValueProfile longs = LongValueProfile.create();
    private final FloatValueProfile floats = FloatValueProfile.create();
    private final DoubleValueProfile doubles = DoubleValueProfile.create();
    private final PrimitiveValueProfile chars = PrimitiveValueProfile.create();
    private final ValueProfile identity = ValueProfile.createIdentityProfile(), type = ValueProfile.createClassProfile();
    private final ConditionProfile condition = ConditionProfile.create();
    private final CountingConditionProfile counting = CountingConditionProfile.create();
    private final BranchProfile branch = BranchProfile.create();
    private int state;
    private int cached;

    public static void main(String[] args) {
        CallSites sites = new CallSites();
        List<Object> list = new ArrayList<>();
        for (int i = 0; i < 30_000; i++) sites.call(false, list);
        System.out.println(sites.call(false, list));
        if (args.length > 0) {
            // A second instance shares the call sites, though its own profiles have seen nothing else.
            CallSites second = args[0].equals("same instance") ? sites : new CallSites();
            System.out.println(second.call(true, List.of()));
            sites.disabled.disable();
            for (int i = 0; i < 30_000; i++) sites.call(false, list);
            System.out.println(sites.call(false, list));
        }
        if (Hotstub.isActive() != Hotstub.report().filter(report -> report.contains("\"ofInt\"")).isPresent()) {
            throw new AssertionError(Hotstub.report());
        }
    }

    private List<Object> call(boolean other, Object object) {
        return List.of(
                ofByte((byte) (other ? -1 : 1)), ofInt(other ? 4 : 3), ofLong(other ? 7 + (1L << 32) : 7),
                ofFloat(other ? -0f : 0f), ofDouble(other ? 2.5 : Double.NaN), ofChar(other ? 'b' : 'a'),
                ofIdentity(other ? "two" : "one"), ofClass(object).getClass(), ofCondition(!other), ofCounting(other),
                ofBranch(other), ofInlined(other ? 6 : 5), ofDisabled(9), ofUncached(8));
    }

    private byte ofByte(byte value) { return bytes.profile(value); }
    private int ofInt(int value) { return ints.profile(value); }
    private long ofLong(long value) { return longs.profile(value); }
    private float ofFloat(float value) { return floats.profile(value); }
    private double ofDouble(double value) { return doubles.profile(value); }
    private char ofChar(char value) { return chars.profile(value); }
    private String ofIdentity(String value) { return identity.profile(value); }
    private Object ofClass(Object value) { return type.profile(value); }
    private boolean ofCondition(boolean value) { return condition.profile(value); }
    private boolean ofCounting(boolean value) { return counting.profile(value); }
    private int ofInlined(int value) { return INLINED.profile(this, value); }
    private int ofDisabled(int value) { return disabled.profile(value); }
    private int ofUncached(int value) { return IntValueProfile.getUncached().profile(value); }

    private boolean ofBranch(boolean taken) {
        if (taken) branch.enter();
        return taken;
    }
}
