package dev.granary.sql.emit;

import static dev.granary.sql.emit.Block.each;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.Width;
import dev.granary.sql.algebra.Direction;
import dev.granary.sql.algebra.Existence;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Fence;
import dev.granary.sql.algebra.JoinedScan;
import dev.granary.sql.algebra.LateralJoin;
import dev.granary.sql.algebra.LateralJoins;
import dev.granary.sql.algebra.Let;
import dev.granary.sql.algebra.Meaning;
import dev.granary.sql.algebra.Recursion;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Rows;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Series;
import dev.granary.sql.algebra.Shared;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.algebra.WorkTable;
import dev.granary.sql.code.Call;
import dev.granary.sql.code.Code;
import dev.granary.sql.code.Literals;
import dev.granary.sql.code.Widths;
import dev.granary.sql.split.PartialAggregates;
import dev.granary.sql.star.Shortcuts;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Writes the relations of one fragment in the engine's SQL, with only the columns that are needed above them. */
final class RelationEmitter {
    private static final long MAX_SERIES = 1_000_000_000;

    private final StageEmitter stages;
    private final FragmentText text;
    private final FragmentInputs inputs;
    private final @Nullable Shortcuts shortcuts;
    private final Map<Integer, Code> outerColumns;
    private final Map<Integer, WithTable> workTables;
    private final ExpressionEmitter expressions;
    private final ScanEmitter scans;

    RelationEmitter(StageEmitter stages, FragmentText text, FragmentInputs inputs, @Nullable Shortcuts shortcuts) {
        this(stages, text, inputs, shortcuts, Map.of(), Map.of());
    }

    private RelationEmitter(
            StageEmitter stages,
            FragmentText text,
            FragmentInputs inputs,
            @Nullable Shortcuts shortcuts,
            Map<Integer, Code> outerColumns,
            Map<Integer, WithTable> workTables) {
        this.workTables = workTables;
        this.stages = stages;
        this.text = text;
        this.inputs = inputs;
        this.shortcuts = shortcuts;
        this.outerColumns = outerColumns;
        this.expressions = new ExpressionEmitter(
                text,
                stages.evaluator(),
                (use, visible) -> within(visible).open(use.query(), ImmutableBitSet.range(use.columns())),
                outerColumns);
        this.scans = new ScanEmitter(stages, text, expressions);
    }

    Block emit(RelNode relation, ImmutableBitSet needed) {
        if (relation instanceof Scan scan) {
            return scans.emit(ScanRead.of(scan, needed));
        } else if (relation instanceof JoinedScan scan) {
            return scans.emit(ScanRead.of(scan, List.of(), needed));
        } else if (relation instanceof Filter filter) {
            return filter(filter, needed);
        } else if (relation instanceof Project project) {
            return project(project, needed);
        } else if (relation instanceof Join join) {
            return join(join, needed);
        } else if (relation instanceof LateralJoin lateral) {
            return lateral(lateral, needed);
        } else if (relation instanceof Aggregate aggregate) {
            return aggregate(PartialAggregates.fromFinestGroups(aggregate), needed);
        } else if (relation instanceof Sort sort) {
            return sort(sort, needed);
        } else if (relation instanceof SetOp operation) {
            return setOperation(operation, needed);
        } else if (relation instanceof Fence fence) {
            // The engine moves no condition below an OFFSET.
            Block input = open(fence.getInput(), needed);
            text.allowAnyOrder();
            return nest(input.endingIn(" OFFSET 0"), Barriers.aboveFence(fence, input.columns()));
        } else if (relation instanceof Rows rows) {
            return rows(rows);
        } else if (relation instanceof Series series) {
            return series(series);
        } else if (relation instanceof Let let) {
            return new WorkTableEmitter(this, text).let(let, needed);
        } else if (relation instanceof Recursion recursion) {
            return new WorkTableEmitter(this, text).recursion(recursion);
        } else if (relation instanceof WorkTable table) {
            return Objects.requireNonNull(workTables.get(table.tableId())).read(text);
        } else if (relation instanceof Shared shared) {
            return text.shared()
                    .tableOf(shared, () -> open(shared.getInput(), ImmutableBitSet.range(Relations.width(shared))))
                    .read(text);
        }
        return inputs.read(relation, needed, text);
    }

