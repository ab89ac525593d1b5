package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.partition.PartitionName;
import dev.granary.model.security.Policy;
import dev.granary.model.segment.RowAddress;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.grammar.OracleSqlParser.ColumnListContext;
import dev.granary.sql.grammar.OracleSqlParser.DmlTargetContext;
import dev.granary.sql.grammar.OracleSqlParser.PartitionSelectorContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.TableAliasContext;
import dev.granary.sql.grammar.OracleSqlParser.TableNameContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.QueryPlan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * The table that a statement changes.
 *
 * @param qualifier what may stand before its columns' names
 */
record DmlTarget(TableDefinition table, @Nullable PartitionName partition, Relation.Field qualifier) {
    static DmlTarget of(Binding binding, DmlTargetContext written) {
        TableAliasContext alias = written.tableAlias();
        return of(binding, written.tableName(), written.partitionSelector(), alias == null ? null : alias.aliasName());
    }

    static DmlTarget of(
            Binding binding,
            TableNameContext written,
            @Nullable PartitionSelectorContext selector,
            @Nullable ParserRuleContext alias) {
        TableResolver resolver = new TableResolver(binding);
        TableDefinition table = resolver.table(written.qualifiedName());
        ObjectName name = Syntax.objectName(written.qualifiedName(), binding.schema());
        return new DmlTarget(
                table,
                resolver.partition(table, selector),
                alias == null
                        ? new Relation.Field(name.schema(), name.name(), "", false)
                        : new Relation.Field(null, Syntax.name(alias), "", false));
    }

    /**
     * The rows that a statement may change: the masks of any columns, then the table's columns, and then those of each
     * row's address. A column that has a mask is left without a name.
     */
    Relation rows(Binding binding, Set<Policy.Action> actions) {
        List<Column> columns = Stream.concat(table.columns().stream(), RowAddress.COLUMNS.stream())
                .toList();
        TableDefinition addressed = table.redefined(table.version(), table.name(), columns, table.declarations());
        PolicyBinder.Guarded guarded =
                new PolicyBinder(binding).guard(table, new Scan(addressed, partition, List.of(), null), actions);
        List<String> names = new ArrayList<>();
        guarded.masks()
                .keySet()
                .forEach(position -> names.add(columns.get(position).name()));
        for (int i = 0; i < columns.size(); i++) {
            names.add(
                    guarded.masks().containsKey(i)
                            ? Relation.Field.HIDDEN
                            : columns.get(i).name());
        }
        List<RexNode> values = Compose.concat(
                List.copyOf(guarded.masks().values()), Expressions.columns(guarded.rows(), columns.size()));
        return Relation.of(Relations.project(guarded.rows(), values), names)
                .calledBy(qualifier.schema(), Objects.requireNonNull(qualifier.table()));
    }

    /** Where the table's columns start in a relation that ends in {@link #rows}. */
    int offsetIn(Relation rows) {
        return rows.fields().size()
                - RowAddress.COLUMNS.size()
                - table.columns().size();
    }

    /** Just the scan of {@link #rows} within a query, with the conditions that have been pushed down to it. */
    static QueryPlan scanIn(QueryPlan query) {
        List<Scan> found = new ArrayList<>();
        Relations.walk(query.root(), node -> {
            if (node instanceof Scan scan
                    && scan.table().columns().indexOf(RowAddress.POSITION) == Relations.width(scan) - 1) {
                found.add(scan);
            }
        });
        Scan scan = found.get(0);
        return new QueryPlan(
                Relations.project(scan, List.of(Expressions.column(scan, Relations.width(scan) - 1))),
                List.of("POSITION"));
    }

    /** The columns of a list, or all of them. */
    List<Column> columns(@Nullable ColumnListContext list) {
        if (list == null) {
            return table.columns();
        }
        List<Column> named = new ArrayList<>();
        list.qualifiedName().forEach(name -> named.add(column(name, named)));
        return named;
    }

    Column column(QualifiedNameContext written, Collection<Column> alreadyNamed) {
        List<String> parts = Syntax.names(written.identifier());
        Column column = table.column(parts.get(parts.size() - 1))
                .filter(found -> qualifier.belongsTo(parts.subList(0, parts.size() - 1)))
                .orElseThrow(() -> Syntax.error(
                        written,
                        ErrorCode.INVALID_IDENTIFIER,
                        "Table " + table.name() + " has no column " + String.join(".", parts)));
        if (alreadyNamed.contains(column)) {
            throw Syntax.error(written, ErrorCode.DUPLICATE_COLUMN, "Column " + column.name() + " is named twice");
        }
        return column;
    }
}
