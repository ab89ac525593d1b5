package dev.granary.sql.kafka;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.schema.TableHistory;
import dev.granary.model.segment.RowAddress;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.emit.Evaluator;
import dev.granary.sql.plan.PastTables;
import dev.granary.sql.statement.QueryPlan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;

/** The rows that came into a table or left it between two SCNs: its columns, then the SCN, the time, and 1 or -1. */
public final class ChangeScan implements Supplied.Origin {
    /** The SCNs after one and up to another. */
    public record Range(long after, long upTo) {}

    private static final List<SqlType> OWN_TYPES = List.of(SqlType.NUMBER, SqlType.TIMESTAMP, SqlType.NUMBER);

    private final TableDefinition table;
    private final List<RexNode> bounds;
    private final boolean twoWay;

    /** @param twoWay whether it is of the commits that both added and removed rows, or of all the others */
    public ChangeScan(TableDefinition table, RexNode after, RexNode upTo, boolean twoWay) {
        this.table = table;
        this.bounds = List.of(after, upTo);
        this.twoWay = twoWay;
    }

    /** The rows of some tables with the same columns, each followed by its address and the position of its table. */
    public static QueryPlan addressedRows(List<TableDefinition> tables) {
        List<RelNode> parts = new ArrayList<>();
        for (TableDefinition table : tables) {
            List<Column> columns = Stream.concat(table.columns().stream(), RowAddress.COLUMNS.stream())
                    .toList();
            RelNode rows = new Scan(
                    table.redefined(table.version(), table.name(), columns, table.declarations()),
                    null,
                    List.of(),
                    null);
            List<RexNode> values = new ArrayList<>(Expressions.columns(rows, columns.size()));
            values.add(Expressions.number(parts.size()));
            parts.add(Relations.project(rows, values));
        }
        RelNode all = parts.size() == 1 ? parts.get(0) : Relations.setOperation(SqlKind.UNION, true, parts);
        return new QueryPlan(all, Collections.nCopies(Relations.width(all), "VALUE"));
    }

    public TableDefinition table() {
        return table;
    }

    public boolean includes(TableHistory.Step step) {
        return twoWay == (!step.arrived().isEmpty() && !step.departed().isEmpty());
    }

    public Range range(Evaluator evaluator, long currentScn) {
        List<Long> scns = evaluator.evaluate(bounds).stream()
                .map(bound -> PastTables.scnOf(bound, currentScn))
                .toList();
        if (scns.get(0) > scns.get(1)) {
            throw new GranaryException(
                    ErrorCode.INVALID_SNAPSHOT,
                    "CHANGES would end at SCN %d, before its start at %d".formatted(scns.get(1), scns.get(0)));
        }
        return new Range(scns.get(0), scns.get(1));
    }

    @Override
    public List<SqlType> types() {
        return Stream.concat(table.columns().stream().map(Column::type), OWN_TYPES.stream())
                .toList();
    }

    @Override
    public List<RelNode> sources() {
        return List.of(new Scan(table, null, List.of(), null));
    }

    @Override
    public List<RelNode> queries() {
        return List.of();
    }

    @Override
    public String operation() {
        return twoWay ? "TABLE CHANGES TWO-WAY" : "TABLE CHANGES ONE-WAY";
    }

    @Override
    public String name() {
        return table.name().name();
    }
}
