package dev.granary.sql.mining;

import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.mining.Algorithm;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.function.AggregateFunctions;
import dev.granary.sql.function.Conversions;
import dev.granary.sql.statement.QueryPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * The rows to train on. Each different row comes once: its inputs, any target, any case id, and how often it occurs. The
 * counts let a sample split equal rows, whatever order they come in.
 *
 * @param target the items, for association rules
 */
public record TrainingQuery(List<Input> inputs, @Nullable Input target, QueryPlan rows) {
    private static final int MAX_INPUTS = 500;

    /** A column of the user's query. */
    public record Input(String name, SqlType type) {}

    public static TrainingQuery of(Recipe recipe, RelNode query, List<String> names, Conversions conversions) {
        boolean baskets = recipe.algorithm() == Algorithm.ASSOCIATION_RULES;
        int targetAt = positionOf(baskets ? Setting.ITEM : Setting.TARGET, recipe, names);
        int caseAt = positionOf(Setting.CASE_ID, recipe, names);
        if (targetAt >= 0 && targetAt == caseAt) {
            throw invalid("CASE_ID needs a column of its own");
        }
        List<Input> inputs = new ArrayList<>();
        List<RexNode> values = new ArrayList<>();
        for (int i = 0; i < names.size() && !baskets; i++) {
            if (i != targetAt && i != caseAt) {
                Input input = inputAt(i, query, names);
                inputs.add(input);
                values.add(ModelInputs.of(Expressions.column(query, i), input.type(), conversions));
            }
        }
        if (inputs.size() > MAX_INPUTS) {
            throw new GranaryException(
                    ErrorCode.LIMIT_EXCEEDED, "A model may have at most " + MAX_INPUTS + " attributes");
        } else if (inputs.isEmpty() && !baskets) {
            throw new GranaryException(ErrorCode.CANNOT_TRAIN, "The query has no column to learn from");
        }
        Input target = targetAt < 0 ? null : inputAt(targetAt, query, names);
        if (target != null) {
            values.add(targetValue(recipe.algorithm(), target, Expressions.column(query, targetAt), conversions));
        }
        if (caseAt >= 0) {
            values.add(conversions.toResult(Expressions.column(query, caseAt)));
        }
        RelNode counted = Relations.aggregate(
                Relations.project(query, values),
                values.size(),
                null,
                List.of(Relations.aggregateCall(AggregateFunctions.COUNT, false, List.of(), SqlType.NUMBER)));
        return new TrainingQuery(
                inputs,
                target,
                new QueryPlan(
                        counted,
                        IntStream.rangeClosed(0, values.size())
                                .mapToObj(i -> "C" + i)
                                .toList()));
    }

    /** One of the encrypted tables that it reads. */
    public Optional<ObjectName> encryptedSource(Snapshot snapshot) {
        List<RelNode> nodes = new ArrayList<>();
        Relations.walkToSources(rows.root(), nodes::add);
        return nodes.stream()
                .flatMap(node -> node instanceof Scan scan ? Stream.of(scan.table()) : Stream.empty())
                .filter(table -> Encryption.coversAny(snapshot, table))
                .map(TableDefinition::name)
                .findFirst();
    }

    private static RexNode targetValue(Algorithm algorithm, Input target, RexNode column, Conversions conversions) {
        if (algorithm.purpose() == Algorithm.Purpose.REGRESSION
                && !target.type().isNumeric()) {
            throw new GranaryException(
                    ErrorCode.TYPE_MISMATCH,
                    "A regression's target must be a number, but " + target.name() + " is a " + target.type());
        }
        return switch (algorithm.purpose()) {
            case CLASSIFICATION -> column;
            case ASSOCIATION -> ModelInputs.of(column, SqlType.TEXT, conversions);
            default -> ModelInputs.of(column, target.type(), conversions);
        };
    }

    private static Input inputAt(int position, RelNode query, List<String> names) {
        Input input = new Input(names.get(position), Types.of(query).get(position));
        if (!ModelInputs.takes(input.type())) {
            throw new GranaryException(
                    ErrorCode.TYPE_MISMATCH,
                    "Column %s is a %s, but a model takes only numbers, dates, text and booleans"
                            .formatted(input.name(), input.type()));
        }
        return input;
    }

    private static int positionOf(Setting setting, Recipe recipe, List<String> names) {
        String name = recipe.find(setting).orElse(null);
        if (name != null && !names.contains(name)) {
            throw invalid("The " + setting + " is " + name + ", but the query has no such column");
        }
        return name == null ? -1 : names.indexOf(name);
    }

    private static GranaryException invalid(String message) {
        return new GranaryException(ErrorCode.INVALID_MINING_SETTING, message);
    }
}
