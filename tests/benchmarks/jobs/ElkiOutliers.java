// Jars: job-elki
import elki.data.NumberVector;
import elki.data.type.TypeUtil;
import elki.database.StaticArrayDatabase;
import elki.database.ids.DBIDIter;
import elki.database.relation.DoubleRelation;
import elki.database.relation.Relation;
import elki.datasource.ArrayAdapterDatabaseConnection;
import elki.distance.minkowski.EuclideanDistance;
import elki.outlier.lof.LOF;
import java.util.concurrent.Callable;

/** Scores 1,500 points in 12 dimensions by their local outlier factor among 20 neighbours, with ELKI. */
public final class ElkiOutliers {
    static Callable<Integer> prepare() {
        double[][] table = Matrices.random(1500, 12);
        return () -> {
            StaticArrayDatabase database = new StaticArrayDatabase(new ArrayAdapterDatabaseConnection(table, null, 0));
            database.initialize();
            Relation<NumberVector> points = database.getRelation(TypeUtil.NUMBER_VECTOR_FIELD);
            DoubleRelation scores = new LOF<>(20, EuclideanDistance.STATIC).run(points).getScores();
            int checksum = 0;
            for (DBIDIter id = points.iterDBIDs(); id.valid(); id.advance()) checksum = 31 * checksum + Double.hashCode(scores.doubleValue(id));
            return checksum;
        };
    }
}
