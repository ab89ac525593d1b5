package dev.granary.sql.mining;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.mining.Algorithm;
import java.math.BigDecimal;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Something that CREATE MINING MODEL can be told. */
public enum Setting {
    TARGET(Kind.COLUMN),
    CASE_ID(Kind.COLUMN),
    ITEM(Kind.COLUMN),
    UNENCRYPTED(Kind.FLAG),
    SEED(Kind.WHOLE, 0, 1e15),
    HOLDOUT(Kind.NUMBER, 0, 90),
    MAX_ROWS(Kind.WHOLE, 1, 1e9),
    MAX_CATEGORIES(Kind.WHOLE, 1, 500),
    REGULARIZATION(Kind.NUMBER, 1e-6, 1e9),
    RIDGE(Kind.NUMBER, 0, 1e9),
    MAX_DEPTH(Kind.WHOLE, 1, 20),
    MIN_SPLIT_ROWS(Kind.WHOLE, 2, 1e6),
    CLUSTERS(Kind.WHOLE, 2, 100),
    FEATURES(Kind.WHOLE, 1, 100),
    OUTLIER_RATE(Kind.NUMBER, 1e-6, 0.5),
    MIN_SUPPORT(Kind.NUMBER, 1e-6, 1),
    MIN_CONFIDENCE(Kind.NUMBER, 0, 1),
    MAX_RULE_LENGTH(Kind.WHOLE, 2, 10),
    MAX_RULES(Kind.WHOLE, 1, 10_000);

    public enum Kind {
        COLUMN,
        FLAG,
        WHOLE,
        NUMBER
    }

    private final Kind kind;
    private final double least;
    private final double most;

    Setting(Kind kind) {
        this(kind, 0, 0);
    }

    Setting(Kind kind, double least, double most) {
        this.kind = kind;
        this.least = least;
        this.most = most;
    }

    public Kind kind() {
        return kind;
    }

    /** The number as it is stored, if it is in range. */
    public String checked(BigDecimal number) {
        double value = number.doubleValue();
        if (value < least || value > most || (kind == Kind.WHOLE && value != Math.rint(value))) {
            throw wrongValue();
        }
        return plain(value);
    }

    public GranaryException wrongValue() {
        String wanted = switch (kind) {
            case COLUMN -> "the name of a column";
            case FLAG -> "TRUE or FALSE";
            case WHOLE, NUMBER ->
                (kind == Kind.WHOLE ? "a whole number" : "a number") + " from " + plain(least) + " to " + plain(most);
        };
        return new GranaryException(ErrorCode.INVALID_MINING_SETTING, this + " must be " + wanted);
    }

    /** Those that an algorithm cannot do without. */
    static List<Setting> requiredBy(Algorithm algorithm) {
        return switch (algorithm.purpose()) {
            case CLASSIFICATION, REGRESSION, ATTRIBUTE_IMPORTANCE -> List.of(TARGET);
            case ASSOCIATION -> List.of(CASE_ID, ITEM);
            case CLUSTERING, ANOMALY_DETECTION, FEATURE_EXTRACTION -> List.of();
        };
    }

    static Map<Setting, String> defaultsOf(Algorithm algorithm) {
        Map<Setting, String> defaults = new EnumMap<>(Map.of(SEED, "0"));
        if (algorithm != Algorithm.ASSOCIATION_RULES) {
            defaults.put(MAX_CATEGORIES, "50");
            if (algorithm != Algorithm.ATTRIBUTE_IMPORTANCE) {
                defaults.put(HOLDOUT, "20");
            }
        }
        defaults.putAll(
                switch (algorithm) {
                    case LOGISTIC_REGRESSION, SVM -> Map.of(REGULARIZATION, "1");
                    case DECISION_TREE -> Map.of(MAX_DEPTH, "7", MIN_SPLIT_ROWS, "20");
                    case LINEAR_REGRESSION -> Map.of(RIDGE, "0");
                    case KMEANS -> Map.of(CLUSTERS, "10");
                    case MAHALANOBIS -> Map.of(OUTLIER_RATE, "0.01");
                    case PCA -> Map.of(FEATURES, "2");
                    case ASSOCIATION_RULES ->
                        Map.of(MIN_SUPPORT, "0.1", MIN_CONFIDENCE, "0.1", MAX_RULE_LENGTH, "4", MAX_RULES, "1000");
                    case NAIVE_BAYES, ATTRIBUTE_IMPORTANCE -> Map.of();
                });
        return defaults;
    }

    private static String plain(double number) {
        return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }
}
