// Jars: job-xirr
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import org.decampo.xirr.Transaction;
import org.decampo.xirr.Xirr;

/** Finds the money-weighted returns of 2,000 savings plans with ten years of monthly deposits, with java-xirr. */
public final class XirrReturns {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        LocalDate start = LocalDate.of(2014, 1, 1);
        List<List<Transaction>> plans = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            List<Transaction> plan = new ArrayList<>();
            double value = 0;
            for (int month = 0; month < 120; month++) {
                double deposit = 100 + random.nextInt(400);
                plan.add(new Transaction(-deposit, start.plusMonths(month).plusDays(random.nextInt(28))));
                value = (value + deposit) * (1.005 + 0.02 * random.nextGaussian());
            }
            plan.add(new Transaction(value, start.plusYears(10)));
            plans.add(plan);
        }
        return () -> {
            long checksum = 0;
            for (List<Transaction> plan : plans) checksum = 31 * checksum + Math.round(1e8 * new Xirr(plan).xirr());
            return checksum;
        };
    }
}
