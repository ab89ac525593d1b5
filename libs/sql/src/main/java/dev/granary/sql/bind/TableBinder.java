package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Expressions;
import dev.granary.sql.algebra.Relations;
import dev.granary.sql.algebra.Scan;
import dev.granary.sql.algebra.Types;
import dev.granary.sql.grammar.OracleSqlParser.ColumnDefinitionContext;
import dev.granary.sql.grammar.OracleSqlParser.CompressionContext;
import dev.granary.sql.grammar.OracleSqlParser.CreateTableContext;
import dev.granary.sql.grammar.OracleSqlParser.FlashCacheContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierListContext;
import dev.granary.sql.grammar.OracleSqlParser.QueryContext;
import dev.granary.sql.grammar.OracleSqlParser.ValueContext;
import dev.granary.sql.parse.DataTypes;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.statement.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/** Binds CREATE TABLE. */
final class TableBinder {
    static final int MAX_COLUMNS = 1000;

    private final Binding binding;

    TableBinder(Binding binding) {
        this.binding = binding;
    }

    Statement bind(CreateTableContext create, ObjectName name) {
        Relation source =
                create.query() == null ? null : new QueryBinder(binding).bind(create.query(), Surroundings.NONE);
        List<Column> columns = create.forExchange() == null ? columns(create, source) : columnsForExchange(create);
        if (create.externalOrganization() != null) {
            CreateConstraints.requireOnlyNotNull(create.tableElement());
            return new ExternalBinder(binding).create(create, name, columns, source);
        }
        TableDefinition plain = TableDefinition.plain(name, columns);
        if (create.forExchange() != null) {
            TableDefinition model =
                    new TableResolver(binding).table(create.forExchange().qualifiedName());
            plain = plain.storedAs(
                    plain.compression(),
                    Encryption.tablespaceOf(binding.environment.snapshot(), model)
                            .orElse(null));
        }
        TableDefinition table = new PartitionBinder(binding).apply(create.tableProperty(), plain);
        return CreateConstraints.bind(
                binding,
                create.tableElement(),
                table,
                source == null ? null : new InsertBinder(binding).fill(table, columns, source.rel(), create.query()));
    }

    static Compression compression(CompressionContext clause) {
        if (clause.QUERY() != null) {
            return clause.LOW() != null ? Compression.QUERY_LOW : Compression.QUERY_HIGH;
        } else if (clause.ARCHIVE() != null) {
            return clause.HIGH() != null ? Compression.ARCHIVE_HIGH : Compression.ARCHIVE_LOW;
        }
        return clause.NOCOMPRESS() != null ? Compression.NONE : Compression.BASIC;
    }

    static FlashCachePolicy flashCache(FlashCacheContext clause) {
        return FlashCachePolicy.valueOf(clause.policy.getText().toUpperCase(Locale.ROOT));
    }

    static List<Column> columnsNamed(IdentifierListContext list, List<Column> columns) {
        List<Column> named = new ArrayList<>();
        for (IdentifierContext identifier : list.identifier()) {
            String name = Syntax.name(identifier);
            Column column = columns.stream()
                    .filter(candidate -> candidate.name().equals(name))
                    .findFirst()
                    .orElseThrow(() ->
                            Syntax.error(identifier, ErrorCode.INVALID_IDENTIFIER, "The table has no column " + name));
            if (named.contains(column)) {
                throw Syntax.error(identifier, ErrorCode.DUPLICATE_COLUMN, "Column " + name + " is named twice");
            }
            named.add(column);
        }
        return named;
    }

    static void requireDistinct(List<String> names, IntFunction<ParserRuleContext> where) {
        Set<String> seen = new HashSet<>();
        for (int i = 0; i < names.size(); i++) {
            if (!seen.add(names.get(i))) {
                throw Syntax.error(
                        where.apply(i), ErrorCode.DUPLICATE_COLUMN, "Two columns are called " + names.get(i));
            }
        }
    }

