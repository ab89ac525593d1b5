package dev.granary.sql.bind;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.partition.Division;
import dev.granary.model.partition.Partitioning;
import dev.granary.model.schema.Attribute;
import dev.granary.model.schema.Constraint;
import dev.granary.model.schema.Index;
import dev.granary.model.schema.SchemaNames;
import dev.granary.model.type.Datum;
import dev.granary.sql.grammar.OracleSqlParser.AlterIndexContext;
import dev.granary.sql.grammar.OracleSqlParser.ColumnReferenceContext;
import dev.granary.sql.grammar.OracleSqlParser.DropIndexContext;
import dev.granary.sql.grammar.OracleSqlParser.GlobalPartitioningContext;
import dev.granary.sql.grammar.OracleSqlParser.IdentifierContext;
import dev.granary.sql.grammar.OracleSqlParser.IndexActionContext;
import dev.granary.sql.grammar.OracleSqlParser.IndexDefinitionContext;
import dev.granary.sql.grammar.OracleSqlParser.IndexKeyContext;
import dev.granary.sql.grammar.OracleSqlParser.IndexPartContext;
import dev.granary.sql.grammar.OracleSqlParser.IndexPartitionContext;
import dev.granary.sql.grammar.OracleSqlParser.IndexPropertyContext;
import dev.granary.sql.grammar.OracleSqlParser.IndexStorageContext;
import dev.granary.sql.grammar.OracleSqlParser.IndexSubpartitionContext;
import dev.granary.sql.grammar.OracleSqlParser.MakeIndexUnusableContext;
import dev.granary.sql.grammar.OracleSqlParser.PartitionValueContext;
import dev.granary.sql.grammar.OracleSqlParser.QualifiedNameContext;
import dev.granary.sql.grammar.OracleSqlParser.RebuildIndexContext;
import dev.granary.sql.grammar.OracleSqlParser.RenameIndexContext;
import dev.granary.sql.grammar.OracleSqlParser.StoreIndexContext;
import dev.granary.sql.grammar.OracleSqlParser.UsingIndexContext;
import dev.granary.sql.parse.Syntax;
import dev.granary.sql.schema.IndexRules;
import dev.granary.sql.schema.SchemaDraft;
import dev.granary.sql.schema.TableDraft;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** Binds CREATE, ALTER and DROP INDEX, and a key's USING INDEX. */
final class IndexBinder {
    private static final int MAX_PARTITIONS = 1024;

    private final Binding binding;
    private final SchemaDraft schema;
    private final Snapshot snapshot;

    IndexBinder(Binding binding, SchemaDraft schema) {
        this.binding = binding;
        this.schema = schema;
        this.snapshot = binding.environment.snapshot();
    }

    void create(IndexDefinitionContext create) {
        if (create.IF() == null || ownerOf(create.name).isEmpty()) {
            create(create, schema.table(new TableResolver(binding).table(create.table)));
        }
    }

    void drop(DropIndexContext drop) {
        if (drop.IF() == null || ownerOf(drop.qualifiedName()).isPresent()) {
            change(drop.qualifiedName(), (table, index) -> new IndexRules(schema, table).drop(index));
        }
    }

    void alter(AlterIndexContext alter) {
        change(alter.qualifiedName(), (table, index) -> {
            IndexRules rules = new IndexRules(schema, table);
            IndexActionContext action = alter.indexAction();
            if (action instanceof RenameIndexContext rename) {
                rules.rename(index, Syntax.name(rename.identifier()));
            } else if (action instanceof MakeIndexUnusableContext unusable) {
                rules.makeUnusable(index, parts(rules, index, unusable.indexPart()));
            } else if (action instanceof RebuildIndexContext rebuild) {
                List<Integer> parts = parts(rules, index, rebuild.indexPart());
                requireSmallestPart(table, index, rebuild.indexPart());
                Long tablespace = tablespace(rebuild.indexStorage());
                rules.rebuild(rules.move(index, rebuild.indexPart() == null ? tablespace : null), parts);
            } else {
                tablespace(((StoreIndexContext) action).indexStorage());
            }
        });
    }

