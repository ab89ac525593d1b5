package dev.granary.sql.mining;

import dev.granary.model.catalog.MiningModel;
import dev.granary.model.mining.Algorithm;
import dev.granary.model.mining.Feature;
import dev.granary.model.mining.Knowledge;
import dev.granary.model.mining.Knowledge.Score;
import dev.granary.model.mining.Knowledge.TreeNode;
import dev.granary.model.mining.Learned;
import dev.granary.model.mining.Predictor;
import dev.granary.model.schema.KeyText;
import dev.granary.sql.system.Spelling;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A model's numbers as people read them: in the units of its columns, and as conditions in SQL. */
public final class Findings {
    /**
     * A coefficient, or a centroid's value.
     *
     * @param output the class, cluster or feature that it is for
     * @param attribute null for an intercept
     * @param value the category or bin
     * @param standardized for one deviation of a number, so that weights can be compared
     */
    public record Weight(
            @Nullable String output,
            @Nullable String attribute,
            @Nullable String value,
            double amount,
            @Nullable Double standardized) {}

    /** A tree's leaf or an association. */
    public record Rule(int id, String antecedent, String consequent, double support, double confidence, double lift) {}

    private static final double SECONDS_PER_DAY = 86_400;

    private final MiningModel model;
    private final Learned learned;
    private final List<Feature> features;

    public Findings(MiningModel model) {
        this.model = model;
        this.learned = model.learned();
        this.features = Feature.allOf(learned.predictors());
    }

    public List<Weight> coefficients() {
        List<Weight> found = new ArrayList<>();
        List<Score> scores = model.algorithm() == Algorithm.KMEANS
                ? List.of()
                : learned.knowledge().scores();
        for (int output = 0; output < scores.size(); output++) {
            double intercept = scores.get(output).intercept();
            for (int i = 0; i < features.size(); i++) {
                Feature feature = features.get(i);
                double weight = scores.get(output).weights().get(i);
                double amount =
                        feature.isNumber() ? weight / feature.predictor().deviation() : weight;
                intercept -= feature.isNumber() ? amount * feature.predictor().mean() : 0;
                if (feature.isNumber() || weight != 0) {
                    found.add(new Weight(
                            outputName(output), feature.predictor().name(), valueName(feature), amount, weight));
                }
            }
            found.add(new Weight(outputName(output), null, null, intercept, null));
        }
        return found;
    }

    /** For each cluster, the mean of each number and the share of each category. */
    public List<Weight> centroids() {
        List<Weight> found = new ArrayList<>();
        List<Score> centres =
                model.algorithm() == Algorithm.KMEANS ? learned.knowledge().scores() : List.of();
        for (int cluster = 0; cluster < centres.size(); cluster++) {
            for (int i = 0; i < features.size(); i++) {
                Feature feature = features.get(i);
                Predictor predictor = feature.predictor();
                double at = centres.get(cluster).weights().get(i);
                if (feature.isNumber() || at != 0) {
                    double mean = feature.isNumber() ? predictor.mean() + at * predictor.deviation() : at;
                    found.add(new Weight(outputName(cluster), predictor.name(), valueName(feature), mean, at));
                }
            }
        }
        return found;
    }

    public List<Rule> rules() {
        List<Rule> rules = new ArrayList<>();
        for (Knowledge.Association found : learned.knowledge().associations()) {
            rules.add(new Rule(
                    rules.size() + 1,
                    String.join(", ", found.given()),
                    found.then(),
                    found.support(),
                    found.confidence(),
                    found.lift()));
        }
        if (!learned.knowledge().tree().isEmpty()) {
            addLeaves(0, "", rules);
        }
        return rules;
    }

    public String ddl() {
        String settings = new TreeMap<>(model.settings())
                .entrySet().stream()
                        .map(setting -> setting.getKey() + " = "
                                + (Setting.valueOf(setting.getKey()).kind() == Setting.Kind.COLUMN
                                        ? Spelling.quoted(setting.getValue())
                                        : setting.getValue()))
                        .collect(Collectors.joining(", "));
        return "CREATE MINING MODEL %s USING %s (%s) AS\n%s"
                .formatted(Spelling.quoted(model.name()), model.algorithm(), settings, model.sql());
    }

