import kotlin.collections.ArraysKt;
import kotlin.text.StringsKt;
import scala.collection.StringOps;

/** Loops that the Kotlin and Scala compilers made, in their standard libraries. */
public final class OtherLanguages {
    public static void main(String[] args) {
        int[] values = java.util.stream.IntStream.range(0, 3000).map(i -> i * 7919 % 3001).toArray();
        String text = " ".repeat(2000) + "x";
        System.out.println(ArraysKt.indexOf(values, 77) + " " + ArraysKt.sum(values) + " " + StringsKt.isBlank(text));
        System.out.println(StringOps.count$extension(text, c -> (Character) c == ' '));
        long[] words = new long[3000];
        words[2500] = 0xff;
        scala.collection.mutable.BitSet bits = scala.collection.mutable.BitSet.fromBitMask(words);
        System.out.println(bits.size() + " " + bits.isEmpty() + " " + bits.$amp$eq(bits.clone()).size());
    }
}
