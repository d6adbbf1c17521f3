// Jars: job-zxing
// Flags: -Djava.awt.headless=true
import com.google.zxing.*;
import com.google.zxing.client.j2se.BufferedImageLuminanceSource;
import com.google.zxing.common.*;
import com.google.zxing.qrcode.*;
import java.awt.image.BufferedImage;
import java.io.*;
import java.util.Random;
import java.util.concurrent.Callable;

/** Finds and reads a QR code in each of four 1600x1200 camera frames with ZXing. */
public final class QrScan {
    static Callable<Long> prepare() throws Exception {
        BufferedImage[] frames = new BufferedImage[4];
        Random random = new Random(3);
        for (int f = 0; f < frames.length; f++) {
            frames[f] = Photo.of(1600, 1200);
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
}
