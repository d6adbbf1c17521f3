import hotstub.profiles.IntValueProfile;

/** After one miss, keeps changing a profile and its values. None of that may cost {@code hot} its compiled code. */
public final class Churn {
    private static final int CALLS = 30_000;

    private final IntValueProfile profile = IntValueProfile.create();

    public static void main(String[] args) {
        Churn churn = new Churn();
        long sum = 0;
        for (int i = 0; i < CALLS; i++) sum += churn.hot(3);
        System.out.println("\nphase: miss");
        sum += churn.changeEverything();
        System.out.println("\nphase: churn");
        for (int round = 0; round < 20; round++) sum += churn.changeEverything();
        System.out.println("\nsum " + sum);
    }

    private long changeEverything() {
        long sum = 0;
        for (int i = 1; i < CALLS; i++) {
            sum += hot(i % 5 + 1);
            if (i % 7 == 0) profile.reset();
            if (i % 11 == 0) profile.disable();
        }
        return sum;
    }

    private int hot(int divisor) {
        return 1000 / profile.profile(divisor);
    }
}