    private Block filter(Filter filter, ImmutableBitSet needed) {
        RexNode condition = filter.getCondition();
        if (filter.getInput() instanceof JoinedScan scan
                && !Expressions.contains(condition, Meaning.Outer.class)
                && !Expressions.contains(condition, Meaning.SubQuery.class)) {
            return scans.emit(ScanRead.of(scan, RelOptUtil.conjunctions(condition), needed));
        }
        ImmutableBitSet used = needed.union(Expressions.columnsUsed(List.of(condition)));
        Block input = open(
                shorter(filter.getInput(), used, RelOptUtil.conjunctions(condition))
                        .orElse(filter.getInput()),
                used);
        Supplier<Block> tested = () -> {
            Block rows = joinable(input, condition);
            for (RexNode test : RelOptUtil.conjunctions(condition)) {
                Optional<Existence> exists = outerColumns.isEmpty() ? stages.asJoin(test) : Optional.empty();
                rows = exists.isPresent()
                        ? semiJoin(rows, exists.get())
                        : rows.and(expressions.conditions(test, rows.columns()));
            }
            return rows;
        };
        return shortcuts == null ? tested.get() : shortcuts.within(filter, tested);
    }

    /**
     * Given EXISTS, the engine would find the outer rows' different keys, join those, and join the outcome again. NOT EXISTS
     * is left so, since only then do the keys spare it reading all of the other rows.
     */
    private Block semiJoin(Block outer, Existence exists) {
        ImmutableBitSet keys = Expressions.columnsUsed(exists.ties());
        RelNode rows = shorter(exists.rows(), keys.union(Expressions.columnsUsed(exists.conditions())), exists.ties())
                .orElse(exists.rows());
        Block candidates = open(Relations.filter(rows, exists.conditions()), keys);
        Block inner = nest(candidates, each(Relations.width(rows), keys, candidates::column));
        List<String> on = expressions.conditions(
                Expressions.and(exists.joinConditions(outer.columns().size())), beside(outer, inner));
        return Block.of(
                        "(%s SEMI JOIN %s ON %s)".formatted(outer.from(), inner.from(), String.join(" AND ", on)),
                        outer.columns())
                .and(outer.where());
    }

    private Optional<RelNode> shorter(RelNode rows, ImmutableBitSet needed, List<RexNode> conditionsAbove) {
        return shortcuts == null ? Optional.empty() : shortcuts.shorten(rows, needed, conditionsAbove);
    }

    /** A block that more can be merged into. */
    Block open(RelNode relation, ImmutableBitSet needed) {
        Block block = emit(relation, needed);
        if (block.tail().isEmpty()) {
            return block;
        }
        Block ended = nest(block, block.columns());
        return block.isLimited() ? nest(ended, Barriers.aboveLimit(ended.columns())) : ended;
    }

    /**
     * The engine hashes on a computed correlation, as in {@code b.id = a.id + 1}, only if the FROM clause is a join.
     * Otherwise it compares every row with every outer row.
     */
    private Block joinable(Block block, RexNode condition) {
        boolean computed = RelOptUtil.conjunctions(condition).stream()
                .anyMatch(part -> Expressions.contains(part, Meaning.Outer.class)
                        && Expressions.contains(part, Meaning.Scalar.class));
        return computed
                ? Block.of("(" + block.from() + " CROSS JOIN (SELECT 1) " + text.newAlias() + ")", block.columns())
                        .and(block.where())
                : block;
    }

    private Block nest(Block block, List<@Nullable Code> values) {
        return Block.reading("(" + block.select(values) + ")", values, text.newAlias());
    }

    private RelationEmitter within(Map<Integer, Code> visible) {
        return new RelationEmitter(stages, text, inputs, shortcuts, visible, workTables);
    }

    RelationEmitter seeing(WorkTable table, WithTable written) {
        Map<Integer, WithTable> visible = new HashMap<>(workTables);
        visible.put(table.tableId(), written);
        return new RelationEmitter(stages, text, inputs, shortcuts, outerColumns, visible);
    }

    private Block series(Series series) {
        Code last = Expressions.isFixed(series.last())
                ? Literals.of(BigDecimal.valueOf(
                        stages.evaluator().rowCount(series.last()).orElse(0)))
                : expressions.emit(series.last(), List.of());
        Code checked = last.failWhen(
                "$0 > " + MAX_SERIES, ErrorCode.LIMIT_EXCEEDED, "At most " + MAX_SERIES + " rows can be generated");
        BigDecimal most = last.magnitude().min(BigDecimal.valueOf(MAX_SERIES)).setScale(0, RoundingMode.DOWN);
        List<@Nullable Code> number =
                each(1, ImmutableBitSet.of(0), i -> Code.of("n", new Width(PhysicalType.INT64, most)));
        return Block.reading(
                "(SELECT %s FROM range(1, CAST(floor(greatest(%s, 0)) AS BIGINT) + 1) numbers(n))"
                        .formatted(Block.selectList(number), checked.text()),
                number,
                text.newAlias());
    }

