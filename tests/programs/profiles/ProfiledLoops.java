import hotstub.profiles.BranchProfile;
import hotstub.profiles.ConditionProfile;
import hotstub.profiles.CountingConditionProfile;
import hotstub.profiles.IntValueProfile;
import hotstub.profiles.LoopConditionProfile;
import hotstub.profiles.Profile;
import java.util.Arrays;
import java.util.List;

/** Loops with profiles inside them. It prints each profile's state, and breaks what they have seen halfway. */
public final class ProfiledLoops {
    private final IntValueProfile divisorProfile = IntValueProfile.create(), elementProfile = IntValueProfile.create();
    private final BranchProfile negativeProfile = BranchProfile.create();
    private final ConditionProfile largeProfile = ConditionProfile.create(), neverProfile = ConditionProfile.create();
    private final CountingConditionProfile evenProfile = CountingConditionProfile.create();
    private final LoopConditionProfile loopProfile = LoopConditionProfile.create(), countedProfile = LoopConditionProfile.create();
    private int divisor = 7;

    public static void main(String[] args) {
        ProfiledLoops loops = new ProfiledLoops();
        int[] values = new int[4000], same = new int[4000];
        Arrays.setAll(values, i -> i * 37 % 1001);
        loops.showFirstValues();
        for (int call = 0; call < 20; call++) {
            if (call == 10) {
                loops.divisor = 9;
                values[2500] = same[2500] = -5;
            }
            System.out.println(List.of(
                    loops.remainders(values), loops.elements(same), loops.rareBranch(values), loops.bothWays(values),
                    loops.oneWay(values), loops.counting(values), loops.loopCondition(values), loops.counted(values)));
            for (Profile profile : List.of(
                    loops.divisorProfile, loops.elementProfile, loops.negativeProfile, loops.largeProfile,
                    loops.neverProfile, loops.evenProfile, loops.loopProfile, loops.countedProfile)) {
                System.out.println(profile.toString().replaceAll("@.*", ""));
            }
        }
    }

    /** {@code eager} compiles a loop before its first iteration, when a hot loop's profiles would have settled. */
    private void showFirstValues() {
        divisorProfile.profile(divisor);
        elementProfile.profile(0);
        neverProfile.profile(false);
        for (boolean value : List.of(true, false)) loopProfile.profile(evenProfile.profile(largeProfile.profile(value)));
    }

    int remainders(int[] values) {
        int sum = 0;
        for (int value : values) sum += value % divisorProfile.profile(divisor);
        return sum;
    }

    int elements(int[] values) {
        int largest = Integer.MIN_VALUE;
        for (int value : values) largest = Math.max(largest, elementProfile.profile(value));
        return largest;
    }

    int rareBranch(int[] values) {
        int sum = 0;
        for (int value : values) {
            if (value < 0) {
                negativeProfile.enter();
                value = -3 * value;
            }
            sum += value;
        }
        return sum;
    }

    int bothWays(int[] values) {
        int count = 0;
        for (int value : values) {
            if (largeProfile.profile(value > 500)) count++;
        }
        return count;
    }

    int oneWay(int[] values) {
        for (int i = 0; i < values.length; i++) {
            if (neverProfile.profile(values[i] < 0)) return i;
        }
        return -1;
    }

    int counting(int[] values) {
        int sum = 0;
        for (int value : values) {
            if (evenProfile.profile((value & 1) == 0)) sum += value;
        }
        return sum;
    }

    int loopCondition(int[] values) {
        int hash = 0;
        for (int i = 0; loopProfile.profile(i < values.length); i++) hash = 31 * hash + values[i];
        return hash;
    }

    int counted(int[] values) {
        int hash = 0;
        countedProfile.profileCounted(values.length);
        for (int i = 0; countedProfile.inject(i < values.length); i++) hash = 31 * hash + values[i];
        return hash;
    }
}
