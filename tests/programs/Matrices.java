import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Nests over flat arrays, rows and lists, while the heap is collected, and then with rows that make them throw. */
public final class Matrices {
    private static final int SIZE = 60;

    private static volatile byte[] garbage;

    record Point(double[] coordinates) {}

    public static void main(String[] args) {
        Random random = new Random(1);
        double[] flat = random.doubles(SIZE * SIZE).toArray(), x = random.doubles(SIZE).toArray(), out = new double[SIZE];
        double[][] a = new double[SIZE][], c = new double[SIZE][SIZE];
        List<Point> points = new ArrayList<>();
        if (args[0].equals("until-cue")) {
            Arrays.setAll(a, row -> random.doubles(SIZE).toArray());
            for (Cue stop = new Cue("stop"); !stop.isGiven(); ) multiply(a, a, c);
            return;
        }
        long checksum = 0;
        for (int round = Integer.parseInt(args[0]); round > 0; round--) {
            Arrays.setAll(a, row -> random.doubles(SIZE).toArray());
            points.clear();
            Arrays.stream(a).map(Point::new).forEach(points::add);
            garbage = new byte[200_000];
            operate(flat, x, out);
            multiply(a, a, c);
            checksum = 31 * checksum + Arrays.hashCode(out) + Arrays.deepHashCode(c) + nearest(points, x);
        }
        System.out.println(checksum);

        for (double[] row : new double[][] {null, new double[SIZE - 1], c[3], out}) {
            double[][] flawed = a.clone();
            flawed[37] = row;
            attempt(() -> multiply(flawed, a, c), c);
            attempt(() -> multiply(a, flawed, c), c);
            attempt(() -> multiply(a, c, flawed), a);
            points.set(37, new Point(row));
            attempt(() -> System.out.println(nearest(points, x)), a);
        }
        attempt(() -> operate(Arrays.copyOf(flat, 37 * SIZE + 5), a[0], out), out);
        attempt(() -> operate(flat, x, x), x);
    }

    private static void attempt(Runnable nest, Object output) {
        try {
            nest.run();
        } catch (RuntimeException thrown) {
            System.out.println(thrown + " at " + thrown.getStackTrace()[0]);
        }
        System.out.println(Arrays.deepHashCode(new Object[] {output}));
    }

    static void operate(double[] matrix, double[] x, double[] out) {
        for (int row = 0; row < out.length; row++) {
            double sum = 0;
            for (int column = 0; column < x.length; column++) sum += matrix[row * x.length + column] * x[column];
            out[row] = sum;
        }
    }

    static void multiply(double[][] a, double[][] b, double[][] c) {
        for (int i = 0; i < a.length; i++) {
            for (int j = 0; j < SIZE; j++) {
                double sum = 0;
                for (int k = 0; k < b.length; k++) sum += a[i][k] * b[k][j];
                c[i][j] = sum / SIZE;
            }
        }
    }

    static double distance(double[] x, double[] y) {
        double sum = 0;
        for (int i = 0; i < y.length; i++) sum += (x[i] - y[i]) * (x[i] - y[i]);
        return Math.sqrt(sum);
    }

    static int nearest(List<Point> points, double[] x) {
        int nearest = -1, number = 0;
        double least = Double.MAX_VALUE;
        for (Point point : points) {
            double distance = distance(point.coordinates(), x);
            if (distance < least) {
                least = distance;
                nearest = number;
            }
            number++;
        }
        return nearest;
    }
}
