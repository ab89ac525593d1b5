package dev.granary.model.mining;

/** A way to learn from rows. The names are those of SQL, and part of the stored format. */
public enum Algorithm {
    LOGISTIC_REGRESSION(Purpose.CLASSIFICATION),
    DECISION_TREE(Purpose.CLASSIFICATION),
    NAIVE_BAYES(Purpose.CLASSIFICATION),
    SVM(Purpose.CLASSIFICATION),
    LINEAR_REGRESSION(Purpose.REGRESSION),
    KMEANS(Purpose.CLUSTERING),
    MAHALANOBIS(Purpose.ANOMALY_DETECTION),
    PCA(Purpose.FEATURE_EXTRACTION),
    ASSOCIATION_RULES(Purpose.ASSOCIATION),
    ATTRIBUTE_IMPORTANCE(Purpose.ATTRIBUTE_IMPORTANCE);

    /** What Oracle calls a mining function. */
    public enum Purpose {
        CLASSIFICATION,
        REGRESSION,
        CLUSTERING,
        ANOMALY_DETECTION,
        FEATURE_EXTRACTION,
        ASSOCIATION,
        ATTRIBUTE_IMPORTANCE
    }

    private final Purpose purpose;

    Algorithm(Purpose purpose) {
        this.purpose = purpose;
    }

    public Purpose purpose() {
        return purpose;
    }
}
