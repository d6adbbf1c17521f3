// Jars: job-lucene
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.store.ByteBuffersDirectory;

/** Finds the ten best of 50,000 documents for 240 term, conjunction, disjunction and phrase queries. */
public final class LuceneSearch {
    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        var directory = new ByteBuffersDirectory();
        var config = new IndexWriterConfig().setMergeScheduler(new SerialMergeScheduler()).setRAMBufferSizeMB(128);
        try (IndexWriter writer = new IndexWriter(directory, config)) {
            for (int d = 0; d < 50_000; d++) {
                StringBuilder body = new StringBuilder();
                for (int n = 20 + random.nextInt(100); n > 0; n--) body.append(word(random, 50_000)).append(' ');
                writer.addDocument(List.of(new TextField("body", body.toString(), Field.Store.NO)));
            }
        }
        List<Query> queries = new ArrayList<>();
        for (int q = 0; q < 60; q++) {
            queries.add(term(random));
            for (Occur occur : List.of(Occur.MUST, Occur.SHOULD)) {
                queries.add(new BooleanQuery.Builder().add(term(random), occur).add(term(random), occur).build());
            }
            queries.add(new PhraseQuery("body", word(random, 2000), word(random, 2000)));
        }
        IndexSearcher searcher = new IndexSearcher(DirectoryReader.open(directory));
        searcher.setQueryCache(null);
        return () -> {
            long checksum = 0;
            for (Query query : queries) {
                for (ScoreDoc hit : searcher.search(query, 10).scoreDocs) {
                    checksum = 31 * (31 * checksum + hit.doc) + Float.floatToIntBits(hit.score);
                }
            }
            return checksum;
        };
    }

    private static Query term(Random random) {
        return new TermQuery(new Term("body", word(random, 2000)));
    }

    /** One of the commonest words, drawn by Zipf's law. */
    private static String word(Random random, int commonest) {
        return "w" + Integer.toString((int) StrictMath.pow(commonest, random.nextDouble()), 36);
    }
}
