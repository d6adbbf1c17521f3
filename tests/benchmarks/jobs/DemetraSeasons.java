// Jars: job-jdemetra
import ec.satoolkit.algorithm.implementation.X13ProcessingFactory;
import ec.satoolkit.x13.X13Specification;
import ec.tstoolkit.timeseries.simplets.TsData;
import ec.tstoolkit.timeseries.simplets.TsFrequency;
import java.util.Random;
import java.util.concurrent.Callable;

/** Seasonally adjusts 20 years of monthly lending by two banks, by X-13 with automatic modelling, with JDemetra+. */
public final class DemetraSeasons {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        TsData[] banks = new TsData[2];
        for (int i = 0; i < banks.length; i++) {
            double[] lending = new double[240];
            double trend = 500;
            for (int month = 0; month < lending.length; month++) {
                trend *= 1.003 + 0.01 * random.nextGaussian();
                double season = 0.08 * StrictMath.sin(Math.PI * month / 6 + i) + (month % 12 == 11 ? 0.1 : 0);
                lending[month] = trend * (1 + season + 0.01 * random.nextGaussian());
            }
            banks[i] = new TsData(TsFrequency.Monthly, 2000, 0, lending, false);
        }
        return () -> {
            long checksum = 0;
            for (TsData bank : banks) {
                TsData adjusted = X13ProcessingFactory.process(bank, X13Specification.RSA5).getData("sa", TsData.class);
                for (double value : adjusted.internalStorage()) checksum = 31 * checksum + Math.round(100 * value);
            }
            return checksum;
        };
    }
}
