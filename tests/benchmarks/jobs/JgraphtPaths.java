// Jars: job-numerics
import java.util.Random;
import java.util.concurrent.Callable;
import org.jgrapht.Graph;
import org.jgrapht.alg.shortestpath.FloydWarshallShortestPaths;
import org.jgrapht.graph.DefaultWeightedEdge;
import org.jgrapht.graph.DirectedWeightedPseudograph;

/** Finds all shortest paths among 300 vertices with JGraphT's Floyd-Warshall. */
public final class JgraphtPaths {
    static Callable<Long> prepare() {
        int size = 300;
        Random random = new Random(1);
        Graph<Integer, DefaultWeightedEdge> graph = new DirectedWeightedPseudograph<>(DefaultWeightedEdge.class);
        for (int vertex = 0; vertex < size; vertex++) graph.addVertex(vertex);
        for (int edge = 0; edge < 8 * size; edge++) {
            graph.setEdgeWeight(graph.addEdge(edge % size, random.nextInt(size)), random.nextDouble());
        }
        return () -> {
            var paths = new FloydWarshallShortestPaths<>(graph);
            double[] distances = new double[size];
            for (int vertex = 0; vertex < size; vertex++) distances[vertex] = paths.getPathWeight(0, vertex);
            return Matrices.checksum(distances);
        };
    }
}
