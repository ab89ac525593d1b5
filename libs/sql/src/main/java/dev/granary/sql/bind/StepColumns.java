package dev.granary.sql.bind;

import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.fragment.JavaFunction;
import dev.granary.model.security.ObjectPrivilege;
import dev.granary.model.security.Securable;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.function.ConditionalFunctions;
import dev.granary.sql.grammar.OracleSqlParser.ErrorLoggingContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.schema.SequenceCall;
import dev.granary.sql.spatial.SpatialFunctions;
import dev.granary.sql.statement.Formula;
import dev.granary.sql.statement.Modification;
import dev.granary.sql.statement.Modification.Conversion;
import dev.granary.sql.statement.Modification.ErrorLog;
import dev.granary.sql.statement.Modification.Step;
import dev.granary.sql.statement.Modification.Value;
import dev.granary.sql.statement.QueryPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Collects the steps of a {@link Modification}, and the columns that its query must have for them. */
final class StepColumns {
    private final Binding binding;
    private final List<RexNode> columns = new ArrayList<>();
    private final List<Step> steps = new ArrayList<>();
    /** By position, columns that are computed from the others, and then those that are computed from these. */
    private final Map<Integer, RexNode> failures = new HashMap<>();

    private final Map<Integer, RexNode> results = new HashMap<>();

    StepColumns(Binding binding) {
        this.binding = binding;
    }

    /** @param when null if every row is inserted */
    void insert(DmlTarget target, @Nullable RexNode when, List<RexNode> row, @Nullable ErrorLog log) {
        steps.add(new Step(
                target.table(),
                target.partition(),
                add(when),
                Modification.NONE,
                Modification.NONE,
                values(target, when, row, log),
                Set.of(),
                log,
                null));
    }

    /**
     * Deletes a row of the target.
     *
     * @param rows whose last columns are the target's
     * @param row the row to put in the deleted one's place; empty for none
     */
    void replace(
            DmlTarget target,
            @Nullable RexNode when,
            Relation rows,
            @Nullable RexNode dropped,
            List<RexNode> row,
            Set<Integer> assignedIds,
            @Nullable ErrorLog log) {
        int first = columns.size();
        int width = rows.fields().size();
        columns.addAll(List.of(Expressions.column(rows.rel(), width - 2), Expressions.column(rows.rel(), width - 1)));
        steps.add(new Step(
                target.table(),
                null,
                add(when),
                first,
                add(dropped == null ? null : only(when, dropped)),
                values(target, when, row, log),
                assignedIds,
                log,
                log == null
                        ? null
                        : ParentColumns.of(
                                binding,
                                target.table(),
                                rows,
                                row.isEmpty() || dropped != null,
                                assignedIds,
                                this::add)));
    }

    @Nullable
    ErrorLog log(DmlTarget target, @Nullable ErrorLoggingContext clause) {
        if (clause == null) {
            return null;
        }
        TableDefinition table = logTable(target, clause);
        Syntax.run(clause.start, () -> {
            binding.require(Securable.of(table), ObjectPrivilege.INSERT);
            new PolicyBinder(binding).requireWhole(table, false);
        });
        for (String name : ErrorLog.COLUMNS) {
            if (table.column(name).isEmpty()) {
                throw Syntax.error(
                        clause,
                        ErrorCode.INVALID_ERROR_LOG,
                        "%s is not an error log: it has no column %s. Create one with DBMS_ERRLOG.CREATE_ERROR_LOG"
                                .formatted(table.name(), name));
            }
        }
        Snapshot snapshot = binding.environment.snapshot();
        if (Encryption.wouldExpose(snapshot, target.table(), table)) {
            throw Syntax.error(
                    clause,
                    ErrorCode.ENCRYPTION_MISMATCH,
                    "%s is encrypted, so its error log %s must be too; ENCRYPT a column of that"
                            .formatted(target.table().name(), table.name()));
        }
        RexNode tag = clause.tag == null
                ? Expressions.NULL
                : ExpressionBinder.standalone(binding, Clause.constant("LOG ERRORS"))
                        .bind(clause.tag);
        long limit = clause.UNLIMITED() != null ? Long.MAX_VALUE : 0;
        if (clause.NUMBER_LITERAL() != null) {
            limit = Syntax.integer(clause.NUMBER_LITERAL().getSymbol(), 0, Integer.MAX_VALUE, "REJECT LIMIT");
        }
        return new ErrorLog(table, add(binding.conversions.toText(tag)), limit);
    }

    /** The value for rows that meet a condition. It is not computed for the others, where it might fail. */
    RexNode only(@Nullable RexNode when, RexNode value) {
        if (when == null || value instanceof RexInputRef || Expressions.constantValue(value) != null) {
            return value;
        }
        return ConditionalFunctions.choose(binding.conversions, List.of(when), List.of(value, Expressions.NULL));
    }

    Modification over(RelNode rows, ParserRuleContext statement, Modification.Kind kind, String operation) {
        QueryPlan query = new QueryPlan(
                replaced(replaced(Relations.project(rows, columns), failures), results),
                IntStream.range(0, columns.size()).mapToObj(i -> "C" + i).toList());
        boolean readsRows = kind == Modification.Kind.DELETE_ALL && steps.get(0).parent() != null;
        return new Modification(
                readsRows ? Modification.Kind.DELETE : kind,
                Syntax.source(statement),
                operation,
                query,
                kind == Modification.Kind.INSERT ? null : DmlTarget.scanIn(query),
                List.copyOf(steps));
    }

