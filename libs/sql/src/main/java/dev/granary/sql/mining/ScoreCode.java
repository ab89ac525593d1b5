package dev.granary.sql.mining;

import dev.granary.model.mining.Knowledge;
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
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import dev.granary.model.mining.Knowledge.Score;
import dev.granary.model.mining.Knowledge.TreeNode;
import dev.granary.model.mining.Feature;

import java.util.function.IntUnaryOperator;

/** Writes a model's sums and branches in the engine's SQL. Each input is written once, however often the model uses it. */
final class ScoreCode {
    private final Knowledge knowledge;
    private final List<Predictor> predictors;
    private final List<Feature> features;
    private final List<Code> inputs;

    /** @param inputs one for each predictor that is used */
    ScoreCode(Learned learned, List<Code> inputs) {
        this.knowledge = learned.knowledge();
        this.predictors = learned.used();
        this.features = Feature.allOf(predictors);
        this.inputs = inputs;
    }

    Code score(int index) {
        return real(sum(knowledge.scores().get(index), this::centredOrSlot));
    }

    /** A list of every score. */
    Code scores() {
        return real(withEach(
                this::centredOrSlot, bound -> list(knowledge.scores().stream().map(score -> sum(score, bound)))));
    }

    /** The whole number that is given for the leaf which a row reaches. */
    Code leaf(IntUnaryOperator ofNode) {
        return Code.of(withEach(this::filledOrSlot, bound -> branch(0, ofNode, bound)), PhysicalType.INT32);
    }

    static String list(Stream<String> items) {
        return items.collect(Collectors.joining(", ", "[", "]"));
    }

    static String number(double value) {
        return Literals.of(new Datum.Real(value), SqlType.BINARY_DOUBLE).text();
    }

    static Code real(String text) {
        return Code.of(text, PhysicalType.DOUBLE);
    }

    private String sum(Score score, IntFunction<String> values) {
        List<String> terms = new ArrayList<>(List.of(number(score.intercept())));
        int first = 0;
        for (int i = 0; i < predictors.size(); i++) {
            Predictor predictor = predictors.get(i);
            List<Double> weights = score.weights().subList(first, first + predictor.width());
            first += predictor.width();
            if (weights.stream().anyMatch(weight -> weight != 0)) {
                terms.add(
                        predictor.form() == Predictor.Form.NUMBER
                                ? values.apply(i) + " * " + number(weights.get(0) / predictor.deviation())
                                : list(weights.stream().map(ScoreCode::number)) + "[" + values.apply(i) + "]");
            }
        }
        return added(terms);
    }

    /** In halves, since the engine limits an expression's depth. */
    private static String added(List<String> terms) {
        int half = terms.size() / 2;
        return half == 0 ? terms.get(0) : "(" + added(terms.subList(0, half)) + " + " + added(terms.subList(half, terms.size())) + ")";
    }

    private String branch(int at, IntUnaryOperator ofNode, IntFunction<String> values) {
        TreeNode node = knowledge.tree().get(at);
        if (node.isLeaf()) {
            return "(" + ofNode.applyAsInt(at) + ")";
        }
        Feature feature = features.get(node.feature());
        return "CASE WHEN " + values.apply(predictors.indexOf(feature.predictor()))
                + (feature.isNumber() ? " > " + number(node.threshold()) : " = " + (feature.slot() + 1))
                + " THEN " + branch(node.above(), ofNode, values) + " ELSE " + branch(node.below(), ofNode, values) + " END";
    }

    /** Computes the values that the body asks for once, and gives it their names. */
    private static String withEach(IntFunction<String> values, Function<IntFunction<String>, String> body) {
        Set<Integer> asked = new TreeSet<>();
        String text = body.apply(i -> {
            asked.add(i);
            return "m['a" + i + "']";
        });
        return asked.isEmpty()
                ? text
                : asked.stream()
                        .map(i -> "a" + i + " := " + values.apply(i))
                        .collect(Collectors.joining(", ", "list_transform([struct_pack(", ")], lambda m: " + text + ")[1]"));
    }

    private String centredOrSlot(int index) {
        Predictor predictor = predictors.get(index);
        return predictor.form() == Predictor.Form.NUMBER
                ? "coalesce(" + inputs.get(index).text() + " - " + number(predictor.mean()) + ", 0)"
                : slot(predictor, inputs.get(index));
    }

    private String filledOrSlot(int index) {
        Predictor predictor = predictors.get(index);
        return predictor.form() == Predictor.Form.NUMBER
                ? "coalesce(" + inputs.get(index).text() + ", " + number(predictor.mean()) + ")"
                : slot(predictor, inputs.get(index));
    }

    /** Counts from 1, as the engine's lists do. */
    private static String slot(Predictor predictor, Code value) {
        if (predictor.form() == Predictor.Form.BINS) {
            String bins = IntStream.range(0, predictor.edges().size())
                    .mapToObj(i -> " WHEN $0 <= " + number(predictor.edges().get(i)) + " THEN " + (i + 1))
                    .collect(Collectors.joining());
            return Code.fill("CASE WHEN $0 IS NULL THEN " + (predictor.nullSlot() + 1) + bins + " ELSE " + (predictor.otherSlot() + 1) + " END", value);
        }
        // No text equals the NULL that keeps the place of the other values, and no category is empty.
        String categories = list(Stream.concat(
                predictor.categories().stream().map(category -> Literals.of(Datum.of(category), SqlType.TEXT).text()),
                Stream.of("NULL", "''")));
        return "coalesce(list_position(" + categories + ", coalesce(" + value.text() + ", '')), " + (predictor.otherSlot() + 1) + ")";
    }
}
