package hotstub;

import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.ObjectName;

/** The agent inside this jar. */
final class CarriedAgent {
    private static final String LIBRARY = "libhotstub.so";

    private CarriedAgent() {}

    /** Leaves it off, and no file behind. */
    static void load() {
        String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
        try (InputStream carried = CarriedAgent.class.getResourceAsStream("/META-INF/native/" + platform + "/" + LIBRARY)) {
            if (carried == null) throw failure("this jar has none for " + platform, null);
            if (ModuleLayer.boot().findModule("jdk.management").isEmpty()) {
                throw failure("this JVM lacks the module jdk.management", null);
            }
            var ownerOnly = PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));
            // `hotstub off` names the library by its real path, under which it must have been loaded.
            Path folder = Files.createTempDirectory("hotstub-", ownerOnly).toRealPath();
            Path library = folder.resolve(LIBRARY);
            try {
                Files.copy(carried, library);
                Command.loadAgent(library);
            } finally {
                Files.deleteIfExists(library);
                Files.delete(folder);
            }
        } catch (IOException error) {
            throw failure("it cannot be unpacked in java.io.tmpdir: " + error, error);
        }
    }

    private static IllegalStateException failure(String why, Throwable cause) {
        return new IllegalStateException("hotstub's agent was not loaded, because " + why, cause);
    }

    /** What {@code jcmd JVMTI.agent_load} does. It is a class of its own, which needs {@code java.management}. */
    private static final class Command {
        static void loadAgent(Path library) {
            String quote = library.toString().contains("\"") ? "'" : "\"";
            Object[] arguments = {new String[] {quote + library + quote, "off"}};
            try {
                ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
                Object answer = ManagementFactory.getPlatformMBeanServer()
                        .invoke(commands, "jvmtiAgentLoad", arguments, new String[] {String[].class.getName()});
                String text = String.valueOf(answer).strip();
                if (!text.endsWith("return code: 0")) throw failure("the JVM said: " + text.replace('\n', ' '), null);
            } catch (JMException | JMRuntimeException error) {
                throw failure("the JVM refused: " + error, error);
            }
        }
    }
}
