// Jars: job-zstd
import io.airlift.compress.zstd.ZstdCompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;

/** Compresses 2 MB of text with aircompressor's Zstandard, and decompresses it. */
public final class ZstdText {
    static Callable<Long> prepare() {
        byte[] text = Prose.of(new Random(1), 400_000).getBytes(StandardCharsets.UTF_8);
        ZstdCompressor compressor = new ZstdCompressor();
        byte[] packed = new byte[compressor.maxCompressedLength(text.length)], unpacked = new byte[text.length];
        return () -> {
            int length = compressor.compress(text, 0, text.length, packed, 0, packed.length);
            new ZstdDecompressor().decompress(packed, 0, length, unpacked, 0, unpacked.length);
            return Arrays.equals(text, unpacked) ? length : -1L;
        };
    }
}
