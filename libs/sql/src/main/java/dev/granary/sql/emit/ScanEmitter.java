package dev.granary.sql.emit;

import dev.granary.model.catalog.Column;
import dev.granary.model.fragment.Star;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.type.Width;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.JoinedScan.Attribute;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.code.Code;
import dev.granary.sql.code.Widths;
import dev.granary.sql.function.Comparisons;
import dev.granary.sql.prune.ScanChoice;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Writes the reads of tables. */
final class ScanEmitter {
    private static final int MAX_COMPARED_ITEMS = 20;

    private final StageEmitter stages;
    private final FragmentText text;
    private final ExpressionEmitter expressions;

    ScanEmitter(StageEmitter stages, FragmentText text, ExpressionEmitter expressions) {
        this.stages = stages;
        this.text = text;
        this.expressions = expressions;
    }

    Block emit(ScanRead read) {
        return text.commonRowsOf(read).map(common -> fromCommon(read, common)).orElseGet(() -> fromTable(read));
    }

    private Block fromCommon(ScanRead read, ScanRead common) {
        Block shared = text.shared()
                .tableOf(common, () -> {
                    Block rows = fromTable(common);
                    return rows.with(Block.each(
                            common.needed().cardinality(),
                            i -> rows.column(common.needed().nth(i))));
                })
                .read(text);
        Block rows = meeting(
                read.over(common.attributes()).after(common).conditions(),
                shared.with(Block.each(
                        common.width(),
                        common.needed(),
                        i -> shared.column(common.needed().indexOf(i)))));
        return rows.with(Block.each(read.width(), read.needed(), i -> rows.column(read.among(common.attributes(), i))));
    }

    private Block fromTable(ScanRead read) {
        Scan scan = read.scan();
        ScanChoice choice = stages.choiceOf(scan);
        List<Column> columns = scan.table().columns();
        if (choice.segments().isEmpty()) {
            List<@Nullable Code> nulls = Block.each(columns.size(), read.needed(), i -> {
                Width width = choice.table().width(columns.get(i));
                return Code.of("NULL::" + width.type().engineName(), width);
            });
            return Block.reading("(SELECT " + Block.selectList(nulls) + " WHERE FALSE)", nulls, text.newAlias());
        }
        ImmutableBitSet used = read.used().get(0, columns.size());
        List<Integer> ids = (used.isEmpty() ? List.of(0) : used.toList())
                .stream().map(i -> columns.get(i).id()).toList();
        String alias = text.newAlias();
        List<Attribute> attributes = read.attributes();
        Star star = stages.stars()
                .starOf(scan, attributes.stream().map(Attribute::source).toList());
        List<@Nullable Code> values = Block.each(
                columns.size(),
                used,
                i -> Code.of(
                        alias + "." + TableRead.columnName(columns.get(i).id()),
                        choice.table().width(columns.get(i))));
        IntStream.range(0, attributes.size())
                .forEach(i -> values.add(Code.of(
                        alias + "." + Star.joinedName(i), attributes.get(i).width())));
        return meeting(
                read.conditions(),
                Block.of(
                        text.hole(cell -> stages.read(scan, ids, star, Objects.requireNonNull(cell), text)) + " "
                                + alias,
                        values));
    }

    private Block meeting(List<RexNode> conditions, Block rows) {
        return rows.and(conditions.stream()
                .flatMap(condition -> scanConditions(condition, rows).stream())
                .toList());
    }

    /** In a scan, the engine compares a computed value with each item of a list in turn. It hashes the rows of a query. */
    private List<String> scanConditions(RexNode condition, Block scan) {
        List<RexNode> operands = Expressions.operands(condition);
        if (Expressions.is(condition, Comparisons.IN)
                && operands.size() > MAX_COMPARED_ITEMS
                && !(operands.get(0) instanceof RexInputRef)
                && operands.stream().skip(1).allMatch(Expressions::isFixed)) {
            List<Code> values = operands.stream()
                    .map(operand -> expressions.emit(operand, scan.columns()).strict())
                    .toList();
            if (Widths.union(values).fits()) {
                List<Code> alike = Widths.comparable(values);
                return List.of("(%s IN (SELECT unnest([%s])))"
                        .formatted(alike.get(0).text(), Code.join(alike.subList(1, alike.size()), ", ")));
            }
        }
        return expressions.conditions(condition, scan.columns());
    }
}
