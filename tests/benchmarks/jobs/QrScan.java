// Jars: job-zxing
// Flags: -Djava.awt.headless=true
import com.google.zxing.*;
import com.google.zxing.client.j2se.BufferedImageLuminanceSource;
import com.google.zxing.common.*;
import com.google.zxing.qrcode.*;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.*;
import java.util.Random;
import java.util.concurrent.Callable;

/** Finds and reads a QR code in each of four 1600x1200 camera frames with ZXing. */
public final class QrScan {
    static Callable<Long> prepare() throws Exception {
        BufferedImage[] frames = new BufferedImage[4];
        Random random = new Random(3);
        for (int f = 0; f < frames.length; f++) {
            frames[f] = photo(1600, 1200);
            BitMatrix code = new QRCodeWriter().encode("parcel 00340434" + f + " for depot 17, shelf 12, handle with care", BarcodeFormat.QR_CODE, 500, 500);
            for (int y = 0; y < 500; y++) {
                for (int x = 0; x < 500; x++) frames[f].setRGB(300 + 100 * f + x, 400 + y, 0x010101 * ((code.get(x, y) ? 30 : 210) + random.nextInt(12)));
            }
        }
        return () -> {
            long checksum = 0;
            for (BufferedImage frame : frames) {
                BinaryBitmap bitmap = new BinaryBitmap(new HybridBinarizer(new BufferedImageLuminanceSource(frame)));
                checksum = 31 * checksum + new QRCodeReader().decode(bitmap).getText().hashCode();
            }
            return checksum;
        };
    }

    /** Smooth shapes, edges and sensor noise. */
    private static BufferedImage photo(int width, int height) {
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