    private List<Column> columnsForExchange(CreateTableContext create) {
        if (!create.tableElement().isEmpty() || create.externalOrganization() != null) {
            throw Syntax.error(
                    create.forExchange(),
                    ErrorCode.INVALID_DEFINITION,
                    "A table FOR EXCHANGE is not external, and lists no columns");
        }
        new TableResolver(binding).seen(create.forExchange().qualifiedName(), "Table");
        List<Column> columns = new ArrayList<>();
        for (Column model : new TableResolver(binding)
                .table(create.forExchange().qualifiedName())
                .columns()) {
            columns.add(new Column(
                    columns.size() + 1, model.name(), model.type(), model.notNull(), null, model.encryption()));
        }
        return columns;
    }

    private List<Column> columns(CreateTableContext create, @Nullable Relation source) {
        List<ColumnDefinitionContext> elements = CreateConstraints.columnsOf(create.tableElement());
        int count = source == null ? elements.size() : source.fields().size();
        if (count == 0) {
            throw Syntax.error(create, ErrorCode.INVALID_DEFINITION, "A table needs a list of columns or AS SELECT");
        } else if (count > MAX_COLUMNS) {
            throw Syntax.error(
                    create, ErrorCode.LIMIT_EXCEEDED, "A table may have at most " + MAX_COLUMNS + " columns");
        } else if (!elements.isEmpty() && elements.size() != count) {
            throw Syntax.error(
                    elements.get(0),
                    ErrorCode.WRONG_COLUMN_COUNT,
                    "The list names " + elements.size() + " columns, but the query has " + count);
        }
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            SqlType selected = source == null ? null : selectedType(source, i, create.query());
            columns.add(
                    elements.isEmpty()
                            ? new Column(
                                    i + 1,
                                    Objects.requireNonNull(source)
                                            .fields()
                                            .get(i)
                                            .name(),
                                    Objects.requireNonNull(selected),
                                    isNotNullColumn(source.rel(), i),
                                    null)
                            : column(binding.newName(create.qualifiedName()), i + 1, elements.get(i), selected));
        }
        requireDistinct(
                columns.stream().map(Column::name).toList(),
                i -> elements.isEmpty() ? create.query() : elements.get(i));
        return columns;
    }

    private Column column(ObjectName table, int id, ColumnDefinitionContext definition, @Nullable SqlType selected) {
        if ((definition.dataType() == null) == (selected == null)) {
            throw Syntax.error(
                    definition,
                    ErrorCode.INVALID_DEFINITION,
                    selected == null
                            ? "A column needs a type"
                            : "With AS SELECT, a column takes its type from the query; use CAST there");
        }
        boolean notNull = definition.columnConstraint().stream().anyMatch(constraint -> constraint.NOT() != null);
        ValueContext defaultValue = definition.value();
        Column column = new Column(
                id,
                Syntax.name(definition.identifier()),
                selected != null ? selected : DataTypes.of(definition.dataType()),
                notNull,
                defaultValue == null ? null : Syntax.source(defaultValue),
                EncryptionClauses.ofColumn(definition, null));
        if (defaultValue != null) {
            DefaultBinder.check(binding, table, column, defaultValue);
        }
        return column;
    }

    static SqlType selectedType(Relation source, int index, QueryContext query) {
        RexNode column = Expressions.column(source.rel(), index);
        if (Expressions.isUntyped(column)) {
            throw Syntax.error(
                    query,
                    ErrorCode.INVALID_DEFINITION,
                    "Column " + source.fields().get(index).name() + " is only NULL; CAST it to a type");
        }
        return Syntax.at(query.start, Types.of(column)::requireStorable);
    }

    /** As in Oracle, a column that is selected unchanged keeps its NOT NULL. */
    private static boolean isNotNullColumn(RelNode relation, int index) {
        if (relation instanceof Scan scan) {
            return scan.table().columns().get(index).notNull();
        } else if (relation instanceof Project project) {
            return project.getProjects().get(index) instanceof RexInputRef column
                    && isNotNullColumn(project.getInput(), column.getIndex());
        } else if (relation instanceof Join join) {
            int leftWidth = Relations.width(join.getLeft());
            return index < leftWidth
                    ? !join.getJoinType().generatesNullsOnLeft() && isNotNullColumn(join.getLeft(), index)
                    : !join.getJoinType().generatesNullsOnRight()
                            && isNotNullColumn(join.getRight(), index - leftWidth);
        }
        return (relation instanceof Filter || relation instanceof Sort) && isNotNullColumn(relation.getInput(0), index);
    }
}
