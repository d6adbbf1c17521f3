import hotstub.Hotstub;

/** Prints the report while it runs, between two searches. */
public final class LiveReport {
    public static void main(String[] args) {
        search(new byte[4000]);
        System.out.println(Hotstub.report().orElseThrow());
        search(new byte[4000]);
    }

    static int search(byte[] data) {
        int i = 0;
        while (i < data.length && data[i] == 0) i++;
        return i;
    }
}
