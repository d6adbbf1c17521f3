/** A hot loop that is, now and then, inside itself. */
public final class Recursing {
    static int count(byte[] data, int depth) {
        int count = 0;
        for (int i = 0; i < data.length; i++) {
            if (data[i] == 1 && depth > 0) count += count(data, depth - 1);
            if (data[i] == 2) count++;
        }
        return count;
    }

    public static void main(String[] arguments) {
        byte[] data = new byte[50_000];
        data[100] = data[30_000] = 1;
        data[7] = 2;
        long total = 0;
        for (Cue stop = new Cue("stop"); !stop.isGiven(); ) total += count(data, 2);
        System.out.println(total > 0);
    }
}
