// Jars: job-jvector
import io.github.jbellis.jvector.graph.GraphIndex;
import io.github.jbellis.jvector.graph.GraphIndexBuilder;
import io.github.jbellis.jvector.graph.GraphSearcher;
import io.github.jbellis.jvector.graph.ListRandomAccessVectorValues;
import io.github.jbellis.jvector.graph.SearchResult;
import io.github.jbellis.jvector.util.Bits;
import io.github.jbellis.jvector.vector.VectorSimilarityFunction;
import io.github.jbellis.jvector.vector.VectorizationProvider;
import io.github.jbellis.jvector.vector.types.VectorFloat;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;

/** Finds the ten nearest of 2,000 indexed embeddings of 384 floats for each of 300 queries, with JVector. */
public final class JvectorSearch {
    private static final int DIMENSIONS = 384;
    private static final VectorSimilarityFunction SIMILARITY = VectorSimilarityFunction.COSINE;

    static Callable<Long> prepare() throws Exception {
        Random random = new Random(1);
        List<VectorFloat<?>> documents = embeddings(random, 2000), queries = embeddings(random, 300);
        ListRandomAccessVectorValues vectors = new ListRandomAccessVectorValues(documents, DIMENSIONS);
        GraphIndexBuilder builder = new GraphIndexBuilder(vectors, SIMILARITY, 16, 100, 1.2f, 1.2f);
        for (int i = 0; i < documents.size(); i++) builder.addGraphNode(i, documents.get(i));
        GraphIndex index = builder.getGraph();
        return () -> {
            long checksum = 0;
            for (VectorFloat<?> query : queries) {
                SearchResult result = GraphSearcher.search(query, 10, vectors, SIMILARITY, index, Bits.ALL);
                for (SearchResult.NodeScore hit : result.getNodes()) checksum = 31 * checksum + hit.node;
            }
            return checksum;
        };
    }

    private static List<VectorFloat<?>> embeddings(Random random, int count) {
        double[][] topics = Matrices.random(20, DIMENSIONS);
        List<VectorFloat<?>> embeddings = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            double[] topic = topics[random.nextInt(topics.length)];
            float[] values = new float[DIMENSIONS];
            for (int j = 0; j < DIMENSIONS; j++) values[j] = (float) (topic[j] + 0.7 * random.nextGaussian());
            embeddings.add(VectorizationProvider.getInstance().getVectorTypeSupport().createFloatVector(values));
        }
        return embeddings;
    }
}
