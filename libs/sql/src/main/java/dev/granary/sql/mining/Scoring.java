package dev.granary.sql.mining;

import com.google.common.base.Joiner;
import dev.granary.model.catalog.MiningModel;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.mining.Algorithm;
import dev.granary.model.mining.Algorithm.Purpose;
import dev.granary.model.mining.Knowledge.TreeNode;
import dev.granary.model.mining.Learned;
import dev.granary.model.mining.Predictor;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.code.Call;
import dev.granary.sql.code.Code;
import dev.granary.sql.code.Literals;
import dev.granary.sql.code.Primitive;
import dev.granary.sql.code.Widths;
import dev.granary.sql.function.Comparisons;
import dev.granary.sql.function.ConditionalFunctions;
import dev.granary.sql.function.Conversions;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.jspecify.annotations.Nullable;

/** The functions that apply a model to a row. Each is one expression, which runs wherever its row is. */
public final class Scoring {
    /** Keeps the chances of a row that is far from every class from all being 0. */
    private static final String LOGISTIC = "list_transform($0, lambda s: 1 / (1 + exp(least(-s, 700))))";

    private final MiningModel model;
    private final Learned learned;
    private final Purpose purpose;
    private final Conversions conversions;
    private final List<RexNode> inputs = new ArrayList<>();
    private final List<Boolean> mayNotBeFinite = new ArrayList<>();

    /** @param values by the name of its attribute; what is absent is NULL */
    public Scoring(MiningModel model, Map<String, RexNode> values, Conversions conversions) {
        this.model = model;
        this.learned = model.learned();
        this.purpose = model.algorithm().purpose();
        this.conversions = conversions;
        for (Predictor predictor : learned.used()) {
            RexNode value = values.getOrDefault(predictor.name(), Expressions.NULL);
            inputs.add(input(predictor, value, conversions));
            mayNotBeFinite.add(ModelInputs.mayNotBeFinite(value));
        }
    }

    public RexNode prediction() {
        require("PREDICTION", Purpose.CLASSIFICATION, Purpose.REGRESSION, Purpose.ANOMALY_DETECTION);
        if (purpose == Purpose.REGRESSION) {
            return call(
                    "PREDICTION",
                    SqlType.BINARY_DOUBLE,
                    List.of(),
                    call -> codeOf(call).score(0));
        }
        return call("PREDICTION", classType(), List.of(), call -> {
            List<Code> labels = classes().stream()
                    .map(label -> Literals.of(label, call.type()))
                    .toList();
            return Code.of(winner(codeOf(call), Widths.unify(labels)), Widths.common(labels));
        });
    }

    /** Without a class, that of the predicted one. */
    public RexNode probability(@Nullable RexNode ofClass) {
        String function = "PREDICTION_PROBABILITY";
        require(function, Purpose.CLASSIFICATION, Purpose.ANOMALY_DETECTION);
        return call(
                function,
                SqlType.BINARY_DOUBLE,
                ofClass == null ? List.of() : List.of(positionOf(ofClass)),
                call -> ScoreCode.real(chance(codeOf(call), ofClass == null ? null : call.get(inputs.size()))));
    }

    public RexNode cluster() {
        require("CLUSTER_ID", Purpose.CLUSTERING);
        Width width = Width.ofNumber(BigDecimal.valueOf(scoreCount()), 0);
        return call("CLUSTER_ID", SqlType.NUMBER, List.of(), call -> Code.of(highest(codeOf(call)), width));
    }

