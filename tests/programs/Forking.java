import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Has no loop worth a stub, and starts two JVMs that do: one with its own flags, as JMH does, and one without. */
public final class Forking {
    public static void main(String[] args) throws Exception {
        fork(ManagementFactory.getRuntimeMXBean().getInputArguments());
        fork(List.of());
    }

    private static void fork(List<String> flags) throws Exception {
        List<String> command = new ArrayList<>(flags);
        command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "PlainLoops"));
        if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) throw new AssertionError(command);
    }
}
