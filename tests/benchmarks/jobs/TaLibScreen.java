// Jars: job-talib
import com.tictactec.ta.lib.Core;
import com.tictactec.ta.lib.MAType;
import com.tictactec.ta.lib.MInteger;
import java.util.Random;
import java.util.concurrent.Callable;

/** Screens 200 stocks by six technical indicators over 2,500 daily bars, with TA-Lib. */
public final class TaLibScreen {
    private static final int STOCKS = 200, DAYS = 2500;

    static Callable<Long> prepare() {
        Random random = new Random(1);
        double[][] highs = new double[STOCKS][DAYS], lows = new double[STOCKS][DAYS], closes = new double[STOCKS][DAYS];
        for (int stock = 0; stock < STOCKS; stock++) {
            double price = 100;
            for (int day = 0; day < DAYS; day++) {
                closes[stock][day] = price *= 1 + 0.015 * random.nextGaussian();
                highs[stock][day] = price * (1 + 0.01 * random.nextDouble());
                lows[stock][day] = price * (1 - 0.01 * random.nextDouble());
            }
        }
        return () -> {
            Core core = new Core();
            MInteger first = new MInteger(), count = new MInteger();
            double[][] out = new double[11][DAYS];
            long checksum = 0;
            for (int stock = 0; stock < STOCKS; stock++) {
                double[] high = highs[stock], low = lows[stock], close = closes[stock];
                core.macd(0, DAYS - 1, close, 12, 26, 9, first, count, out[0], out[1], out[2]);
                core.bbands(0, DAYS - 1, close, 20, 2, 2, MAType.Sma, first, count, out[3], out[4], out[5]);
                core.rsi(0, DAYS - 1, close, 14, first, count, out[6]);
                core.adx(0, DAYS - 1, high, low, close, 14, first, count, out[7]);
                core.cci(0, DAYS - 1, high, low, close, 20, first, count, out[8]);
                core.stoch(0, DAYS - 1, high, low, close, 14, 3, MAType.Sma, 3, MAType.Sma, first, count, out[9], out[10]);
                checksum = 31 * checksum + Matrices.checksum(out);
            }
            return checksum;
        };
    }
}
