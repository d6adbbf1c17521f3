// Jars: job-pdfbox
// Flags: -Djava.awt.headless=true
import java.awt.image.BufferedImage;
import java.io.*;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.pdfbox.Loader;
import org.apache.pdfbox.pdmodel.*;
import org.apache.pdfbox.pdmodel.font.PDType0Font;
import org.apache.pdfbox.pdmodel.graphics.image.LosslessFactory;
import org.apache.pdfbox.rendering.PDFRenderer;

/** Renders a page with text, a chart and a photo at 150 dpi with PDFBox. */
public final class PdfRender {
    static Callable<Long> prepare() throws Exception {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Random random = new Random(2);
        try (PDDocument document = new PDDocument()) {
            PDPage page = new PDPage();
            document.addPage(page);
            PDType0Font font = PDType0Font.load(document, PDDocument.class.getResourceAsStream("/org/apache/pdfbox/resources/ttf/LiberationSans-Regular.ttf"));
            try (PDPageContentStream content = new PDPageContentStream(document, page)) {
                content.drawImage(LosslessFactory.createFromImage(document, Photo.of(800, 600)), 40, 560, 260, 195);
                content.moveTo(320, 650);
                for (int x = 0; x < 250; x++) content.lineTo(320 + x, 600 + random.nextInt(100));
                content.stroke();
                content.beginText();
                content.setFont(font, 9);
                content.setLeading(11);
                content.newLineAtOffset(40, 540);
                for (int line = 0; line < 45; line++) {
                    StringBuilder text = new StringBuilder();
                    for (int i = 0; i < 115; i++) text.append(random.nextInt(6) == 0 ? ' ' : (char) ('a' + random.nextInt(26)));
                    content.showText(text.toString());
                    content.newLine();
                }
                content.endText();
            }
            document.save(out);
        }
        byte[] pdf = out.toByteArray();
        return () -> {
            try (PDDocument document = Loader.loadPDF(pdf)) {
                BufferedImage image = new PDFRenderer(document).renderImageWithDPI(0, 150);
                long checksum = 0;
                for (int i = 0; i < 8000; i++) checksum = 31 * checksum + image.getRGB(i * 37 % image.getWidth(), i % image.getHeight());
                return checksum;
            }
        };
    }
}
