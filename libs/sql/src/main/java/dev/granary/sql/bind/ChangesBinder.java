package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.schema.Constraint;
import dev.granary.model.security.Policy;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Supplied;
import dev.granary.sql.function.AggregateFunctions;
import dev.granary.sql.grammar.OracleSqlParser.ChangeKeyContext;
import dev.granary.sql.grammar.OracleSqlParser.ChangeRangeContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierListContext;
import dev.granary.sql.grammar.OracleSqlParser.ValueContext;
import dev.granary.sql.kafka.ChangeScan;
import dev.granary.sql.parse.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Binds CHANGES. Policies and masks come first, so the changes are those of the table as the reader sees it. */
final class ChangesBinder {
    private static final List<String> OWN_COLUMNS = List.of("OPERATION$", "CSCN$", "COMMIT_TIMESTAMP$");
    private static final SqlType OPERATION = SqlType.of(SqlType.Kind.VARCHAR2, 2);

    private final Binding binding;
    private final TableDefinition table;
    private final int width;

    ChangesBinder(Binding binding, TableDefinition table) {
        this.binding = binding;
        this.table = table;
        this.width = table.columns().size();
    }

    /** The columns of a list, or else those of the primary key, if there is one. */
    static List<Integer> keyIds(TableDefinition table, @Nullable IdentifierListContext list) {
        if (list == null) {
            return table.declarations().constraints().stream()
                    .filter(constraint -> constraint.kind() == Constraint.Kind.PRIMARY_KEY)
                    .flatMap(constraint -> constraint.columnIds().stream())
                    .toList();
        }
        TableBinder.requireDistinct(Syntax.names(list.identifier()), list::identifier);
        List<Integer> ids = new ArrayList<>();
        for (IdentifierContext name : list.identifier()) {
            Column column = column(table, name);
            if (column.type().isLob()) {
                throw Syntax.error(name, ErrorCode.KEY_ON_LOB, "A key cannot have a column of type " + column.type());
            }
            ids.add(column.id());
        }
        return ids;
    }

    static Column column(TableDefinition table, IdentifierContext written) {
        String name = Syntax.name(written);
        return table.column(name)
                .orElseThrow(() -> Syntax.error(
                        written, ErrorCode.INVALID_IDENTIFIER, "Table " + table.name() + " has no column " + name));
    }

    List<Integer> keyIds(@Nullable ChangeKeyContext clause) {
        return clause != null && clause.WITHOUT() != null
                ? List.of()
                : keyIds(table, clause == null ? null : clause.identifierList());
    }

    Relation bind(ChangeRangeContext clause) {
        if (binding.clearance.home != null) {
            // They would not take on the table's policies and encryption.
            throw Syntax.unsupported(clause, "CHANGES in a materialized view or a policy");
        }
        RexNode after = scn(clause.after);
        RexNode upTo = clause.upTo == null ? Expressions.scn() : scn(clause.upTo);
        RelNode oneWay = visible(new ChangeScan(table, after, upTo, false));
        RelNode twoWay = net(visible(new ChangeScan(table, after, upTo, true)));
        return Relation.of(
                Compose.unionAll(named(oneWay, List.of()), named(twoWay, keyIds(clause.changeKey()))),
                Compose.concat(
                        OWN_COLUMNS, table.columns().stream().map(Column::name).toList()));
    }

    private RexNode scn(ValueContext written) {
        return binding.conversions.toExact(
                ExpressionBinder.standalone(binding, Clause.constant("CHANGES")).bind(written));
    }

    private RelNode visible(ChangeScan scan) {
        return new PolicyBinder(binding)
                .guard(table, new Supplied(scan), Set.of(Policy.Action.SELECT))
                .masked();
    }

    /** Without the rows that one commit took out and put back as they were. */
    private RelNode net(RelNode rows) {
        List<RexNode> alike = Expressions.columns(rows, width + 1);
        RexNode sign = signOf(rows);
        RexNode gained = Compose.window(AggregateFunctions.SUM, List.of(sign), alike, List.of());
        RelNode counted = Compose.extended(
                rows, List.of(gained, Compose.rowNumber(Compose.concat(alike, List.of(sign)), List.of())));
        RexNode surplus =
                binding.arithmetic.multiply(signOf(counted), Expressions.column(counted, Relations.width(rows)));
        return Compose.narrowed(
                Compose.where(counted, Expressions.not(Compose.above(Compose.lastColumn(counted), surplus))),
                Relations.width(rows));
    }

    /** Where a commit removed one row with a key and added one, the two are an update. */
    private RelNode named(RelNode rows, List<Integer> keyIds) {
        RexNode sign = signOf(rows);
        RexNode scn = Expressions.column(rows, width);
        RexNode arrived = Compose.above(sign, Compose.ZERO);
        RexNode operation = Compose.either(binding, arrived, code("I"), code("D"));
        if (!keyIds.isEmpty()) {
            List<RexNode> key = Compose.concat(
                    List.of(scn),
                    keyIds.stream()
                            .map(id -> Expressions.column(rows, table.indexOf(id)))
                            .toList());
            RexNode paired = Expressions.and(List.of(
                    Compose.equal(
                            Compose.window(AggregateFunctions.COUNT, List.of(), key, List.of()), Expressions.number(2)),
                    Compose.equal(
                            Compose.window(AggregateFunctions.SUM, List.of(sign), key, List.of()), Compose.ZERO)));
            operation = Compose.either(
                    binding, paired, Compose.either(binding, arrived, code("UN"), code("UO")), operation);
        }
        return Relations.project(
                rows,
                Compose.concat(
                        List.of(operation, scn, Expressions.column(rows, width + 1)),
                        Expressions.columns(rows, width)));
    }

    private RexNode signOf(RelNode rows) {
        return Expressions.column(rows, width + 2);
    }

    private static RexNode code(String operation) {
        return Expressions.constant(Datum.of(operation), OPERATION);
    }
}
