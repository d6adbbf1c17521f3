// Jars: job-ta4j
import java.time.ZonedDateTime;
import java.util.Random;
import java.util.concurrent.Callable;
import org.ta4j.core.*;
import org.ta4j.core.backtest.BarSeriesManager;
import org.ta4j.core.criteria.pnl.ReturnCriterion;
import org.ta4j.core.indicators.RSIIndicator;
import org.ta4j.core.indicators.SMAIndicator;
import org.ta4j.core.indicators.helpers.ClosePriceIndicator;
import org.ta4j.core.rules.*;

/** Backtests a crossover of moving averages with an RSI filter and a stop loss on 2,500 daily bars, with ta4j. */
public final class Ta4jBacktest {
    static Callable<Double> prepare() {
        Random random = new Random(1);
        BarSeries series = new BaseBarSeriesBuilder().withName("prices").build();
        ZonedDateTime start = ZonedDateTime.parse("2015-01-01T00:00Z");
        double price = 100;
        for (int day = 0; day < 2500; day++) {
            double open = price;
            price = Math.round(100 * open * (1 + 0.01 * random.nextGaussian())) / 100.0;
            series.addBar(start.plusDays(day), open, Math.max(open, price) + 0.5, Math.min(open, price) - 0.5, price, 1000);
        }
        return () -> {
            ClosePriceIndicator close = new ClosePriceIndicator(series);
            SMAIndicator fast = new SMAIndicator(close, 10), slow = new SMAIndicator(close, 50);
            Rule entry = new CrossedUpIndicatorRule(fast, slow).and(new UnderIndicatorRule(new RSIIndicator(close, 14), 70));
            Rule exit = new CrossedDownIndicatorRule(fast, slow).or(new StopLossRule(close, 3));
            TradingRecord trades = new BarSeriesManager(series).run(new BaseStrategy(entry, exit));
            return new ReturnCriterion().calculate(series, trades).doubleValue();
        };
    }
}