    private void addLeaves(int at, String path, List<Rule> rules) {
        List<TreeNode> tree = learned.knowledge().tree();
        TreeNode node = tree.get(at);
        if (!node.isLeaf()) {
            String before = path.isEmpty() ? "" : path + " AND ";
            addLeaves(node.below(), before + condition(node, false), rules);
            addLeaves(node.above(), before + condition(node, true), rules);
            return;
        }
        int winner = node.winner();
        double all = learned.rows().trained();
        long ofClass = tree.stream()
                .filter(TreeNode::isLeaf)
                .mapToLong(leaf -> leaf.counts().get(winner))
                .sum();
        rules.add(new Rule(
                rules.size() + 1,
                path.isEmpty() ? "TRUE" : path,
                className(winner),
                node.rows() / all,
                node.share(winner),
                node.share(winner) * all / ofClass));
    }

    /** True of just the rows that take one side of a branch, NULLs included. */
    private String condition(TreeNode node, boolean above) {
        Feature feature = features.get(node.feature());
        Predictor predictor = feature.predictor();
        String column = Spelling.quoted(predictor.name());
        String test;
        boolean takesNull = !above;
        if (feature.isNumber()) {
            test = column + (above ? " > " : " <= ") + bound(predictor, node.threshold());
            takesNull = above == (predictor.mean() > node.threshold());
        } else if (feature.slot() == predictor.nullSlot()) {
            return column + (above ? " IS NULL" : " IS NOT NULL");
        } else if (feature.slot() == predictor.otherSlot()) {
            test = column
                    + (above ? " NOT IN " : " IN ")
                    + predictor.categories().stream()
                            .map(category -> literal(predictor, category))
                            .collect(Collectors.joining(", ", "(", ")"));
        } else {
            test = column
                    + (above ? " = " : " <> ")
                    + literal(predictor, predictor.categories().get(feature.slot()));
        }
        return takesNull ? "(" + test + " OR " + column + " IS NULL)" : test;
    }

    private @Nullable String outputName(int output) {
        return switch (model.algorithm().purpose()) {
            case CLASSIFICATION -> className(learned.classes().size() == 2 ? 1 : output);
            case REGRESSION -> null;
            default -> Integer.toString(output + 1);
        };
    }

    private String className(int index) {
        return KeyText.plain(learned.classes().get(index));
    }

    private static @Nullable String valueName(Feature feature) {
        Predictor predictor = feature.predictor();
        int slot = feature.slot();
        if (feature.isNumber()) {
            return null;
        } else if (slot == predictor.nullSlot()) {
            return "(null)";
        } else if (predictor.form() == Predictor.Form.CATEGORIES) {
            return slot == predictor.otherSlot()
                    ? "(other)"
                    : predictor.categories().get(slot);
        }
        List<String> ends = new ArrayList<>();
        if (slot > 0) {
            ends.add("> " + bound(predictor, predictor.edges().get(slot - 1)));
        }
        if (slot < predictor.otherSlot()) {
            ends.add("<= " + bound(predictor, predictor.edges().get(slot)));
        }
        return ends.isEmpty() ? "(other)" : String.join(" and ", ends);
    }

    private static String literal(Predictor predictor, String category) {
        return predictor.type().isText() ? Spelling.string(category) : category;
    }

    private static String bound(Predictor predictor, double value) {
        if (!predictor.type().isDatetime()) {
            return Spelling.plain(BigDecimal.valueOf(value));
        }
        LocalDateTime moment = LocalDateTime.ofEpochSecond(Math.round(value * SECONDS_PER_DAY), 0, ZoneOffset.UTC);
        return "TIMESTAMP '" + Spelling.SECONDS.format(moment) + "'";
    }
}
