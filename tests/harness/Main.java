package harness;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/**
 * Runs generated loops: {@code TRIALS DETAILED_TRIAL CLASS...}. Each trial prints one line, which two runs must agree
 * on. The detailed trial (-1 for none) prints the arrays' elements in place of their digests.
 */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws ReflectiveOperationException {
        int trials = Integer.parseInt(args[0]), detailed = Integer.parseInt(args[1]);
        for (int arg = 2; arg < args.length; arg++) {
            Class<?> loop = Class.forName(args[arg]);
            long seed = loop.getField("SEED").getLong(null);
            Method run = loop.getMethod("run", Trial.class);
            for (int number = 0; number < trials; number++) {
                Trial trial = new Trial(seed, number, trials);
                try {
                    run.invoke(null, trial);
                } catch (InvocationTargetException e) {
                    trial.threw(e.getCause());
                }
                trial.afterwards.forEach(Runnable::run);
                System.out.println(args[arg] + "\t" + number + "\t" + trial.outcome(number == detailed));
            }
        }
    }
}