    /** Without a number, the greatest of the values. */
    public RexNode feature(@Nullable RexNode number) {
        require("FEATURE_VALUE", Purpose.FEATURE_EXTRACTION);
        if (number == null) {
            return call(
                    "FEATURE_VALUE",
                    SqlType.BINARY_DOUBLE,
                    List.of(),
                    call -> ScoreCode.real(
                            Code.fill("list_max($0)", codeOf(call).scores())));
        }
        int index = IntStream.range(0, scoreCount())
                .filter(i -> Datum.of(i + 1L).equals(Expressions.constantValue(number)))
                .findFirst()
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.INVALID_ARGUMENT,
                        "The feature must be written as a number from 1 to " + scoreCount()));
        return call(
                "FEATURE_VALUE",
                SqlType.BINARY_DOUBLE,
                List.of(number),
                call -> codeOf(call).score(index));
    }

    private static RexNode input(Predictor predictor, RexNode value, Conversions conversions) {
        try {
            return ModelInputs.of(value, predictor.type(), conversions);
        } catch (GranaryException mismatch) {
            throw new GranaryException(
                    mismatch.code(), "Attribute " + predictor.name() + ": " + mismatch.getMessage(), mismatch);
        }
    }

    private String winner(ScoreCode code, List<Code> labels) {
        String list = ScoreCode.list(labels.stream().map(Code::text));
        if (model.algorithm() == Algorithm.DECISION_TREE) {
            return list + "[" + code.leaf(at -> tree().get(at).winner() + 1).text() + "]";
        }
        return hasTwoSides()
                ? "CASE WHEN " + logOdds(code) + " > 0 THEN " + labels.get(1).text() + " ELSE "
                        + labels.get(0).text() + " END"
                : list + "[" + highest(code) + "]";
    }

    /** @param position of a class, from 1; null for the predicted one */
    private String chance(ScoreCode code, @Nullable Code position) {
        if (model.algorithm() == Algorithm.DECISION_TREE) {
            return chanceInTree(code, position);
        } else if (hasTwoSides()) {
            return position == null
                    ? "(1 / (1 + exp(-abs(" + logOdds(code) + "))))"
                    : "(1 / (1 + exp(" + logOdds(code) + " * (3 - 2 * " + position.text() + "))))";
        }
        // Naive Bayes scores are logarithms of the chances. The others weigh each class against the rest.
        boolean logarithms = model.algorithm() == Algorithm.NAIVE_BAYES;
        String list = logarithms ? code.scores().text() : Code.fill(LOGISTIC, code.scores());
        List<String> values = position == null ? List.of(list) : List.of(list, position.text());
        return ScoreCode.withEach(values::get, bound -> {
            String all = bound.apply(0);
            String chosen = position == null ? "list_max(" + all + ")" : all + "[" + bound.apply(1) + "]";
            // A lambda that named the whole list would copy it for each class.
            return logarithms
                    ? "list_transform([%s], lambda c: 1 / list_sum(list_transform(%s, lambda s: exp(s - c))))[1]"
                            .formatted(chosen, all)
                    : chosen + " / list_sum(" + all + ")";
        });
    }

    private String chanceInTree(ScoreCode code, @Nullable Code position) {
        List<Integer> leaves = IntStream.range(0, tree().size())
                .filter(at -> tree().get(at).isLeaf())
                .boxed()
                .toList();
        int each = position == null ? 1 : classes().size();
        Stream<Double> shares = leaves.stream()
                .map(tree()::get)
                .flatMap(leaf -> position == null
                        ? Stream.of(leaf.share(leaf.winner()))
                        : IntStream.range(0, each).mapToObj(leaf::share));
        return ScoreCode.numbers(shares) + "["
                + code.leaf(at -> leaves.indexOf(at) * each).text() + " + " + (position == null ? "1" : position.text())
                + "]";
    }

    private boolean hasTwoSides() {
        return classes().size() == 2;
    }

    /** Of the second class against the first. */
    private String logOdds(ScoreCode code) {
        return purpose == Purpose.ANOMALY_DETECTION
                ? Code.fill("(-ln(greatest(list_inner_product($0, $0), 1e-300)))", code.scores())
                : code.score(0).text();
    }

    private static String highest(ScoreCode code) {
        return Code.fill("list_position($0, list_max($0))", code.scores());
    }

    private RexNode positionOf(RexNode ofClass) {
        Comparisons comparisons = new Comparisons(conversions);
        List<RexNode> tests = classes().stream()
                .map(label -> comparisons.compare(
                        SqlStdOperatorTable.EQUALS, ofClass, Expressions.constant(label, classType())))
                .toList();
        Stream<RexNode> positions = IntStream.rangeClosed(1, tests.size()).mapToObj(Expressions::number);
        return ConditionalFunctions.choose(
                conversions,
                tests,
                Stream.concat(positions, Stream.of(Expressions.NULL)).toList());
    }

    /** As in Oracle, an anomaly is 0 and a typical row 1. */
    private List<Datum> classes() {
        return purpose == Purpose.ANOMALY_DETECTION ? List.of(Datum.of(0), Datum.of(1)) : learned.classes();
    }

    private SqlType classType() {
        Learned.Target target = learned.target();
        return target == null ? SqlType.NUMBER : target.type();
    }

    private List<TreeNode> tree() {
        return learned.knowledge().tree();
    }

    private int scoreCount() {
        return learned.knowledge().scores().size();
    }

    private ScoreCode codeOf(Call call) {
        return new ScoreCode(
                learned,
                IntStream.range(0, inputs.size()).mapToObj(call::maybeEmpty).toList(),
                mayNotBeFinite);
    }

    /** The id is in the name, so that a materialized view's meaning changes when its model is replaced. */
    private RexNode call(String function, SqlType type, List<RexNode> more, Function<Call, Code> emit) {
        return Expressions.call(
                new Primitive("%s[%s %x]".formatted(function, model.name(), model.id()), emit),
                type,
                Stream.concat(inputs.stream(), more.stream()).toList());
    }

    private void require(String function, Purpose... served) {
        if (!List.of(served).contains(purpose)) {
            throw new GranaryException(
                    ErrorCode.WRONG_KIND_OF_MODEL,
                    "%s takes a model for %s, but %s is for %s"
                            .formatted(function, Joiner.on(" or ").join(served), model.name(), purpose));
        }
    }
}
