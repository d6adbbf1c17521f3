// Jars: job-poi
// Flags: -Dlog4j2.loggerContextFactory=org.apache.logging.log4j.simple.SimpleLoggerContextFactory
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.ss.usermodel.Row;
import org.apache.poi.ss.usermodel.Sheet;
import org.apache.poi.ss.usermodel.Workbook;

/** Recalculates a workbook with the schedule, present value and yield of 20 ten-year loans, with Apache POI. */
public final class PoiLoanBook {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        Workbook book = new HSSFWorkbook();
        for (int loan = 0; loan < 20; loan++) {
            Sheet sheet = book.createSheet();
            Row terms = sheet.createRow(0);
            terms.createCell(0).setCellValue(10_000 + random.nextInt(90_000));
            terms.createCell(1).setCellValue((0.03 + 0.05 * random.nextDouble()) / 12);
            terms.createCell(2).setCellFormula("NPV(0.003,D3:D122)");
            terms.createCell(3).setCellFormula("12*IRR(D2:D122,0.005)");
            fill(sheet.createRow(1), "A1", "0", "0", "-0.99*A1");
            for (int row = 3; row <= 122; row++) {
                String before = "A" + (row - 1), interest = "B" + row, payment = "D" + row;
                fill(sheet.createRow(row - 1), before + "-C" + row, "ROUND(" + before + "*$B$1,2)",
                        payment + "-" + interest, "ROUND(-PMT($B$1," + (123 - row) + "," + before + "),2)");
            }
        }
        return () -> {
            book.getCreationHelper().createFormulaEvaluator().evaluateAll();
            long checksum = 0;
            for (Sheet sheet : book) {
                double value = sheet.getRow(0).getCell(2).getNumericCellValue();
                double rate = sheet.getRow(0).getCell(3).getNumericCellValue();
                checksum = 31 * checksum + Math.round(100 * value) + Math.round(1e6 * rate);
            }
            return checksum;
        };
    }

    private static void fill(Row row, String... formulas) {
        for (int i = 0; i < formulas.length; i++) row.createCell(i).setCellFormula(formulas[i]);
    }
}
