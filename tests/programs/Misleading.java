/** Loops whose entries in the report are easily wrong. Each runs until the cue "stop", as chosen by the argument. */
public final class Misleading {
    private static volatile double sink;

    public static void main(String[] args) {
        double[] x = new double[512];
        double[] y = new double[512];
        double[][] a = new double[512][512];
        java.util.Arrays.setAll(x, i -> i + 0.5);
        System.out.println("running");
        for (Cue stop = new Cue("stop"); !stop.isGiven(); ) {
            if (args[0].equals("sines")) sines(x, y);
            else zeroThenSum(a, x, y);
            sink = y[1];
        }
    }

    static void sines(double[] x, double[] y) {
        for (int i = 0; i < x.length; i++) y[i] = Math.sin(x[i]) + Math.exp(-x[i]);
    }

    static void zeroThenSum(double[][] a, double[] x, double[] y) {
        for (int i = 0; i < y.length; i++) {
            y[i] = 0;
            for (int j = 0; j < x.length; j++) y[i] += a[i][j] * x[j];
        }
    }
}