    /** The name of the index that a key is to use, having made it if need be; null if any will do. */
    @Nullable
    String using(TableDraft table, Constraint key, UsingIndexContext clause) {
        if (clause.existingIndex() != null) {
            return Syntax.name(clause.existingIndex().plainName());
        } else if (clause.indexDefinition() != null) {
            if (!Syntax.objectName(clause.indexDefinition().table, binding.schema())
                    .equals(table.original().name())) {
                throw Syntax.error(clause, ErrorCode.INVALID_DEFINITION, "A key's index must be on its own table");
            }
            return create(clause.indexDefinition(), table);
        }
        Index plain = IndexRules.implicitFor(key);
        if (clause.indexProperty().isEmpty()
                || table.definition().declarations().indexes().stream()
                        .anyMatch(index -> !index.bitmap() && index.keys().equals(plain.keys()))) {
            return null;
        }
        new IndexRules(schema, table).add(withProperties(plain, table, clause.indexProperty()), true);
        return plain.name();
    }

    private String create(IndexDefinitionContext create, TableDraft table) {
        if (create.BITMAP() == null && create.FROM() != null) {
            throw Syntax.error(create, ErrorCode.SYNTAX_ERROR, "Only a BITMAP index can have a FROM");
        }
        ObjectName name = Syntax.objectName(create.name, table.original().name().schema());
        if (!name.schema().equals(table.original().name().schema())) {
            throw Syntax.unsupported(create.name, "An index in another schema than its table's");
        }
        List<Attribute> joined =
                create.FROM() == null ? List.of() : AttributeBinder.ofIndex(binding, table.definition(), create);
        List<Index.Key> keys = joined.isEmpty()
                ? keysOf(create, table)
                : joined.stream()
                        .flatMap(attribute -> attribute.path().get(0).fromColumnIds().stream())
                        .distinct()
                        .map(id -> new Index.Key(id, false))
                        .toList();
        Index index = withProperties(
                Index.plain(name.name(), keys, create.UNIQUE() != null, false), table, create.indexProperty());
        if (create.BITMAP() != null && index.global() != null) {
            throw Syntax.error(create, ErrorCode.INVALID_DEFINITION, "A bitmap index cannot be partitioned by GLOBAL");
        }
        boolean usable = create.indexProperty().stream().allMatch(property -> property.UNUSABLE() == null);
        new IndexRules(schema, table).add(create.BITMAP() == null ? index : index.asBitmap(joined), usable);
        return name.name();
    }

    private static List<Index.Key> keysOf(IndexDefinitionContext create, TableDraft table) {
        List<Index.Key> keys = new ArrayList<>();
        for (IndexKeyContext key : create.indexKey()) {
            if (!(ExpressionBinder.solePrimary(key.value()) instanceof ColumnReferenceContext written)
                    || written.qualifiedName().identifier().size() > 1) {
                throw Syntax.unsupported(key, "A function-based index");
            }
            Column column = Syntax.at(
                    key.start,
                    () -> table.column(Syntax.name(written.qualifiedName().identifier(0))));
            if (keys.stream().anyMatch(earlier -> earlier.columnId() == column.id())) {
                throw Syntax.error(key, ErrorCode.DUPLICATE_COLUMN, "Column " + column.name() + " is named twice");
            }
            keys.add(new Index.Key(column.id(), key.DESC() != null));
        }
        return keys;
    }

