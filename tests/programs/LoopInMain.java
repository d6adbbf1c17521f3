/** Its only hot loop is in a frame that is already running when the stub arrives. */
public final class LoopInMain {
    public static void main(String[] args) {
        byte[] text = new byte[16_384];
        text[77] = text[9000] = '\n';
        Cue stop = new Cue("stop");
        for (int roundsLeft = 300_000; roundsLeft > 0; roundsLeft -= stop.isGiven() ? 1 : 0) {
            int lines = 0;
            for (byte b : text) {
                if (b == '\n') lines++;
            }
            if (lines != 2) throw new AssertionError(lines);
        }
    }
}
