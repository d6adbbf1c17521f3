/** A frame that lasts has a loop of its own, and calls a small method of its class whose loop would gain from a stub. */
public final class Stranded {
    public static void main(String[] args) {
        System.out.println(Driver.run(new Cue("stop"), new byte[16_384]) != 1);
    }

    static final class Driver {
        static long run(Cue stop, byte[] data) {
            long state = 2;
            while (!stop.isGiven()) {
                for (int i = 0; i < 2000; i++) state = state * state + i << 1;
                state += 2 * zeros(data);
            }
            return state;
        }

        static int zeros(byte[] data) {
            int count = 0;
            for (int i = 0; i < data.length; i++) if (data[i] == 0) count++;
            return count;
        }
    }
}
