import java.util.Random;

/** Seeded inputs for the numerical jobs, and a checksum of every bit of a result. */
final class Matrices {
    private Matrices() {}

    static double[][] random(int rows, int columns) {
        Random random = new Random(31L * rows + columns);
        double[][] matrix = new double[rows][];
        for (int i = 0; i < rows; i++) matrix[i] = random.doubles(columns, -1, 1).toArray();
        return matrix;
    }

    /** Symmetric, with a diagonal that outweighs the rest of its row. */
    static double[][] positiveDefinite(int size) {
        double[][] matrix = random(size, size);
        for (int i = 0; i < size; i++) {
            for (int j = 0; j < i; j++) matrix[j][i] = matrix[i][j];
            matrix[i][i] = size + i;
        }
        return matrix;
    }

    static long checksum(double[]... rows) {
        long checksum = 0;
        for (double[] row : rows) {
            for (double value : row) checksum = 31 * checksum + Double.doubleToRawLongBits(value);
        }
        return checksum;
    }
}
