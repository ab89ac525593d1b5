package dev.granary.sql.emit;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.type.Datum;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.code.Code;
import dev.granary.sql.function.Arithmetic;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.rex.RexNode;

/**
 * Knows the values that are fixed for one execution. It computes them by running their SQL on the engine, so that a
 * function has one definition, and pruning sees the very value that the scan will.
 */
public final class Evaluator {
    private static final int MAX_COLUMNS = 500;

    private final List<Datum> parameters;
    private final Datum now;
    private final long scn;
    private final Function<Fragment, List<Datum>> engine;
    private final Map<RexNode, Datum> computed = new HashMap<>();
    private boolean usedExecutionValues;

    /** The engine runs a fragment that yields one row. */
    public Evaluator(List<Datum> parameters, LocalDateTime now, long scn, Function<Fragment, List<Datum>> engine) {
        this.parameters = parameters;
        this.now = new Datum.Moment(now.truncatedTo(ChronoUnit.MICROS));
        this.scn = scn;
        this.engine = engine;
    }

    /** The values of fixed expressions, throwing what computing them throws. */
    public List<Datum> evaluate(List<RexNode> expressions) {
        List<RexNode> unknown = expressions.stream()
                .filter(expression -> known(expression).isEmpty())
                .distinct()
                .toList();
        for (int from = 0; from < unknown.size(); from += MAX_COLUMNS) {
            List<RexNode> batch = unknown.subList(from, Math.min(from + MAX_COLUMNS, unknown.size()));
            FragmentText text = new FragmentText();
            ExpressionEmitter emitter = new ExpressionEmitter(
                    text,
                    this,
                    (query, outer) -> {
                        throw new IllegalArgumentException("A sub-query is not a fixed expression");
                    },
                    Map.of());
            List<Code> values = batch.stream()
                    .map(expression -> emitter.emit(expression, List.of()).strict())
                    .toList();
            List<Datum> row = engine.apply(text.fragment("SELECT " + Code.join(values, ", "), null, List.of()));
            for (int i = 0; i < batch.size(); i++) {
                computed.put(batch.get(i), row.get(i));
            }
        }
        return expressions.stream()
                .map(expression -> known(expression).orElseThrow())
                .toList();
    }

    /** The number in an OFFSET or a FETCH; empty for NULL, which lets no row pass. */
    public OptionalLong rowCount(RexNode expression) {
        return evaluate(List.of(expression)).get(0) instanceof Datum.Decimal count
                ? OptionalLong.of(Counts.whole(count.value()))
                : OptionalLong.empty();
    }

    /** Computes the largest fixed parts of the conditions, where that is possible. */
    public void precompute(List<RexNode> conditions) {
        List<RexNode> parts = new ArrayList<>();
        conditions.forEach(condition -> collectFixed(condition, parts));
        try {
            evaluate(parts);
        } catch (GranaryException failure) {
            // The query may never reach the part that failed, so whether it fails is for the query to find.
            if (failure.code().fault() != ErrorCode.Fault.USER || failure.code() == ErrorCode.CANCELLED) {
                throw failure;
            }
        }
    }

    /** Throws what computing any fixed part of the expressions throws, whether or not a row would reach it. */
    public void requireComputable(List<RexNode> expressions) {
        List<RexNode> parts = new ArrayList<>();
        expressions.forEach(expression -> collectFixed(expression, parts));
        Set<RexNode> before = Set.copyOf(computed.keySet());
        evaluate(parts);
        // A quotient in a larger expression is more exact than its own value.
        computed.keySet().retainAll(before);
    }

    public Optional<Datum> known(RexNode expression) {
        Meaning meaning = Expressions.meaning(expression);
        if (meaning instanceof Meaning.Constant constant) {
            return Optional.of(constant.value());
        } else if (meaning instanceof Meaning.Scn) {
            return Optional.of(Datum.of(scn));
        } else if (meaning instanceof Meaning.Parameter || meaning instanceof Meaning.Now) {
            usedExecutionValues = true;
            return Optional.of(
                    meaning instanceof Meaning.Parameter parameter ? parameters.get(parameter.index()) : now);
        }
        return Optional.ofNullable(computed.get(expression));
    }

    /** Whether anything so far depended on a bind value or the time, and so is not good for another execution. */
    public boolean usedExecutionValues() {
        return usedExecutionValues;
    }

    private static void collectFixed(RexNode expression, List<RexNode> parts) {
        if (Expressions.isFixed(expression)) {
            parts.add(expression);
        } else if (!Expressions.is(expression, Arithmetic.TIMES)) {
            // That one needs its quotient before it is rounded.
            Expressions.operands(expression).forEach(operand -> collectFixed(operand, parts));
        }
    }
}
