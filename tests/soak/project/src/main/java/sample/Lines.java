package sample;

public final class Lines {
    private Lines() {}

    public static void main(String[] args) {
        System.out.println(countForAWhile());
    }

    static int countForAWhile() {
        byte[] text = "a line\n".repeat(2000).getBytes();
        int lines = 0;
        for (long end = System.nanoTime() + 3_000_000_000L; System.nanoTime() < end; ) lines = count(text);
        return lines;
    }

    private static int count(byte[] text) {
        int lines = 0;
        for (byte b : text) if (b == '\n') lines++;
        return lines;
    }
}