    private Index withProperties(Index plain, TableDraft table, List<IndexPropertyContext> properties) {
        List<IndexPropertyContext> scopes = properties.stream()
                .filter(property -> property.LOCAL() != null || property.GLOBAL() != null)
                .toList();
        if (scopes.size() > 1) {
            throw Syntax.error(scopes.get(1), ErrorCode.SYNTAX_ERROR, "An index can be LOCAL or GLOBAL only once");
        }
        IndexPropertyContext scope = scopes.isEmpty() ? null : scopes.get(0);
        GlobalPartitioningContext global = scope == null ? null : scope.globalPartitioning();
        return new Index(
                plain.name(),
                plain.keys(),
                plain.unique(),
                plain.implicit(),
                scope != null && scope.LOCAL() != null,
                global == null ? null : global(global, plain, table.definition()),
                scope == null
                        ? Map.of()
                        : localNames(scope.indexPartition(), table.original().partitioning()),
                tablespace(properties.stream()
                        .map(IndexPropertyContext::indexStorage)
                        .filter(Objects::nonNull)
                        .toList()),
                List.of(),
                false,
                List.of());
    }

    private Map<String, String> localNames(List<IndexPartitionContext> written, Partitioning partitioning) {
        Map<String, String> names = new HashMap<>();
        if (written.isEmpty() || partitioning.method() == Partitioning.Method.NONE) {
            return names;
        }
        Division partitions = partitioning.division();
        requireCount(written, partitions.size());
        for (int i = 0; i < written.size(); i++) {
            tablespace(written.get(i).indexStorage());
            alias(names, partitions.name(i), written.get(i).identifier());
            List<IndexSubpartitionContext> below = written.get(i).indexSubpartition();
            if (!below.isEmpty()) {
                requireCount(
                        below,
                        partitions.hasSubpartitions() ? partitions.leaves(i).size() : 0);
            }
            for (int j = 0; j < below.size(); j++) {
                tablespace(below.get(j).indexStorage());
                alias(names, partitions.leaves(i).get(j).name(), below.get(j).identifier());
            }
        }
        requireDistinct(
                IntStream.range(0, written.size())
                        .mapToObj(i -> names.getOrDefault(partitions.name(i), partitions.name(i)))
                        .toList(),
                written.get(0));
        return names;
    }

    private static void alias(Map<String, String> names, String own, @Nullable IdentifierContext given) {
        if (given != null && !Syntax.name(given).equals(own)) {
            names.put(own, Syntax.name(given));
        }
    }

    private static void requireCount(List<? extends ParserRuleContext> written, int expected) {
        if (written.size() != expected) {
            throw Syntax.error(
                    written.get(0),
                    ErrorCode.LOCAL_INDEX_PARTITION_COUNT,
                    "The index lists %d partitions where the table has %d".formatted(written.size(), expected));
        }
    }

