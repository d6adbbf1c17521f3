// Jars: job-moa
import com.yahoo.labs.samoa.instances.Instance;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import moa.classifiers.trees.HoeffdingTree;
import moa.streams.generators.RandomRBFGenerator;

/** Tests and then trains a Hoeffding tree on each of 20,000 points of a stream, with MOA. */
public final class MoaHoeffding {
    static Callable<Integer> prepare() {
        RandomRBFGenerator stream = new RandomRBFGenerator();
        stream.prepareForUse();
        List<Instance> points = Stream.generate(() -> stream.nextInstance().getData()).limit(20_000).toList();
        return () -> {
            HoeffdingTree tree = new HoeffdingTree();
            tree.prepareForUse();
            tree.setModelContext(stream.getHeader());
            int checksum = 0;
            for (Instance point : points) {
                checksum = 31 * checksum + Boolean.hashCode(tree.correctlyClassifies(point));
                tree.trainOnInstance(point);
            }
            return checksum;
        };
    }
}
