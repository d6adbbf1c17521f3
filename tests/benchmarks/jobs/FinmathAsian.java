// Jars: job-finmath
// Flags: -Djava.util.concurrent.ForkJoinPool.common.parallelism=0
import java.util.concurrent.Callable;
import net.finmath.montecarlo.BrownianMotionFromMersenneRandomNumbers;
import net.finmath.montecarlo.assetderivativevaluation.MonteCarloAssetModel;
import net.finmath.montecarlo.assetderivativevaluation.models.BlackScholesModel;
import net.finmath.montecarlo.assetderivativevaluation.products.AsianOption;
import net.finmath.time.TimeDiscretizationFromArray;

/** Prices an Asian option on 10,000 Monte Carlo paths of 50 steps, with finmath. */
public final class FinmathAsian {
    static Callable<Double> prepare() {
        TimeDiscretizationFromArray times = new TimeDiscretizationFromArray(0.0, 50, 0.02);
        AsianOption option = new AsianOption(1.0, 100.0, new TimeDiscretizationFromArray(0.1, 9, 0.1));
        return () -> option.getValue(new MonteCarloAssetModel(
                new BlackScholesModel(100, 0.03, 0.25), new BrownianMotionFromMersenneRandomNumbers(times, 1, 10_000, 1)));
    }
}
