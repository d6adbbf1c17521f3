// Jars: job-models
import com.github.jelmerk.hnswlib.core.DistanceFunctions;
import com.github.jelmerk.hnswlib.core.Item;
import com.github.jelmerk.hnswlib.core.hnsw.HnswIndex;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;

/** Indexes 1,000 embeddings of 128 floats by their cosine distance, and searches them, with hnswlib. */
public final class HnswNeighbours {
    private record Embedding(Integer id, float[] vector, int dimensions) implements Item<Integer, float[]> {}

    static Callable<Integer> prepare() {
        Random random = new Random(1);
        List<Embedding> embeddings = new ArrayList<>();
        for (int id = 0; id < 1000; id++) {
            float[] vector = new float[128];
            for (int i = 0; i < vector.length; i++) vector[i] = random.nextFloat() - 0.5f;
            embeddings.add(new Embedding(id, vector, vector.length));
        }
        return () -> {
            HnswIndex<Integer, float[], Embedding, Float> index =
                    HnswIndex.newBuilder(128, DistanceFunctions.FLOAT_COSINE_DISTANCE, embeddings.size()).build();
            embeddings.forEach(index::add);
            return index.findNeighbors(0, 10).stream().map(found -> found.item().id()).toList().hashCode();
        };
    }
}
