package dev.granary.coordinator.mining;

import dev.granary.coordinator.mining.RowSample.Row;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.mining.Algorithm;
import dev.granary.model.mining.Algorithm.Purpose;
import dev.granary.model.mining.Knowledge;
import dev.granary.model.mining.Learned;
import dev.granary.model.mining.Predictor;
import dev.granary.model.type.Datum;
import dev.granary.sql.mining.Recipe;
import dev.granary.sql.mining.Setting;
import dev.granary.sql.mining.TrainModel;
import dev.granary.sql.mining.TrainingQuery;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One training: holds rows out of the sample, prepares the rest, and gives them to the algorithm. */
final class Training {
    static final int MAX_FEATURES = 1000;

    /** For the algorithms whose work, or whose model, grows faster with the features. */
    private static final int MAX_DENSE_FEATURES = 200;

    /** Keeps sums of squares finite. */
    private static final double MAX_MAGNITUDE = 1e100;

    private static final int MAX_CLASSES = 100;
    private static final int MAX_WEIGHTS = 50_000;

    private final Recipe recipe;
    private final Algorithm algorithm;
    private final TrainingQuery query;
    private final int targetAt;
    private final long budgetBytes;
    private final Cancellation cancellation;
    private final List<String> notes = new ArrayList<>();

    Training(TrainModel statement, long budgetBytes, Cancellation cancellation) {
        this.recipe = statement.recipe();
        this.algorithm = recipe.algorithm();
        this.query = statement.query();
        this.targetAt = query.inputs().size();
        this.budgetBytes = budgetBytes;
        this.cancellation = cancellation;
    }

    static GranaryException cannot(String reason) {
        return new GranaryException(ErrorCode.CANNOT_TRAIN, reason);
    }

    /** What the user should know of what was left out. */
    List<String> notes() {
        return notes;
    }

    Learned learn(RowSample sample) {
        List<Row> rows = sample.rows();
        String needed = algorithm == Algorithm.ASSOCIATION_RULES ? "case or item" : "target";
        if (sample.usable() == 0) {
            throw cannot(
                    sample.unusable() == 0
                            ? "The query gives no rows to train on"
                            : "Every row's " + needed + " is NULL");
        } else if (rows.isEmpty()) {
            throw cannot("A single case is too large for the memory budget or MAX_ROWS");
        } else if (sample.unusable() > 0) {
            notes.add("Rows left out because their %s is NULL: %d".formatted(needed, sample.unusable()));
        }
        requireModerate(rows);
        Learned learned = algorithm == Algorithm.ASSOCIATION_RULES
                ? associate(rows, sample.usable())
                : fit(rows, sample.usable());
        if (learned.rows().isSample()) {
            long used = learned.rows().trained() + learned.rows().heldOut();
            notes.add("Used a random sample of %d of the %d rows, to stay within %sthe memory budget of %d MiB"
                    .formatted(
                            used,
                            sample.usable(),
                            recipe.find(Setting.MAX_ROWS).isPresent() ? "MAX_ROWS and " : "",
                            budgetBytes >> 20));
        }
        return learned;
    }

    private Learned associate(List<Row> rows, long usable) {
        Baskets baskets = new Baskets(recipe, rows, cancellation);
        List<Knowledge.Association> rules = baskets.rules();
        if (rules.isEmpty()) {
            notes.add("No rule reaches MIN_SUPPORT and MIN_CONFIDENCE");
        } else if (rules.size() < baskets.ruleCount()) {
            notes.add("Kept the %d most confident of %d rules, as MAX_RULES says"
                    .formatted(rules.size(), baskets.ruleCount()));
        }
        return new Learned(
                new Learned.RowCounts(usable, rows.size(), 0),
                List.of(),
                null,
                Knowledge.ofAssociations(rules),
                Map.of());
    }

    private Learned fit(List<Row> rows, long usable) {
        int heldOut = (int) (rows.size()
                * recipe.find(Setting.HOLDOUT).map(Double::parseDouble).orElse(0.0)
                / 100);
        List<Row> trained = rows.subList(heldOut, rows.size());
        List<Predictor> predictors = IntStream.range(0, targetAt)
                .mapToObj(i -> prepare(query.inputs().get(i), trained, i))
                .toList();
        List<Datum> classes = algorithm.purpose() == Purpose.CLASSIFICATION ? classesOf(trained) : List.of();
        Encoder encoder = new Encoder(predictors, algorithm != Algorithm.DECISION_TREE);
        requireSize(encoder.width(), classes.size());
        if (algorithm == Algorithm.DECISION_TREE) {
            long most = budgetBytes / DecisionTree.bytesPerRow(predictors, classes.size());
            if (rows.size() > most) {
                return fit(rows.subList(0, (int) most), usable);
            }
        }
        predictors.stream()
                .filter(predictor -> !predictor.isUsed())
                .forEach(predictor -> notes.add(reasonToLeaveOut(predictor)));

        ToDoubleFunction<Datum[]> target = targetOf(trained, classes);
        List<Case> cases = rows.stream()
                .map(row -> encoder.encode(row.values(), target.applyAsDouble(row.values())))
                .toList();
        Lesson lesson =
                new Lesson(recipe, cases.subList(heldOut, cases.size()), encoder.width(), classes.size(), cancellation);
        Knowledge knowledge = teach(lesson);
        TrainingQuery.Input column = query.target();
        return new Learned(
                new Learned.RowCounts(usable, trained.size(), heldOut),
                predictors,
                column == null ? null : new Learned.Target(column.name(), column.type(), classes),
                knowledge,
                new Quality(lesson, knowledge, cases.subList(0, heldOut)).measures());
    }

