// Jars: job-zip4j
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import net.lingala.zip4j.io.inputstream.ZipInputStream;
import net.lingala.zip4j.io.outputstream.ZipOutputStream;
import net.lingala.zip4j.model.ZipParameters;
import net.lingala.zip4j.model.enums.CompressionMethod;
import net.lingala.zip4j.model.enums.EncryptionMethod;

/** Stores four incompressible scans of 300 KB in a ZIP encrypted by AES-256, and reads them back, with Zip4j. */
public final class Zip4jVault {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        byte[][] scans = new byte[4][300_000];
        for (byte[] scan : scans) random.nextBytes(scan);
        char[] password = "seven herons on a wet roof".toCharArray();
        return () -> {
            ByteArrayOutputStream archive = new ByteArrayOutputStream();
            try (ZipOutputStream zip = new ZipOutputStream(archive, password)) {
                for (int i = 0; i < scans.length; i++) {
                    ZipParameters entry = new ZipParameters();
                    entry.setFileNameInZip("scan" + i + ".jpg");
                    entry.setCompressionMethod(CompressionMethod.STORE);
                    entry.setEntrySize(scans[i].length);
                    entry.setEncryptFiles(true);
                    entry.setEncryptionMethod(EncryptionMethod.AES);
                    zip.putNextEntry(entry);
                    zip.write(scans[i].clone()); // Zip4j encrypts in place.
                    zip.closeEntry();
                }
            }
            // The salts are random, so the archive itself stays out of the checksum.
            long checksum = 0;
            try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(archive.toByteArray()), password)) {
                for (byte[] scan : scans) {
                    checksum = 31 * checksum + zip.getNextEntry().getUncompressedSize();
                    ByteArrayOutputStream restored = new ByteArrayOutputStream();
                    zip.transferTo(restored);
                    if (!Arrays.equals(restored.toByteArray(), scan)) throw new AssertionError("the scan changed");
                }
            }
            return checksum;
        };
    }
}
