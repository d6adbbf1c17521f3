import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.util.Random;

/** The picture that jobs work on. */
final class Photo {
    private Photo() {}

    /** Smooth shapes, edges and sensor noise. */
    static BufferedImage of(int width, int height) {
        Random random = new Random(1);
        BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_3BYTE_BGR);
        byte[] bytes = ((DataBufferByte) image.getRaster().getDataBuffer()).getData();
        for (int i = 0; i < bytes.length; i++) {
            int band = i % 3, x = i / 3 % width, y = i / 3 / width;
            double wave = StrictMath.sin(x / (40.0 + 9 * band)) * StrictMath.cos(y / (55.0 - 7 * band));
            bytes[i] = (byte) (110 + 70 * wave + ((x / 97 + y / 61) % 2) * 30 + random.nextInt(5));
        }
        return image;
    }
}
