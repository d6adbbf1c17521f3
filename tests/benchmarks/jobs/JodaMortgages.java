// Jars: job-joda-money
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Random;
import java.util.concurrent.Callable;
import org.joda.money.CurrencyUnit;
import org.joda.money.Money;

/** Amortises 500 mortgages over 360 months, to the cent, and adds up their interest, with Joda-Money. */
public final class JodaMortgages {
    static Callable<Long> prepare() {
        return () -> {
            Random random = new Random(1);
            Money total = Money.zero(CurrencyUnit.USD);
            for (int loan = 0; loan < 500; loan++) {
                Money balance = Money.ofMajor(CurrencyUnit.USD, 100_000 + random.nextInt(500_000));
                BigDecimal rate = BigDecimal.valueOf(2000 + random.nextInt(4000), 6);
                double annuity = rate.doubleValue() / (1 - StrictMath.pow(1 + rate.doubleValue(), -360));
                Money payment = balance.multipliedBy(annuity, RoundingMode.UP);
                for (int month = 0; month < 360; month++) {
                    Money interest = balance.multipliedBy(rate, RoundingMode.HALF_EVEN);
                    balance = balance.plus(interest).minus(payment);
                    total = total.plus(interest);
                }
            }
            return total.getAmountMinorLong();
        };
    }
}
