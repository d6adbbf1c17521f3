import java.util.Arrays;
import java.util.Random;

/** Keeps the nearest rows in a heap, and walks them with a cursor that is an object. */
public final class Nearest {
    static final class Cursor {
        int position;
    }

    private final double[] heap = new double[8];

    private void replaceWorst(double distance) {
        int at = 0;
        while (2 * at + 2 < heap.length) {
            int child = heap[2 * at + 1] > heap[2 * at + 2] ? 2 * at + 1 : 2 * at + 2;
            if (heap[child] <= distance) break;
            heap[at] = heap[child];
            at = child;
        }
        heap[at] = distance;
    }

    double search(double[][] rows, double[] query, Cursor cursor) {
        double worst = Double.MAX_VALUE;
        Arrays.fill(heap, worst);
        for (; cursor.position < rows.length; cursor.position++) {
            double[] row = rows[cursor.position];
            double distance = 0;
            for (int j = 0; j < query.length; j++) distance += (row[j] - query[j]) * (row[j] - query[j]);
            if (distance < worst) {
                replaceWorst(distance);
                worst = heap[0];
            }
        }
        return worst;
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        double[][] rows = new double[3000][];
        Arrays.setAll(rows, row -> random.doubles(48).toArray());
        Nearest nearest = new Nearest();
        double total = 0;
        for (int query = 0; query < Integer.parseInt(args[0]); query++) {
            total += nearest.search(rows, rows[query % rows.length], new Cursor()) + nearest.heap[3];
        }
        System.out.println(total);
    }
}
