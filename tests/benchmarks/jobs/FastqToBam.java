// Jars: job-htsjdk
import htsjdk.samtools.BAMRecordCodec;
import htsjdk.samtools.SAMFileHeader;
import htsjdk.samtools.SAMRecord;
import htsjdk.samtools.SAMUtils;
import htsjdk.samtools.fastq.FastqReader;
import htsjdk.samtools.fastq.FastqRecord;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.zip.CRC32;

/** Converts 30,000 FASTQ reads of 150 bases to uncompressed BAM records, reverse-complementing every second one. */
public final class FastqToBam {
    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        StringBuilder text = new StringBuilder();
        for (int read = 0; read < 30_000; read++) {
            text.append("@SIM:7:FLOWCELL:1:1101:").append(random.nextInt(30_000)).append(':').append(read).append('\n');
            for (int i = 0; i < 150; i++) text.append("ACGTN".charAt(random.nextInt(2001) / 500));
            text.append("\n+\n");
            for (int i = 0; i < 150; i++) text.append((char) ('I' - random.nextInt(3 + i / 8)));
            text.append('\n');
        }
        byte[] fastq = text.toString().getBytes(StandardCharsets.US_ASCII);
        return () -> convert(fastq);
    }

    private static long convert(byte[] fastq) {
        SAMFileHeader header = new SAMFileHeader();
        ByteArrayOutputStream bam = new ByteArrayOutputStream(fastq.length);
        BAMRecordCodec codec = new BAMRecordCodec(header);
        codec.setOutputStream(bam);
        var lines = new BufferedReader(new InputStreamReader(new ByteArrayInputStream(fastq), StandardCharsets.UTF_8));
        try (FastqReader reader = new FastqReader(lines)) {
            int count = 0;
            for (FastqRecord read : reader) {
                SAMRecord record = new SAMRecord(header);
                record.setReadName(read.getReadName());
                record.setReadUnmappedFlag(true);
                record.setReadBases(read.getReadBases());
                record.setBaseQualities(SAMUtils.fastqToPhred(read.getBaseQualityString()));
                if (count++ % 2 == 1) {
                    record.reverseComplement(true);
                    record.setReadNegativeStrandFlag(true);
                }
                codec.encode(record);
            }
        }
        CRC32 crc = new CRC32();
        crc.update(bam.toByteArray());
        return crc.getValue();
    }
}