    private Knowledge teach(Lesson lesson) {
        return switch (algorithm) {
            case LOGISTIC_REGRESSION, SVM -> LinearClassifier.learn(lesson);
            case DECISION_TREE -> DecisionTree.learn(lesson);
            case NAIVE_BAYES -> NaiveBayes.learn(lesson);
            case LINEAR_REGRESSION -> new Covariance(lesson).regression();
            case KMEANS -> KMeans.learn(lesson);
            case MAHALANOBIS -> new Covariance(lesson).anomalies();
            case PCA -> new Covariance(lesson).components();
            case ATTRIBUTE_IMPORTANCE -> Importance.learn(lesson);
            case ASSOCIATION_RULES -> throw new IllegalStateException("Baskets have no features");
        };
    }

    private Predictor prepare(TrainingQuery.Input input, List<Row> rows, int column) {
        cancellation.throwIfCancelled();
        return Preparation.of(
                input,
                rows.stream().map(row -> row.values()[column]).toList(),
                algorithm == Algorithm.NAIVE_BAYES || algorithm == Algorithm.ATTRIBUTE_IMPORTANCE,
                recipe.count(Setting.MAX_CATEGORIES));
    }

    private List<Datum> classesOf(List<Row> rows) {
        List<Datum> classes = rows.stream()
                .map(row -> row.values()[targetAt])
                .distinct()
                .limit(MAX_CLASSES + 1)
                .sorted(Datum::compare)
                .toList();
        if (classes.size() > MAX_CLASSES) {
            throw new GranaryException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A target may have at most " + MAX_CLASSES
                            + " classes; to predict an amount, use LINEAR_REGRESSION");
        } else if (classes.size() < 2) {
            throw cannot("The target has only one value in the rows to train on, so there is nothing to tell apart");
        }
        return classes;
    }

    private ToDoubleFunction<Datum[]> targetOf(List<Row> trained, List<Datum> classes) {
        TrainingQuery.Input column = query.target();
        if (column == null) {
            return row -> 0;
        } else if (algorithm.purpose() == Purpose.CLASSIFICATION) {
            return row -> classes.indexOf(row[targetAt]);
        } else if (algorithm.purpose() == Purpose.REGRESSION) {
            return row -> ((Datum.Real) row[targetAt]).value();
        }
        Predictor target = prepare(column, trained, targetAt);
        if (!target.isUsed()) {
            throw cannot("The target " + flawOf(target));
        }
        Encoder encoder = new Encoder(List.of(target), false);
        return row -> encoder.encode(new Datum[] {row[targetAt]}, 0).features()[0];
    }

    private void requireModerate(List<Row> rows) {
        List<TrainingQuery.Input> columns = Stream.concat(query.inputs().stream(), Stream.ofNullable(query.target()))
                .toList();
        for (Row row : rows) {
            for (int i = 0; i < columns.size(); i++) {
                if (row.values()[i] instanceof Datum.Real real && Math.abs(real.value()) > MAX_MAGNITUDE) {
                    throw cannot("Column " + columns.get(i).name() + " has a number beyond 1e100; scale it down");
                }
            }
        }
    }

    private void requireSize(int features, int classes) {
        int outputs = algorithm == Algorithm.KMEANS ? recipe.count(Setting.CLUSTERS) : Math.max(classes, 1);
        boolean dense = algorithm == Algorithm.PCA || algorithm == Algorithm.MAHALANOBIS;
        int most = dense ? MAX_DENSE_FEATURES : Math.min(MAX_FEATURES, MAX_WEIGHTS / outputs);
        if (features == 0) {
            throw cannot("No column is of use: each is constant, all NULL, or text that differs in most rows");
        } else if (features > most && algorithm != Algorithm.ATTRIBUTE_IMPORTANCE) {
            throw new GranaryException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "The columns make %d features, and this model may have %d; select fewer, or lower MAX_CATEGORIES"
                            .formatted(features, most));
        }
    }

    private static String reasonToLeaveOut(Predictor predictor) {
        return "Column " + predictor.name() + " is left out, as it " + flawOf(predictor);
    }

    private static String flawOf(Predictor predictor) {
        return switch (predictor.form()) {
            case ALL_NULL -> "is always NULL";
            case IDENTIFIER -> "differs in most rows, as an identifier does";
            default -> "has only one value";
        };
    }
}
