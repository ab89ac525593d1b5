package dev.granary.coordinator.mining;

import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import com.oracle.labs.mlrg.olcut.provenance.ConfiguredObjectProvenance;
import dev.granary.model.error.Cancellation;
import dev.granary.model.mining.Knowledge;
import dev.granary.model.mining.Knowledge.Score;
import dev.granary.sql.mining.Setting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;
import org.tribuo.Feature;
import org.tribuo.MutableDataset;
import org.tribuo.clustering.ClusterID;
import org.tribuo.clustering.ClusteringFactory;
import org.tribuo.clustering.kmeans.KMeansModel;
import org.tribuo.clustering.kmeans.KMeansTrainer;
import org.tribuo.math.distance.Distance;
import org.tribuo.math.distance.L2Distance;
import org.tribuo.math.la.SGDVector;
import org.tribuo.math.protos.DistanceProto;

/** K-means++ by Tribuo. The nearest centre c has the highest c·x - c·c / 2, so each is kept as a score. */
final class KMeans {
    private static final int MAX_ITERATIONS = 50;
    private static final int STARTS = 3;

    private KMeans() {}

    static Knowledge learn(Lesson lesson) {
        int clusters = lesson.recipe().count(Setting.CLUSTERS);
        long different = lesson.cases().stream()
                .map(each -> List.of(Ints.asList(each.features()), Doubles.asList(each.values())))
                .distinct()
                .limit(clusters)
                .count();
        if (different < clusters) {
            throw Training.cannot("There are only %d different rows to train on, too few for CLUSTERS = %d"
                    .formatted(different, clusters));
        }
        MutableDataset<ClusterID> dataset =
                lesson.dataset(new ClusteringFactory(), each -> ClusteringFactory.UNASSIGNED_CLUSTER_ID);
        KMeansTrainer trainer = new KMeansTrainer(
                clusters,
                MAX_ITERATIONS,
                new WatchedDistance(lesson.cancellation()),
                KMeansTrainer.Initialisation.PLUSPLUS,
                1,
                lesson.recipe().seed());
        List<Score> best = Stream.generate(() -> scoresOf(trainer.train(dataset), lesson.width()))
                .limit(STARTS)
                .max(Comparator.comparingDouble(scores -> lesson.cases().stream()
                        .mapToDouble(each -> Doubles.max(each.scores(scores)))
                        .sum()))
                .orElseThrow();
        int[] sizes = new int[clusters];
        lesson.cases().forEach(each -> sizes[Quality.highest(each.scores(best))]++);
        return Knowledge.ofScores(IntStream.range(0, clusters)
                .boxed()
                .sorted(Comparator.comparingInt(cluster -> -sizes[cluster]))
                .map(best::get)
                .toList());
    }

    private static List<Score> scoresOf(KMeansModel model, int width) {
        List<Score> scores = new ArrayList<>();
        for (List<Feature> centroid : model.getCentroids()) {
            double[] centre = new double[width];
            centroid.forEach(feature -> centre[Lesson.positionOf(feature.getName())] = feature.getValue());
            scores.add(new Score(-StatUtils.sumSq(centre) / 2, Doubles.asList(centre)));
        }
        return scores;
    }

    /** The trainer's only way to notice a cancellation. */
    private record WatchedDistance(Cancellation cancellation) implements Distance {
        private static final L2Distance EUCLIDEAN = new L2Distance();

        @Override
        public double computeDistance(SGDVector first, SGDVector second) {
            cancellation.throwIfCancelled();
            return EUCLIDEAN.computeDistance(first, second);
        }

        @Override
        public DistanceProto serialize() {
            return EUCLIDEAN.serialize();
        }

        @Override
        public ConfiguredObjectProvenance getProvenance() {
            return EUCLIDEAN.getProvenance();
        }
    }
}
