// Jars: job-ranklib
import ciir.umass.edu.learning.DataPoint;
import ciir.umass.edu.learning.DenseDataPoint;
import ciir.umass.edu.learning.RankList;
import ciir.umass.edu.learning.Ranker;
import ciir.umass.edu.learning.tree.LambdaMART;
import ciir.umass.edu.metric.NDCGScorer;
import ciir.umass.edu.utilities.MyThreadPool;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** Trains 10 LambdaMART trees to rank the 30 results of 80 queries by 25 features, with RankLib. */
public final class RankLibBoost {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        int[] features = IntStream.rangeClosed(1, 25).toArray();
        List<RankList> queries = new ArrayList<>();
        for (int query = 0; query < 80; query++) {
            List<DataPoint> results = new ArrayList<>();
            for (int i = 0; i < 30; i++) {
                int grade = random.nextInt(1 + random.nextInt(5));
                StringBuilder line = new StringBuilder(grade + " qid:" + query);
                for (int feature : features) line.append(" " + feature + ":" + (float) (0.5 * grade / feature + random.nextGaussian()));
                results.add(new DenseDataPoint(line.toString()));
            }
            queries.add(new RankList(results));
        }
        MyThreadPool.init(1);
        Ranker.verbose = false;
        LambdaMART.nTrees = 10;
        return () -> {
            LambdaMART ranker = new LambdaMART(queries, features, new NDCGScorer(10));
            ranker.init();
            ranker.learn();
            long checksum = 0;
            for (RankList query : queries) checksum = 31 * checksum + Double.doubleToRawLongBits(ranker.eval(query.get(0)));
            return checksum;
        };
    }
}
