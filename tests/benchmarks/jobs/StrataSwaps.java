// Jars: job-strata
import com.opengamma.strata.basics.ReferenceData;
import com.opengamma.strata.basics.currency.Currency;
import com.opengamma.strata.basics.date.DayCounts;
import com.opengamma.strata.basics.date.Tenor;
import com.opengamma.strata.basics.index.IborIndices;
import com.opengamma.strata.collect.array.DoubleArray;
import com.opengamma.strata.market.curve.*;
import com.opengamma.strata.market.curve.interpolator.CurveInterpolators;
import com.opengamma.strata.pricer.rate.ImmutableRatesProvider;
import com.opengamma.strata.pricer.swap.DiscountingSwapProductPricer;
import com.opengamma.strata.product.common.BuySell;
import com.opengamma.strata.product.swap.ResolvedSwap;
import com.opengamma.strata.product.swap.type.FixedIborSwapConventions;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** Finds the present value of 200 interest rate swaps, and its sensitivity to each node of two curves, with Strata. */
public final class StrataSwaps {
    static Callable<Long> prepare() {
        LocalDate today = LocalDate.of(2024, 1, 15);
        ReferenceData calendars = ReferenceData.standard();
        ImmutableRatesProvider rates = ImmutableRatesProvider.builder(today).discountCurve(Currency.EUR, curve("discount", 0.02))
                .iborIndexCurve(IborIndices.EUR_EURIBOR_6M, curve("forward", 0.023)).build();
        List<ResolvedSwap> swaps = IntStream.range(0, 200).mapToObj(i -> FixedIborSwapConventions.EUR_FIXED_1Y_EURIBOR_6M
                .createTrade(today, Tenor.ofYears(1 + i % 30), BuySell.ofBuy(i % 3 > 0), 1e6, 0.02 + i * 5e-5, calendars)
                .getProduct().resolve(calendars)).toList();
        DiscountingSwapProductPricer pricer = DiscountingSwapProductPricer.DEFAULT;
        return () -> Matrices.checksum(swaps.stream().map(swap -> new double[] {
            pricer.presentValue(swap, Currency.EUR, rates).getAmount(),
            rates.parameterSensitivity(pricer.presentValueSensitivity(swap, rates).build()).total().getAmount(Currency.EUR).getAmount()
        }).toArray(double[][]::new));
    }

    private static Curve curve(String name, double shortRate) {
        DoubleArray years = DoubleArray.of(20, i -> 0.25 + 0.09 * i * i);
        return InterpolatedNodalCurve.of(Curves.zeroRates(name, DayCounts.ACT_365F), years,
                years.map(time -> shortRate + 0.002 * Math.sqrt(time)), CurveInterpolators.LINEAR);
    }
}
