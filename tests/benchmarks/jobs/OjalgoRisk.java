// Jars: job-ojalgo
// Flags: -Dshut.up.ojAlgo=true
import java.util.Random;
import java.util.concurrent.Callable;
import org.ojalgo.OjAlgoUtils;
import org.ojalgo.matrix.decomposition.*;
import org.ojalgo.matrix.store.*;

/** Finds the covariance of 300 assets over 750 days, and its risk factors (eigenvectors), with ojAlgo. */
public final class OjalgoRisk {
    static Callable<Long> prepare() throws Exception {
        OjAlgoUtils.limitThreadsTo(1);
        Random random = new Random(1);
        R064Store returns = R064Store.FACTORY.make(750, 300);
        for (int day = 0; day < 750; day++) {
            double market = random.nextGaussian();
            for (int asset = 0; asset < 300; asset++) returns.set(day, asset, 0.01 * (market * (0.5 + asset / 300.0) + random.nextGaussian()));
        }
        return () -> {
            MatrixStore<Double> covariance = returns.transpose().multiply(returns);
            Eigenvalue<Double> factors = Eigenvalue.R064.make(covariance, true);
            factors.decompose(covariance);
            return Double.doubleToLongBits(factors.getD().doubleValue(3, 3)) * 31 + Double.doubleToLongBits(factors.getV().doubleValue(7, 2));
        };
    }
}
