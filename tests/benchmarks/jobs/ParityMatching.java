// Jars: job-parity
import com.paritytrading.parity.match.OrderBook;
import com.paritytrading.parity.match.OrderBookListener;
import com.paritytrading.parity.match.Side;
import java.util.Random;
import java.util.concurrent.Callable;

/** Replays 150,000 limit orders, and cancellations of earlier ones, through the matching engine of Parity. */
public final class ParityMatching {
    private record Order(Side side, long price, long size, long replaces) {}

    private static final class Tape implements OrderBookListener {
        private long checksum;

        @Override
        public void match(long resting, long incoming, Side side, long price, long executed, long remaining) {
            checksum = 31 * checksum + resting + price * executed;
        }

        @Override
        public void add(long order, Side side, long price, long size) {
            checksum += size;
        }

        @Override
        public void cancel(long order, long cancelled, long remaining) {
            checksum -= cancelled;
        }
    }

    static Callable<Long> prepare() {
        Random random = new Random(1);
        Order[] orders = new Order[150_000];
        double middle = 10_000;
        for (int i = 0; i < orders.length; i++) {
            middle += 0.1 * random.nextGaussian();
            Side side = random.nextBoolean() ? Side.BUY : Side.SELL;
            double away = 5 + 8 * random.nextGaussian();
            long price = Math.round(side == Side.BUY ? middle - away : middle + away);
            orders[i] = new Order(side, price, 100 * (1 + random.nextInt(10)), i - 1 - random.nextInt(500));
        }
        return () -> {
            Tape tape = new Tape();
            OrderBook book = new OrderBook(tape);
            for (int i = 0; i < orders.length; i++) {
                Order order = orders[i];
                if (order.replaces() >= 0) book.cancel(order.replaces(), 0);
                book.enter(i, order.side(), order.price(), order.size());
            }
            return tape.checksum;
        };
    }
}
