package dev.granary.e2e.mining;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Doubles;
import de.bwaldvogel.liblinear.Parameter;
import dev.granary.client.GranaryClient;
import dev.granary.e2e.SharedServers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.distribution.MultivariateNormalDistribution;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.RealVector;
import org.apache.commons.math3.linear.SingularValueDecomposition;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.stat.correlation.Covariance;
import org.apache.commons.math3.stat.regression.OLSMultipleLinearRegression;
import org.apache.commons.math3.util.MathArrays;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tribuo.Example;
import org.tribuo.ImmutableOutputInfo;
import org.tribuo.Model;
import org.tribuo.MutableDataset;
import org.tribuo.Output;
import org.tribuo.OutputFactory;
import org.tribuo.Prediction;
import org.tribuo.Trainer;
import org.tribuo.classification.Label;
import org.tribuo.classification.LabelFactory;
import org.tribuo.classification.dtree.CARTClassificationTrainer;
import org.tribuo.classification.dtree.impurity.GiniIndex;
import org.tribuo.classification.liblinear.LibLinearClassificationTrainer;
import org.tribuo.classification.liblinear.LinearClassificationType;
import org.tribuo.classification.liblinear.LinearClassificationType.LinearType;
import org.tribuo.classification.mnb.MultinomialNaiveBayesTrainer;
import org.tribuo.clustering.ClusterID;
import org.tribuo.clustering.ClusteringFactory;
import org.tribuo.clustering.kmeans.KMeansTrainer;
import org.tribuo.impl.ArrayExample;
import org.tribuo.math.distance.L2Distance;
import org.tribuo.provenance.SimpleDataSourceProvenance;
import org.tribuo.util.infotheory.InformationTheory;

/** SQL scores rows that no model saw as the libraries do, when those are trained here without any of Granary's code. */
@ExtendWith(SharedServers.Resolver.class)
class LibraryAgreementTest {
    private static final int TRAINED = 600;
    private static final List<String> COLOURS = List.of("blue", "green", "red");

    /** X is NaN where it is missing, and so is a colour null. */
    private record Row(int id, double x, int y, String colour, int blob, int label, double amount) {}

    private static final List<Row> ROWS = rows();
    private static final List<Row> TRAINING = ROWS.subList(0, TRAINED);
    private static final List<Row> HELD_OUT = ROWS.subList(TRAINED, ROWS.size());
    private static final double[] X =
            TRAINING.stream().mapToDouble(Row::x).filter(Double::isFinite).toArray();
    private static final double[] Y = TRAINING.stream().mapToDouble(Row::y).toArray();

    private static GranaryClient client;

    @BeforeAll
    static void load(SharedServers servers) {
        client = servers.withCells(3).client();
        client.execute("""
                CREATE TABLE agreement (id NUMBER, x BINARY_DOUBLE, y NUMBER, colour VARCHAR2(9), blob NUMBER, label NUMBER, amount BINARY_DOUBLE)
                PARTITION BY HASH (id) PARTITIONS 3; INSERT INTO agreement VALUES\s"""
                + ROWS.stream()
                        .map(row -> "(%s, %s, %s, '%s', %s, %s, %sD)"
                                .formatted(
                                        row.id,
                                        Double.isFinite(row.x)
                                                ? row.x + "D"
                                                : row.id % 2 == 0 ? "NULL" : "BINARY_DOUBLE_NAN",
                                        row.y,
                                        Objects.toString(row.colour, ""),
                                        row.blob,
                                        row.label,
                                        row.amount))
                        .collect(Collectors.joining(", ")));
    }

