// Jars: job-marvin
// Flags: -Djava.awt.headless=true
import java.util.Arrays;
import java.util.concurrent.Callable;
import marvin.image.MarvinImage;
import marvinplugins.MarvinPluginCollection;

/** Turns an 800x600 photo grey, and finds its edges by Sobel's operator, with Marvin. */
public final class MarvinEdges {
    private static final int WIDTH = 800, HEIGHT = 600;

    static Callable<Long> prepare() {
        MarvinImage photo = new MarvinImage(Photo.of(WIDTH, HEIGHT));
        return () -> {
            MarvinImage grey = new MarvinImage(WIDTH, HEIGHT), edges = new MarvinImage(WIDTH, HEIGHT);
            MarvinPluginCollection.grayScale(photo, grey);
            MarvinPluginCollection.sobel(grey, edges);
            return (long) Arrays.hashCode(edges.getIntColorArray());
        };
    }
}
