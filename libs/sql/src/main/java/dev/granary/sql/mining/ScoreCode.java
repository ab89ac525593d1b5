package dev.granary.sql.mining;

import dev.granary.model.mining.Feature;
import dev.granary.model.mining.Knowledge;
import dev.granary.model.mining.Knowledge.Score;
import dev.granary.model.mining.Knowledge.TreeNode;
import dev.granary.model.mining.Learned;
import dev.granary.model.mining.Predictor;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.sql.code.Code;
import dev.granary.sql.code.Literals;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a model's sums and branches in the engine's SQL. Each input is written once, however often the model uses it. */
final class ScoreCode {
    /** Up to so many deviations from 0, a mean can go into the intercept at the cost of three digits, and save a subtraction. */
    private static final double MAX_FOLDED_MEAN = 1000;

    private final Knowledge knowledge;
    private final List<Predictor> predictors;
    private final List<Feature> features;
    private final List<Code> inputs;
    private final List<Boolean> mayNotBeFinite;

    /** The lists have an entry for each predictor that is used. */
    ScoreCode(Learned learned, List<Code> inputs, List<Boolean> mayNotBeFinite) {
        this.knowledge = learned.knowledge();
        this.predictors = learned.used();
        this.features = Feature.allOf(predictors);
        this.inputs = inputs;
        this.mayNotBeFinite = mayNotBeFinite;
    }

    Code score(int index) {
        return real(sum(knowledge.scores().get(index), this::value));
    }

    /** A list of every score. */
    Code scores() {
        return real(withEach(
                this::value, bound -> list(knowledge.scores().stream().map(score -> sum(score, bound)))));
    }

    /** The whole number that is given for the leaf which a row reaches. */
    Code leaf(IntUnaryOperator ofNode) {
        return Code.of(withEach(this::value, bound -> branch(0, ofNode, bound)), PhysicalType.INT32);
    }

    static String list(Stream<String> items) {
        return items.collect(Collectors.joining(", ", "[", "]"));
    }

    /** With an exponent it is a double as it stands. The engine would repeat a cast within a lambda for each batch. */
    static String number(double value) {
        String digits = Double.toString(value);
        return "(" + digits + (digits.contains("E") ? "" : "E0") + ")";
    }

    /** One cast from text is much quicker to plan and to run than a list of many literals. */
    static String numbers(Stream<Double> values) {
        return "('" + list(values.map(String::valueOf)) + "'::DOUBLE[])";
    }

    static Code real(String text) {
        return Code.of(text, PhysicalType.DOUBLE);
    }

    private String sum(Score score, IntFunction<String> values) {
        List<String> terms = new ArrayList<>();
        double intercept = score.intercept();
        int first = 0;
        for (int i = 0; i < predictors.size(); i++) {
            Predictor predictor = predictors.get(i);
            List<Double> weights = score.weights().subList(first, first + predictor.width());
            first += predictor.width();
            if (weights.stream().allMatch(weight -> weight == 0)) {
                continue;
            }
            if (predictor.form() != Predictor.Form.NUMBER) {
                terms.add(numbers(weights.stream()) + "[" + values.apply(i) + "]");
                continue;
            }
            double slope = weights.get(0) / predictor.deviation();
            boolean folds = Math.abs(predictor.mean()) <= MAX_FOLDED_MEAN * predictor.deviation();
            intercept -= folds ? slope * predictor.mean() : 0;
            terms.add((folds ? values.apply(i) : "(" + values.apply(i) + " - " + number(predictor.mean()) + ")") + " * "
                    + number(slope));
        }
        terms.add(number(intercept));
        return added(terms);
    }

    /** In halves, since the engine limits an expression's depth. */
    private static String added(List<String> terms) {
        int half = terms.size() / 2;
        return half == 0
                ? terms.get(0)
                : "(" + added(terms.subList(0, half)) + " + " + added(terms.subList(half, terms.size())) + ")";
    }

    private String branch(int at, IntUnaryOperator ofNode, IntFunction<String> values) {
        TreeNode node = knowledge.tree().get(at);
        if (node.isLeaf()) {
            return "(" + ofNode.applyAsInt(at) + ")";
        }
        Feature feature = features.get(node.feature());
        return "CASE WHEN " + values.apply(predictors.indexOf(feature.predictor()))
                + (feature.isNumber() ? " > " + number(node.threshold()) : " = " + (feature.slot() + 1))
                + " THEN " + branch(node.above(), ofNode, values) + " ELSE " + branch(node.below(), ofNode, values)
                + " END";
    }

    /** Computes the values that the body asks for once, and gives it their names. */
    static String withEach(IntFunction<String> values, Function<IntFunction<String>, String> body) {
        Set<Integer> asked = new TreeSet<>();
        String text = body.apply(i -> {
            asked.add(i);
            return "m['a" + i + "']";
        });
        return asked.isEmpty()
                ? text
                : asked.stream()
                        .map(i -> "a" + i + " := " + values.apply(i))
                        .collect(Collectors.joining(
                                ", ", "list_transform([struct_pack(", ")], lambda m: " + text + ")[1]"));
    }

    /** A number that is never missing, or the position of a bin or category from 1, as the engine's lists count. */
    private String value(int index) {
        Predictor predictor = predictors.get(index);
        Code input = inputs.get(index);
        if (predictor.form() == Predictor.Form.NUMBER) {
            // The engine drops the coalesce where it knows that a column has no NULL.
            String template =
                    mayNotBeFinite.get(index) ? "CASE WHEN isfinite($0) THEN $0 ELSE $1 END" : "coalesce($0, $1)";
            return Code.fill(template, input, real(number(predictor.mean())));
        } else if (predictor.form() == Predictor.Form.BINS) {
            String bins = IntStream.range(0, predictor.edges().size())
                    .mapToObj(i -> " WHEN $0 <= " + number(predictor.edges().get(i)) + " THEN " + (i + 1))
                    .collect(Collectors.joining());
            return Code.fill(
                    "CASE WHEN isfinite($0) IS NOT TRUE THEN " + (predictor.nullSlot() + 1) + bins + " ELSE "
                            + (predictor.otherSlot() + 1) + " END",
                    input);
        }
        // No text equals the NULL that keeps the place of the other values, and no category is empty.
        String categories = list(Stream.concat(
                predictor.categories().stream()
                        .map(category ->
                                Literals.of(Datum.of(category), SqlType.TEXT).text()),
                Stream.of("NULL", "''")));
        return "coalesce(list_position(" + categories + ", coalesce(" + input.text() + ", '')), "
                + (predictor.otherSlot() + 1) + ")";
    }
}
