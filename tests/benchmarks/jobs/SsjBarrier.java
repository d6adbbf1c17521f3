// Jars: job-ssj
import java.util.concurrent.Callable;
import umontreal.ssj.rng.MRG32k3a;
import umontreal.ssj.stat.Tally;
import umontreal.ssj.stochprocess.GeometricVarianceGammaProcess;

/** Prices a down-and-out call on 1,000 variance-gamma paths of 12 monthly steps, with SSJ. */
public final class SsjBarrier {
    static Callable<Long> prepare() {
        MRG32k3a stream = new MRG32k3a();
        return () -> {
            stream.resetStartStream();
            GeometricVarianceGammaProcess stock = new GeometricVarianceGammaProcess(100, -0.14, 0.2, 0.17, 0.03, stream);
            stock.setObservationTimes(1.0 / 12, 12);
            Tally payoffs = new Tally();
            for (int i = 0; i < 1000; i++) {
                double[] path = stock.generatePath();
                boolean alive = true;
                for (double price : path) alive &= price > 85;
                payoffs.add(alive ? Math.max(path[12] - 100, 0) : 0);
            }
            return Math.round(1e8 * Math.exp(-0.03) * payoffs.average());
        };
    }
}
