import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.util.BitSet;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Spends its time in the JDK's own loops, and prints what they give. */
public final class JdkLoops {
    public static void main(String[] arguments) throws IOException {
        Random random = new Random(1);
        Pattern[] patterns = {Pattern.compile("[0-9]+"), Pattern.compile("\\d{1,3}\\.\\d"), Pattern.compile("z.*7")};
        for (int round = 0; round < 200; round++) {
            StringBuilder text = new StringBuilder();
            for (int i = random.nextInt(20_000); i > 0; i--) {
                text.append(random.nextInt(90) > 0 ? (char) ('a' + random.nextInt(26)) : "\n\r7.1\u00e9".charAt(random.nextInt(6)));
            }
            long hash = 0;
            BufferedReader reader = new BufferedReader(new StringReader(text.toString()));
            for (String line; (line = reader.readLine()) != null; ) {
                hash = 31 * hash + line.hashCode();
                for (Pattern pattern : patterns) {
                    Matcher matcher = pattern.matcher(line);
                    hash = 31 * hash + (matcher.find() ? matcher.start() * 1000 + matcher.end() : matcher.hitEnd() ? 1 : 0);
                }
            }
            Charset charset = Charset.forName(round % 2 == 0 ? "windows-1252" : "UTF-16LE");
            hash += charset.decode(charset.encode(text.toString())).toString().hashCode();
            BitSet some = new BitSet(), others = new BitSet();
            for (int i = 0; i < 20; i++) (i % 2 == 0 ? some : others).set(random.nextInt(100_000));
            System.out.println(hash + " " + some.intersects(others) + " " + some.cardinality() + " " + some.hashCode());
        }
    }
}
