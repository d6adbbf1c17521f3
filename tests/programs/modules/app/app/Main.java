package app;

import java.util.stream.IntStream;
import store.Tape;

public final class Main {
    private Main() {}

    public static void main(String[] args) {
        Tape tape = new Tape(IntStream.range(0, 5000).toArray());
        System.out.println(countAbove(tape, 999) + " " + tape.head());
        System.out.println(Tape.class.getModule().isOpen("store", Main.class.getModule()));
    }

    static int countAbove(Tape tape, int limit) {
        int count = 0;
        while (tape.hasMore()) {
            if (tape.read() > limit) count++;
        }
        return count;
    }
}
