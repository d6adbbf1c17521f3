/** One search, whose hit comes at once until the cue "long", at the far end until "short", and at once again. */
public final class Phases {
    public static void main(String[] args) {
        searchUntil(new Cue("long"), 3);
        searchUntil(new Cue("short"), 16_000);
        searchUntil(new Cue("stop"), 3);
    }

    private static void searchUntil(Cue cue, int hit) {
        byte[] data = new byte[16_384];
        data[hit] = 1;
        while (!cue.isGiven()) {
            if (PlainLoops.indexOf(data, (byte) 1) != hit) throw new AssertionError();
        }
    }
}