    private Block project(Project project, ImmutableBitSet needed) {
        List<RexNode> all = project.getProjects();
        List<RexNode> used = needed.toList().stream().map(all::get).toList();
        boolean onlyColumns = used.stream().allMatch(RexInputRef.class::isInstance);
        Block input = onlyColumns
                ? emit(project.getInput(), Expressions.columnsUsed(used))
                : open(project.getInput(), Expressions.columnsUsed(used));
        List<@Nullable Code> values = each(all.size(), needed, i -> expressions.emit(all.get(i), input.columns()));
        return onlyColumns ? input.with(values) : nest(input, values);
    }

    private Block join(Join join, ImmutableBitSet needed) {
        JoinRelType type = join.getJoinType();
        JoinConditions on = new JoinConditions(join);
        if (on.needLateralJoin()) {
            return emit(
                    LateralJoins.inPlaceOf(
                            text::newOuterId, join.getLeft(), join.getRight(), type, join.getCondition()),
                    needed);
        }
        Optional<RelNode> shorter = type == JoinRelType.INNER ? shorter(join, needed, List.of()) : Optional.empty();
        if (shorter.isPresent()) {
            return emit(shorter.get(), needed);
        }
        int leftWidth = Relations.width(join.getLeft());
        ImmutableBitSet tested = stages.joinSides().keysToTest(join);
        ImmutableBitSet used = needed.union(tested).union(Expressions.columnsUsed(List.of(join.getCondition())));
        Block left = side(join.getLeft(), used.get(0, leftWidth), type.generatesNullsOnLeft());
        Block right = side(join.getRight(), rightPart(used, leftWidth), type.generatesNullsOnRight());
        List<@Nullable Code> columns = beside(left, right);
        List<String> conditions = on.emit(expressions, columns);
        String from = type == JoinRelType.INNER
                ? left.from() + " CROSS JOIN " + right.from()
                : left.from() + " " + type + " JOIN " + right.from() + " ON "
                        + (conditions.isEmpty() ? "TRUE" : String.join(" AND ", conditions));
        return Block.of("(" + from + ")", columns)
                .and(left.where())
                .and(right.where())
                .and(type == JoinRelType.INNER ? conditions : List.of())
                .and(tested.toList().stream()
                        .map(key ->
                                "(" + Objects.requireNonNull(columns.get(key)).text() + " IS NOT NULL)")
                        .toList());
    }

    /** The conditions of a side that is padded with NULLs must apply before the join, so they cannot join the block's WHERE. */
    private Block side(RelNode relation, ImmutableBitSet needed, boolean padded) {
        Block block = open(relation, needed);
        return padded && !block.where().isEmpty() ? nest(block, block.columns()) : block;
    }

    private Block lateral(LateralJoin lateral, ImmutableBitSet needed) {
        int leftWidth = Relations.width(lateral.getLeft());
        Block left = open(
                lateral.getLeft(),
                needed.get(0, leftWidth)
                        .union(ImmutableBitSet.of(lateral.columnsByOuterId().values())));
        Map<Integer, Code> visible = new HashMap<>(outerColumns);
        lateral.columnsByOuterId().forEach((id, column) -> visible.put(id, left.column(column)));
        Block rows = within(visible).open(lateral.getRight(), rightPart(needed, leftWidth));
        Block right = nest(rows, rows.columns());
        String from = "(" + left.from() + (lateral.isOuter() ? " LEFT" : " INNER") + " JOIN LATERAL " + right.from()
                + " ON TRUE)";
        return Block.of(from, beside(left, right)).and(left.where());
    }

    private Block aggregate(Aggregate aggregate, ImmutableBitSet needed) {
        int keys = aggregate.getGroupCount();
        List<AggregateCall> calls = aggregate.getAggCallList();
        ImmutableBitSet.Builder used = aggregate.getGroupSet().rebuild();
        rightPart(needed, keys).forEach(call -> used.addAll(calls.get(call).getArgList()));
        Block input = open(aggregate.getInput(), used.build());
        if (keys > 0) {
            text.groups(stages.rowsOf(aggregate.getInput()), calls.size());
        }
        if (input.from().contains(" JOIN ")
                || aggregate.getGroupSets().size() > 1
                || aggregate.getGroupSet().toList().stream()
                                .map(input::column)
                                .distinct()
                                .count()
                        < keys) {
            // Keys that are the same column underneath must stay apart, since a grouping set may have only one of them.
            // And DuckDB 1.5 can lose a column between joins and a grouping that stands right on them.
            input = nest(input, input.columns());
        }
        Block rows = input;
        List<@Nullable Code> values = each(
                keys + calls.size(), needed, i -> i < keys ? rows.column(i) : aggregateCall(calls.get(i - keys), rows));
        if (keys == 0) {
            values.add(Code.of("count(*)", PhysicalType.INT64));
        }
        List<String> sets = aggregate.getGroupSets().stream()
                .map(set -> Code.join(set.toList().stream().map(rows::column).toList(), ", "))
                .toList();
        String grouping = sets.size() == 1
                ? sets.get(0)
                : sets.stream().collect(Collectors.joining("), (", "GROUPING SETS ((", "))"));
        Block grouped = nest(rows.endingIn(keys == 0 ? "" : " GROUP BY " + grouping), values);
        return grouped.with(grouped.columns().subList(0, keys + calls.size()));
    }

