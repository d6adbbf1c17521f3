/** Runs some loops, and ends in the way that its argument names. */
public final class Ending {
    public static void main(String[] args) throws Exception {
        new PlainLoops().run();
        switch (args[0]) {
            case "exit" -> System.exit(7);
            case "throw" -> throw new IllegalStateException("uncaught");
            case "echo" -> {
                System.in.transferTo(System.out);
                System.err.println("to stderr");
            }
            default -> {
                System.out.println("waiting");
                Thread.sleep(Long.MAX_VALUE);
            }
        }
    }
}
