// Jars: job-signaflo
import com.github.signaflo.timeseries.TimeSeries;
import com.github.signaflo.timeseries.model.arima.Arima;
import com.github.signaflo.timeseries.model.arima.ArimaOrder;
import java.util.Random;
import java.util.concurrent.Callable;

/** Fits ARIMA(2,1,1) models to 1,000 days of two exchange rates, and forecasts 20 days, with java-timeseries. */
public final class ArimaForecast {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        TimeSeries[] rates = new TimeSeries[2];
        for (int i = 0; i < rates.length; i++) {
            double[] levels = new double[1000];
            double level = 110, change = 0, earlier = 0, shock = 0;
            for (int day = 0; day < levels.length; day++) {
                double news = 0.4 * random.nextGaussian(), next = 0.4 * change - 0.2 * earlier + news + 0.3 * shock;
                earlier = change;
                change = next;
                shock = news;
                levels[day] = level += change;
            }
            rates[i] = TimeSeries.from(levels);
        }
        return () -> {
            long checksum = 0;
            for (TimeSeries rate : rates) {
                double[] forecast = Arima.model(rate, ArimaOrder.order(2, 1, 1)).forecast(20).pointEstimates().asArray();
                checksum = 31 * checksum + Matrices.checksum(forecast);
            }
            return checksum;
        };
    }
}