    private Index.Global global(GlobalPartitioningContext clause, Index index, TableDefinition table) {
        List<Column> key = TableBinder.columnsNamed(clause.key, table.columns());
        if (Collections.indexOfSubList(
                        index.columnIds(), key.stream().map(Column::id).toList())
                != 0) {
            throw Syntax.error(
                    clause.key,
                    ErrorCode.GLOBAL_INDEX_NOT_PREFIXED,
                    "A global index must be partitioned by its first columns");
        }
        boolean hash = clause.HASH() != null;
        List<IndexPartitionContext> written = clause.indexPartition();
        if (!hash && written.isEmpty()) {
            throw Syntax.error(clause, ErrorCode.INVALID_DEFINITION, "RANGE needs a list of partitions");
        }
        int count = written.isEmpty()
                ? Syntax.integer(clause.NUMBER_LITERAL().getSymbol(), 1, MAX_PARTITIONS, "The number of partitions")
                : written.size();
        List<String> names = new ArrayList<>();
        List<List<Datum>> bounds = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            IndexPartitionContext partition = written.isEmpty() ? null : written.get(i);
            names.add(
                    partition == null || partition.identifier() == null
                            ? "SYS_P" + (i + 1)
                            : Syntax.name(partition.identifier()));
            bounds.add(partition == null ? List.of() : bound(partition, hash ? List.of() : key));
            if (!hash && i > 0 && compare(bounds.get(i - 1), bounds.get(i)) >= 0) {
                throw Syntax.error(
                        written.get(i), ErrorCode.INVALID_DEFINITION, "Each bound must be above the one before");
            }
        }
        if (!bounds.get(count - 1).stream().allMatch(Datum.Marker.MAXVALUE::equals)) {
            throw Syntax.error(
                    clause, ErrorCode.GLOBAL_INDEX_NEEDS_MAXVALUE, "A global index's last bound must be MAXVALUE");
        }
        requireDistinct(names, clause);
        return new Index.Global(hash, key.size(), names, bounds);
    }

    private List<Datum> bound(IndexPartitionContext partition, List<Column> key) {
        tablespace(partition.indexStorage());
        List<PartitionValueContext> values = partition.partitionValue();
        if (values.size() != key.size()
                || values.stream().anyMatch(value -> value.DEFAULT() != null || !value.tuple.isEmpty())) {
            throw Syntax.error(
                    partition, ErrorCode.INVALID_DEFINITION, "The bound must have " + key.size() + " values");
        }
        ExpressionBinder binder = ExpressionBinder.standalone(binding, Clause.constant("a bound"));
        return IntStream.range(0, key.size())
                .<Datum>mapToObj(i -> values.get(i).MAXVALUE() != null
                        ? Datum.Marker.MAXVALUE
                        : binding.evaluator
                                .evaluate(List.of(new InsertBinder(binding)
                                        .convert(binder.bind(values.get(i).single), key.get(i))))
                                .get(0))
                .toList();
    }

    private static int compare(List<Datum> left, List<Datum> right) {
        return Arrays.compare(left.toArray(Datum[]::new), right.toArray(Datum[]::new), Datum::compare);
    }

    private static void requireDistinct(List<String> names, ParserRuleContext where) {
        if (Set.copyOf(names).size() < names.size()) {
            throw Syntax.error(where, ErrorCode.INVALID_DEFINITION, "Two of the index's partitions have the same name");
        }
    }

    /** The id of the tablespace that the clauses name, which must exist. */
    private @Nullable Long tablespace(List<IndexStorageContext> clauses) {
        Long id = null;
        for (IndexStorageContext clause : clauses) {
            if (clause.TABLESPACE() != null) {
                id = PhysicalClauses.tablespace(binding, clause.identifier(0)).id();
            }
        }
        return id;
    }

    private static List<Integer> parts(IndexRules rules, Index index, @Nullable IndexPartContext part) {
        return part == null
                ? rules.partsOf(index)
                : rules.partsOf(index, Syntax.name(part.identifier()), part.SUBPARTITION() != null);
    }

    private static void requireSmallestPart(TableDraft table, Index index, @Nullable IndexPartContext part) {
        if (part == null && index.isPartitioned()) {
            throw new GranaryException(
                    ErrorCode.REBUILD_BY_PARTITION,
                    "Index " + index.name() + " must be rebuilt one partition at a time");
        } else if (part != null
                && part.PARTITION() != null
                && index.local()
                && table.original().partitioning().isComposite()) {
            throw new GranaryException(
                    ErrorCode.REBUILD_BY_SUBPARTITION,
                    "Index " + index.name() + " must be rebuilt one subpartition at a time");
        }
    }

    private void change(QualifiedNameContext written, BiConsumer<TableDraft, Index> change) {
        ObjectName name = Syntax.objectName(written, binding.schema());
        TableDefinition owner = ownerOf(written)
                .orElseThrow(
                        () -> Syntax.error(written, ErrorCode.INDEX_NOT_FOUND, "Index " + name + " does not exist"));
        change.accept(
                schema.table(owner), owner.declarations().index(name.name()).orElseThrow());
    }

    private Optional<TableDefinition> ownerOf(QualifiedNameContext written) {
        ObjectName name = Syntax.objectName(written, binding.schema());
        return SchemaNames.tablesOf(snapshot, name.schema())
                .filter(table -> table.declarations().index(name.name()).isPresent())
                .findFirst();
    }
}