    private Code aggregateCall(AggregateCall call, Block input) {
        List<Code> arguments = call.getArgList().stream().map(input::column).toList();
        return Relations.functionOf(call)
                .emit()
                .apply(new Call(
                        arguments,
                        Types.of(call.type),
                        text::uses,
                        (name, list) -> name + "(" + (call.isDistinct() ? "DISTINCT " : "") + list + ")"));
    }

    private Block sort(Sort sort, ImmutableBitSet needed) {
        List<RelFieldCollation> keys = sort.getCollation().getFieldCollations();
        Block input = open(
                sort.getInput(),
                needed.union(ImmutableBitSet.of(sort.getCollation().getKeys())));
        StringJoiner order = new StringJoiner(", ", " ORDER BY ", "").setEmptyValue("");
        keys.forEach(key -> order.add(
                Barriers.sortKey(sort, key, input.column(key.getFieldIndex())).text()
                        + Direction.of(key).sql()));
        OptionalLong offset =
                sort.offset == null ? OptionalLong.of(0) : stages.evaluator().rowCount(sort.offset);
        OptionalLong fetch =
                sort.fetch == null ? OptionalLong.of(0) : stages.evaluator().rowCount(sort.fetch);
        if (offset.isEmpty() || fetch.isEmpty()) {
            return input.endingIn(" LIMIT 0");
        }
        return input.endingIn(order
                + (sort.fetch == null ? "" : " LIMIT " + fetch.getAsLong())
                + (sort.offset == null ? "" : " OFFSET " + offset.getAsLong()));
    }

    private Block setOperation(SetOp operation, ImmutableBitSet needed) {
        int width = Relations.width(operation);
        ImmutableBitSet used = operation instanceof Union && operation.all ? needed : ImmutableBitSet.range(width);
        List<Block> branches =
                operation.getInputs().stream().map(input -> open(input, used)).toList();
        List<@Nullable Code> common = each(
                width,
                used,
                i -> Code.of(
                        "",
                        Widths.common(branches.stream()
                                .map(branch -> branch.column(i))
                                .toList())));
        String query = branches.stream()
                .map(branch -> "("
                        + branch.select(each(
                                width,
                                used,
                                i -> branch.column(i)
                                        .as(Objects.requireNonNull(common.get(i))
                                                .type())))
                        + ")")
                .collect(Collectors.joining(" " + operation.kind + (operation.all ? " ALL " : " "), "(", ")"));
        return Block.reading(query, common, text.newAlias());
    }

    private Block rows(Rows rows) {
        int width = Relations.width(rows);
        List<List<Code>> values = rows.values().stream()
                .map(row -> row.stream()
                        .map(value -> expressions.emit(value, List.of()).strict())
                        .toList())
                .toList();
        List<@Nullable Code> common = each(
                width,
                ImmutableBitSet.range(width),
                i -> Code.of(
                        "", Widths.common(values.stream().map(row -> row.get(i)).toList())));
        String query = values.stream()
                .map(row -> Code.join(
                        IntStream.range(0, width)
                                .mapToObj(i -> row.get(i)
                                        .as(Objects.requireNonNull(common.get(i))
                                                .type()))
                                .toList(),
                        ", "))
                .collect(Collectors.joining("), (", "(VALUES (", "))"));
        Block block = Block.reading(query, common, text.newAlias());
        return Block.of(
                block.from()
                        + IntStream.range(0, width)
                                .mapToObj(Block::columnName)
                                .collect(Collectors.joining(", ", "(", ")")),
                block.columns());
    }

    private static List<@Nullable Code> beside(Block left, Block right) {
        List<@Nullable Code> columns = new ArrayList<>(left.columns());
        columns.addAll(right.columns());
        return columns;
    }

    private static ImmutableBitSet rightPart(ImmutableBitSet columns, int leftWidth) {
        return columns.except(ImmutableBitSet.range(leftWidth)).shift(-leftWidth);
    }
}