    private static RelNode replaced(RelNode rows, Map<Integer, RexNode> byPosition) {
        return Relations.project(
                rows,
                IntStream.range(0, Relations.width(rows))
                        .mapToObj(i -> byPosition.getOrDefault(i, Expressions.column(rows, i)))
                        .toList());
    }

    private TableDefinition logTable(DmlTarget target, ErrorLoggingContext clause) {
        if (clause.qualifiedName() != null) {
            new TableResolver(binding).seen(clause.qualifiedName(), "Table");
            return new TableResolver(binding).table(clause.qualifiedName());
        }
        ObjectName name = ErrorLog.defaultName(target.table().name());
        return binding.environment
                .snapshot()
                .table(name)
                .filter(found -> binding.clearance.sees(binding.definer(), name))
                .orElseThrow(() -> Syntax.error(
                        clause,
                        ErrorCode.TABLE_NOT_FOUND,
                        "The error log " + name + " does not exist; create it with DBMS_ERRLOG.CREATE_ERROR_LOG"))
                .definition();
    }

    private int add(@Nullable RexNode column) {
        if (column == null) {
            return Modification.NONE;
        }
        columns.add(column);
        return columns.size() - 1;
    }

    private List<Value> values(DmlTarget target, @Nullable RexNode when, List<RexNode> row, @Nullable ErrorLog log) {
        List<Value> values = new ArrayList<>();
        for (int i = 0; i < row.size(); i++) {
            SqlType type = target.table().columns().get(i).type();
            // A log shows a refused geometry as it was written.
            RexNode given = log == null ? row.get(i) : SpatialFunctions.unconverted(row.get(i), type);
            RexNode call = withoutCasts(given, type);
            Conversion conversion = log == null ? null : conversionOf(call, given);
            RexNode value =
                    conversion == null ? given : Expressions.operands(call).get(0);
            values.add(
                    log == null || isInput(value) || Expressions.operands(value).isEmpty()
                            ? new Value(add(only(when, value)), conversion, null)
                            : fallible(when, value, conversion));
        }
        return values;
    }

    /** A value that is NULL where it cannot be computed, beside the columns that it takes to find out why. */
    private Value fallible(@Nullable RexNode when, RexNode value, @Nullable Conversion conversion) {
        RexNode expression = overInputs(when, value);
        RexNode fails = Formula.fails(expression);
        int failed = add(Expressions.NULL);
        failures.put(
                failed,
                when == null
                        ? fails
                        : ConditionalFunctions.choose(
                                binding.conversions, List.of(input(when)), List.of(fails, Expressions.TRUE)));
        int result = add(Expressions.NULL);
        results.put(result, only(Expressions.not(Expressions.column(failed, SqlType.BOOLEAN)), expression));
        return new Value(result, conversion, new Formula(failed, expression));
    }

    private RexNode overInputs(@Nullable RexNode when, RexNode value) {
        return isInput(value)
                ? input(only(when, value))
                : Expressions.mapOperands(value, operand -> overInputs(when, operand));
    }

    private RexNode input(RexNode value) {
        int known = columns.indexOf(value);
        return Expressions.column(known >= 0 ? known : add(value), Types.of(value));
    }

    /** Whether a part of a value depends on more than its operands. */
    private static boolean isInput(RexNode part) {
        Meaning meaning = Expressions.meaning(part);
        return part instanceof RexInputRef
                || meaning instanceof Meaning.SubQuery
                || meaning instanceof Meaning.Windowed
                || (SequenceCall.isIn(part)
                        && Expressions.operands(part).stream().noneMatch(SequenceCall::isIn));
    }

    /** Strips the casts that storing the value in its column, or a {@link Conversion}, would repeat. */
    private static RexNode withoutCasts(RexNode value, SqlType column) {
        SqlType type = Types.of(value);
        boolean repeated = type.equals(column)
                || type.isBareNumber()
                || type.equals(SqlType.DATE)
                || type.equals(SqlType.TIMESTAMP);
        boolean stripped =
                nameOf(value).equals("WIDEN") || (nameOf(value).equals("CAST") && repeated && !type.isText());
        return stripped ? withoutCasts(Expressions.operands(value).get(0), column) : value;
    }

    /** @param whole the call with the casts around it */
    private static @Nullable Conversion conversionOf(RexNode call, RexNode whole) {
        JavaFunction function = switch (nameOf(call)) {
            case "TO_NUMBER" -> JavaFunction.NUMBER_OF_TEXT;
            case "TO_FLOATING" -> JavaFunction.DOUBLE_OF_TEXT;
            case "PARSE_NUMBER" -> JavaFunction.PARSE_NUMBER;
            case "PARSE_DATE" -> JavaFunction.PARSE_DATE;
            case "TO_DATE" -> JavaFunction.PARSE_ISO_OR_DATE;
            default -> null;
        };
        List<RexNode> operands = Expressions.operands(call);
        if (function == null || !Types.of(operands.get(0)).isText()) {
            return null;
        } else if (operands.size() == 1) {
            return new Conversion(function, null, false);
        }
        boolean wholeSeconds = false;
        for (RexNode cast = whole;
                !cast.equals(call);
                cast = Expressions.operands(cast).get(0)) {
            wholeSeconds |= Types.of(cast).equals(SqlType.DATE);
        }
        return Expressions.constantValue(operands.get(1)) instanceof Datum.Text format
                ? new Conversion(function, format.value(), wholeSeconds)
                : null;
    }

    private static String nameOf(RexNode expression) {
        return Expressions.meaning(expression) instanceof Meaning.Scalar scalar
                ? scalar.function().name()
                : "";
    }
}
