package hotstub.spark;

import hotstub.Hotstub;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The latest report of each executor, in a private folder so that a large cluster does not fill the driver's heap. */
final class Reports {
    private final Map<String, Path> byExecutor = new HashMap<>();
    private Path folder;
    private boolean isClosed;

    void keep(String executor, String json) throws IOException {
        if (isClosed) return;
        if (folder == null) folder = Files.createTempDirectory("hotstub-reports-");
        Files.writeString(byExecutor.computeIfAbsent(executor, it -> folder.resolve(byExecutor.size() + ".json")), json);
    }

    /** If that fails, the reports stay where they are. */
    void mergeInto(Path file) {
        isClosed = true;
        if (folder == null) return;
        try {
            String error = mergeInAgent(file);
            if (error != null) throw new IOException(error);
            HotstubPlugin.say("the executors' report is in " + file);
            for (Path report : byExecutor.values()) Files.delete(report);
            Files.delete(folder);
        } catch (IOException | IllegalStateException error) {
            HotstubPlugin.say("cannot write " + file + ": " + error.getMessage() + "; the reports are in " + folder);
        }
    }

    private String mergeInAgent(Path file) {
        try {
            return merge(folder.toString(), file.toString());
        } catch (UnsatisfiedLinkError noAgent) {
            Hotstub.load("off");
            return merge(folder.toString(), file.toString());
        }
    }

    /** Returns the error, or null. */
    private static native String merge(String folder, String file);
}