    @AfterAll
    static void drop() {
        client.execute("DROP TABLE agreement; DROP MINING MODEL agreeing");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void logisticRegression(int classes) {
        Model<Label> library = classifier(libLinear(LinearType.L2R_LR), classes, LibraryAgreementTest::scaled);
        assertClassifies("logistic_regression", "x, y, colour", classes, row -> chances(library, scaled(row)), 1e-4);
    }

    /** The library has margins only. Granary's log-odds are a multiple of those. */
    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void supportVectorMachine(int classes) {
        Model<Label> library = classifier(libLinear(LinearType.L2R_L2LOSS_SVC), classes, LibraryAgreementTest::scaled);
        train("svm", "target = label,", "x, y, colour, LEAST(label, %d) label".formatted(classes - 1));
        assertScores("PREDICTION(agreeing USING *)", row -> highest(chances(library, scaled(row))), 0);
        if (classes == 2) {
            String logOdds =
                    "LN(PREDICTION_PROBABILITY(agreeing, 1 USING *) / PREDICTION_PROBABILITY(agreeing, 0 USING *))";
            double factor = scores(logOdds)[0] / chances(library, scaled(HELD_OUT.get(0)))[1];
            assertThat(factor).isPositive();
            assertScores(logOdds, row -> factor * chances(library, scaled(row))[1], 1e-2);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void decisionTree(int classes) {
        Model<Label> library = classifier(
                new CARTClassificationTrainer(7, 20, 0.0005f, 1, new GiniIndex(), 0),
                classes,
                LibraryAgreementTest::plain);
        assertClassifies("decision_tree", "x, y, colour", classes, row -> chances(library, plain(row)), 1e-6);
    }

    /** The library takes all classes to be equally common, so its chances are weighted by how common they are. */
    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void naiveBayes(int classes) {
        Function<Row, double[]> counts = row -> Doubles.concat(
                IntStream.range(0, 6).mapToDouble(y -> y == row.y ? 1 : 0).toArray(), colourOf(row));
        Model<Label> library = classifier(new MultinomialNaiveBayesTrainer(), classes, counts);
        Function<Row, double[]> weighted = row -> {
            double[] chances = chances(library, counts.apply(row));
            Arrays.setAll(
                    chances,
                    label -> chances[label]
                            * TRAINING.stream()
                                    .filter(other -> Math.min(other.label, classes - 1) == label)
                                    .count());
            return MathArrays.normalizeArray(chances, 1);
        };
        assertClassifies("naive_bayes", "y, colour", classes, weighted, 1e-9);
    }

    /** Plain least squares has no answer for an unseen colour, and needs one of the others left out. */
    @Test
    void linearRegression() {
        OLSMultipleLinearRegression library = new OLSMultipleLinearRegression();
        library.newSampleData(
                TRAINING.stream().mapToDouble(Row::amount).toArray(),
                TRAINING.stream().map(row -> Arrays.copyOf(plain(row), 5)).toArray(double[][]::new));
        train("linear_regression", "target = amount,", "x, y, colour, amount");
        assertScores(
                "PREDICTION(agreeing USING *, NULLIF(colour, 'unseen') AS colour)",
                row -> MathArrays.linearCombination(
                        library.estimateRegressionParameters(),
                        Doubles.concat(new double[] {1}, Arrays.copyOf(plain(row), 5))),
                1e-6);
    }

    @Test
    void kMeans() {
        double[] blobs = TRAINING.stream().mapToDouble(Row::blob).toArray();
        Function<Row, double[]> point = row -> new double[] {scale(row.blob, blobs), scale(row.blob + row.y, sums())};
        Model<ClusterID> library = new KMeansTrainer(
                        3, 50, new L2Distance(), KMeansTrainer.Initialisation.PLUSPLUS, 1, 1)
                .train(dataset(new ClusteringFactory(), row -> ClusteringFactory.UNASSIGNED_CLUSTER_ID, point));
        train("kmeans", "clusters = 3,", "blob, blob + y total");
        double[] ours = scores("CLUSTER_ID(agreeing USING blob, blob + y total)");
        Set<List<Integer>> pairs = IntStream.range(0, ours.length)
                .mapToObj(i -> List.of(
                        (int) ours[i],
                        library.predict(example(ClusteringFactory.UNASSIGNED_CLUSTER_ID, point.apply(HELD_OUT.get(i))))
                                .getOutput()
                                .getID()))
                .collect(Collectors.toSet());
        assertThat(pairs).extracting(pair -> pair.get(0)).containsExactlyInAnyOrder(1, 2, 3);
        assertThat(pairs).extracting(pair -> pair.get(1)).containsExactlyInAnyOrder(0, 1, 2);
    }

    @Test
    void anomalyDetection() {
        Function<Row, double[]> point = row -> new double[] {plain(row)[0], row.y, row.amount};
        RealMatrix data =
                MatrixUtils.createRealMatrix(TRAINING.stream().map(point).toArray(double[][]::new));
        double[] means = meansOf(data);
        MultivariateNormalDistribution library = new MultivariateNormalDistribution(
                means, new Covariance(data, false).getCovarianceMatrix().getData());
        ToDoubleFunction<Row> distance =
                row -> -2 * Math.log(library.density(point.apply(row)) / library.density(means));
        double threshold = TRAINING.stream().mapToDouble(distance).sorted().toArray()[TRAINED * 9 / 10 - 1];
        train("mahalanobis", "outlier_rate = 0.1,", "x, y, amount");
        assertScores("PREDICTION(agreeing USING *)", row -> distance.applyAsDouble(row) > threshold ? 0 : 1, 0);
        assertScores(
                "PREDICTION_PROBABILITY(agreeing, 0 USING *)",
                row -> 1 / (1 + threshold / distance.applyAsDouble(row)),
                1e-4);
    }

    /** An axis may point either way. */
    @Test
    void featureExtraction() {
        RealMatrix data = MatrixUtils.createRealMatrix(
                TRAINING.stream().map(LibraryAgreementTest::scaled).toArray(double[][]::new));
        RealMatrix axes = new SingularValueDecomposition(new Covariance(data).getCovarianceMatrix()).getV();
        train("pca", "features = 3,", "x, y, colour");
        for (int i = 0; i < 3; i++) {
            RealVector axis = axes.getColumnVector(i);
            double[] means = meansOf(data);
            assertScores(
                    "ABS(FEATURE_VALUE(agreeing, %d USING *))".formatted(i + 1),
                    row -> Math.abs(
                            MathArrays.linearCombination(axis.toArray(), MathArrays.ebeSubtract(scaled(row), means))),
                    1e-9);
        }
    }

    @Test
    void attributeImportance() {
        client.execute(
                "CREATE OR REPLACE MINING MODEL agreeing USING attribute_importance (target = label) AS SELECT y, label FROM agreement");
        double byChance = (6 - 1) * (3 - 1) / (2 * ROWS.size() * Math.log(2));
        assertThat((Double) client.query(
                                "SELECT MAX(importance) FROM user_mining_model_attributes WHERE model_name = 'AGREEING'")
                        .value())
                .isCloseTo(
                        InformationTheory.mi(
                                        ROWS.stream().map(Row::y).toList(),
                                        ROWS.stream().map(Row::label).toList())
                                - byChance,
                        within(1e-9));
    }

    private static List<Row> rows() {
        Random random = new Random(12);
        List<Row> rows = new ArrayList<>();
        for (int id = 1; id <= TRAINED + 200; id++) {
            double x = 50 + 10 * random.nextGaussian();
            int y = random.nextInt(6);
            int colour = random.nextInt(4);
            double amount = x / 10 + y / 2.0 + colour + 2 * random.nextGaussian();
            rows.add(new Row(
                    id,
                    random.nextInt(15) == 0 ? Double.NaN : x,
                    y,
                    id > TRAINED && id % 10 == 0 ? "unseen" : Iterables.get(COLOURS, colour, null),
                    100 * random.nextInt(3) + random.nextInt(20),
                    amount < 7 ? 0 : amount < 9 ? 1 : 2,
                    amount));
        }
        return rows;
    }

    private static double[] sums() {
        return TRAINING.stream().mapToDouble(row -> row.blob + row.y).toArray();
    }

    private static double[] meansOf(RealMatrix data) {
        return IntStream.range(0, data.getColumnDimension())
                .mapToDouble(i -> StatUtils.mean(data.getColumn(i)))
                .toArray();
    }

    private static double[] colourOf(Row row) {
        return Stream.concat(COLOURS.stream(), Stream.of((String) null))
                .mapToDouble(colour -> Objects.equals(colour, row.colour) ? 1 : 0)
                .toArray();
    }

    private static double[] plain(Row row) {
        return Doubles.concat(new double[] {Double.isFinite(row.x) ? row.x : StatUtils.mean(X), row.y}, colourOf(row));
    }

    private static double[] scaled(Row row) {
        return Doubles.concat(new double[] {scale(plain(row)[0], X), scale(row.y, Y)}, colourOf(row));
    }

    private static double scale(double value, double[] among) {
        return (value - StatUtils.mean(among)) / Math.sqrt(StatUtils.variance(among));
    }

    private static Trainer<Label> libLinear(LinearType solver) {
        return new LibLinearClassificationTrainer(new LinearClassificationType(solver), 1, 1000, 1e-8) {
            @Override
            protected Parameter setupParameters(ImmutableOutputInfo<Label> labels) {
                Parameter parameters = super.setupParameters(labels);
                parameters.setRegularizeBias(false);
                return parameters;
            }
        };
    }

    private static Model<Label> classifier(Trainer<Label> trainer, int classes, Function<Row, double[]> features) {
        return trainer.train(dataset(
                new LabelFactory(), row -> new Label(Integer.toString(Math.min(row.label, classes - 1))), features));
    }

    private static <T extends Output<T>> MutableDataset<T> dataset(
            OutputFactory<T> outputs, Function<Row, T> output, Function<Row, double[]> features) {
        MutableDataset<T> dataset = new MutableDataset<>(new SimpleDataSourceProvenance("test", outputs), outputs);
        TRAINING.forEach(row -> dataset.add(example(output.apply(row), features.apply(row))));
        return dataset;
    }

    private static <T extends Output<T>> Example<T> example(T output, double[] features) {
        return new ArrayExample<>(
                output,
                IntStream.range(0, features.length).mapToObj(i -> "f" + i).toArray(String[]::new),
                features);
    }

    private static double[] chances(Model<Label> library, double[] features) {
        Prediction<Label> prediction = library.predict(example(LabelFactory.UNKNOWN_LABEL, features));
        return new TreeMap<>(prediction.getOutputScores())
                .values().stream().mapToDouble(Label::getScore).toArray();
    }

    private static int highest(double[] chances) {
        return Doubles.indexOf(chances, Doubles.max(chances));
    }

    private static void assertClassifies(
            String algorithm, String columns, int classes, Function<Row, double[]> chances, double tolerance) {
        train(algorithm, "target = label,", columns + ", LEAST(label, %d) label".formatted(classes - 1));
        assertScores("PREDICTION(agreeing USING *)", row -> highest(chances.apply(row)), 0);
        assertScores("PREDICTION_PROBABILITY(agreeing USING *)", row -> Doubles.max(chances.apply(row)), tolerance);
        assertScores(
                "PREDICTION_PROBABILITY(agreeing, MOD(id, %d) USING *)".formatted(classes),
                row -> chances.apply(row)[row.id % classes],
                tolerance);
    }

    private static void train(String algorithm, String settings, String columns) {
        client.execute(
                "CREATE OR REPLACE MINING MODEL agreeing USING %s (%s holdout = 0) AS SELECT %s FROM agreement WHERE id <= %d"
                        .formatted(algorithm, settings, columns, TRAINED));
    }

    private static void assertScores(String expression, ToDoubleFunction<Row> expected, double tolerance) {
        assertThat(scores(expression))
                .as(expression)
                .containsExactly(HELD_OUT.stream().mapToDouble(expected).toArray(), within(tolerance));
    }

    private static double[] scores(String expression) {
        return client
                .query("SELECT %s FROM agreement WHERE id > %d ORDER BY id".formatted(expression, TRAINED))
                .rows()
                .stream()
                .mapToDouble(row -> ((Number) row.get(0)).doubleValue())
                .toArray();
    }
}
