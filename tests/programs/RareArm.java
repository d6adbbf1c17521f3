/** A costly arm that few elements take, and one that many do. */
public final class RareArm {
    public static void main(String[] args) {
        double[] values = new java.util.Random(1).doubles(16_384).toArray();
        double[] out = new double[values.length];
        rare(values, out);
        usual(values, out);
        System.out.println(java.util.Arrays.hashCode(out));
    }

    static void rare(double[] v, double[] out) {
        for (int i = 0; i < v.length; i++) {
            if (v[i] > 0.9999) out[i] = Math.sqrt(v[i] / 3) / (v[i] + 5);
        }
    }

    static void usual(double[] v, double[] out) {
        for (int i = 0; i < v.length; i++) {
            if (v[i] < 0.5) out[i] = Math.sqrt(v[i] / 3) / (v[i] + 5);
        }
    }
}
