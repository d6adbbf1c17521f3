// Jars: job-batik
// Flags: -Djava.awt.headless=true
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferInt;
import java.io.StringReader;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.batik.transcoder.TranscoderInput;
import org.apache.batik.transcoder.TranscoderOutput;
import org.apache.batik.transcoder.image.ImageTranscoder;

/** Rasterises an 800x600 SVG chart with a gradient, 200 bubbles and a line with a shadow, with Batik. */
public final class BatikChart {
    private static final class Rasteriser extends ImageTranscoder {
        private int checksum;

        @Override
        public BufferedImage createImage(int width, int height) {
            return new BufferedImage(width, height, BufferedImage.TYPE_INT_ARGB);
        }

        @Override
        public void writeImage(BufferedImage image, TranscoderOutput output) {
            checksum = Arrays.hashCode(((DataBufferInt) image.getRaster().getDataBuffer()).getData());
        }
    }

    static Callable<Integer> prepare() {
        Random random = new Random(1);
        StringBuilder chart = new StringBuilder("""
                <svg xmlns='http://www.w3.org/2000/svg' width='800' height='600'>
                <linearGradient id='sky'><stop stop-color='white'/><stop offset='1' stop-color='skyblue'/></linearGradient>
                <filter id='shadow'><feGaussianBlur in='SourceAlpha' stdDeviation='3'/><feOffset dx='3' dy='3'/>
                <feMerge><feMergeNode/><feMergeNode in='SourceGraphic'/></feMerge></filter>
                <rect width='800' height='600' fill='url(#sky)'/>
                """);
        for (int i = 0; i < 200; i++) {
            chart.append("<circle fill='teal' fill-opacity='0.4' cx='%s' cy='%s' r='%s'/>"
                    .formatted(random.nextInt(800), random.nextInt(600), 4 + random.nextInt(20)));
        }
        chart.append("<polyline fill='none' stroke='red' stroke-width='3' filter='url(#shadow)' points='");
        for (int x = 20; x < 780; x += 10) chart.append(' ').append(x).append(',').append(400 - x / 4 + random.nextInt(50));
        String svg = chart.append("'/></svg>").toString();
        return () -> {
            Rasteriser rasteriser = new Rasteriser();
            rasteriser.transcode(new TranscoderInput(new StringReader(svg)), new TranscoderOutput());
            return rasteriser.checksum;
        };
    }
}
