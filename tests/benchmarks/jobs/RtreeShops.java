// Jars: job-rtree
import com.github.davidmoten.rtree.Entry;
import com.github.davidmoten.rtree.RTree;
import com.github.davidmoten.rtree.geometry.Geometries;
import com.github.davidmoten.rtree.geometry.Point;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;

/** Indexes 5,000 shops in an R*-tree, and finds the five nearest to each of 1,000 homes, with David Moten's rtree. */
public final class RtreeShops {
    static Callable<Long> prepare() {
        Random random = new Random(1);
        Point[] shops = new Point[5000], homes = new Point[1000];
        Arrays.setAll(shops, i -> Geometries.point(5000 * random.nextGaussian(), 5000 * random.nextGaussian()));
        Arrays.setAll(homes, i -> Geometries.point(5000 * random.nextGaussian(), 5000 * random.nextGaussian()));
        return () -> {
            RTree<Integer, Point> index = RTree.star().create();
            for (int i = 0; i < shops.length; i++) index = index.add(i, shops[i]);
            long checksum = 0;
            for (Point home : homes) {
                for (Entry<Integer, Point> shop : index.nearest(home, 500, 5).toList().toBlocking().single()) {
                    checksum = 31 * checksum + shop.value();
                }
            }
            return checksum;
        };
    }
}
