/** Checks the results of a search in another class, until the cue "stop". */
public final class Busy {
    public static void main(String[] args) {
        byte[] data = new byte[16_384];
        System.out.println("running");
        int hit = 0;
        for (Cue stop = new Cue("stop"); !stop.isGiven(); ) {
            data[hit] = 0;
            hit = 8000 + (hit + 1) % 8000;
            data[hit] = 1;
            if (PlainLoops.indexOf(data, (byte) 1) != hit) throw new AssertionError();
        }
    }
}
