// Jars: job-moneta
import java.math.BigDecimal;
import java.util.Random;
import java.util.concurrent.Callable;
import javax.money.CurrencyUnit;
import javax.money.Monetary;
import javax.money.MonetaryRounding;
import org.javamoney.moneta.Money;

/** Totals 2,000 invoices of ten lines, with discounts and tax rounded to the cent, with Moneta. */
public final class MonetaInvoices {
    private record Line(Money price, long quantity, BigDecimal discount, BigDecimal tax) {}

    static Callable<Long> prepare() {
        Random random = new Random(1);
        CurrencyUnit euro = Monetary.getCurrency("EUR");
        MonetaryRounding cents = Monetary.getRounding(euro);
        Line[][] invoices = new Line[2000][10];
        for (Line[] invoice : invoices) {
            for (int i = 0; i < invoice.length; i++) {
                BigDecimal tax = BigDecimal.valueOf(random.nextBoolean() ? 19 : 7, 2);
                invoice[i] = new Line(Money.ofMinor(euro, 50 + random.nextInt(50_000)), 1 + random.nextInt(20),
                        BigDecimal.valueOf(random.nextInt(25), 2), tax);
            }
        }
        return () -> {
            long checksum = 0;
            for (Line[] invoice : invoices) {
                Money total = Money.zero(euro);
                for (Line line : invoice) {
                    Money listed = line.price().multiply(line.quantity());
                    Money net = listed.subtract(listed.multiply(line.discount()).with(cents));
                    total = total.add(net).add(net.multiply(line.tax()).with(cents));
                }
                checksum = 31 * checksum + total.multiply(100).getNumber().longValueExact();
            }
            return checksum;
        };
    }
}
