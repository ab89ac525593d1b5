package dev.granary.sql.bind;

import dev.granary.model.catalog.Account;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.catalog.Tablespaces;
import dev.granary.model.partition.Interval;
import dev.granary.model.partition.PartitionSpec;
import dev.granary.model.partition.Partitioning;
import dev.granary.model.partition.edit.Draft;
import dev.granary.model.partition.edit.Steps;
import dev.granary.model.schema.Declarations;
import dev.granary.sql.grammar.OracleSqlParser.ClusteringContext;
import dev.granary.sql.grammar.OracleSqlParser.PartitionLevelContext;
import dev.granary.sql.grammar.OracleSqlParser.PartitioningContext;
import dev.granary.sql.grammar.OracleSqlParser.RowMovementContext;
import dev.granary.sql.grammar.OracleSqlParser.SubpartitionCountContext;
import dev.granary.sql.grammar.OracleSqlParser.TablePropertyContext;
import dev.granary.sql.parse.Syntax;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds the clauses of CREATE TABLE that say how its rows are divided and stored. */
final class PartitionBinder {
    private final Binding binding;

    PartitionBinder(Binding binding) {
        this.binding = binding;
    }

    /** Takes the table as an unpartitioned one with every default. */
    TableDefinition apply(List<TablePropertyContext> properties, TableDefinition plain) {
        PhysicalClauses stated = PhysicalClauses.of(binding, present(properties, TablePropertyContext::physicalClause));
        Long tablespaceId = stated.tablespaceOr(
                plain.tablespaceId() != null
                        ? plain.tablespaceId()
                        : Account.of(
                                        binding.environment.snapshot(),
                                        plain.name().schema())
                                .tablespaceIn(binding.environment.snapshot()));
        TableDefinition table = plain.storedAs(
                        Objects.requireNonNullElse(stated.compression(), plain.compression()), tablespaceId)
                .withFlashCache(Objects.requireNonNullElse(stated.flashCache(), plain.flashCache()));
        for (RowMovementContext movement : present(properties, TablePropertyContext::rowMovement)) {
            table = table.withRowMovement(movement.ENABLE() != null);
        }
        for (ClusteringContext clause : present(properties, TablePropertyContext::clustering)) {
            Declarations clustered =
                    table.declarations().clusteredBy(AttributeBinder.ofClustering(binding, table, clause));
            table = table.redefined(table.version(), table.name(), table.columns(), clustered);
        }
        List<PartitioningContext> clauses = present(properties, TablePropertyContext::partitioning);
        if (clauses.size() > 1) {
            throw PartitionSpecBinder.invalid(clauses.get(1), "PARTITION BY is stated twice");
        } else if (clauses.size() == 1) {
            return table.withPartitioning(partitioning(clauses.get(0), table));
        }
        Compression usual =
                Tablespaces.withId(binding.environment.snapshot(), tablespaceId).compression();
        return table.withPartitioning(Partitioning.unpartitioned(tablespaceId))
                .storedAs(stated.compression() == null && usual != null ? usual : table.compression(), tablespaceId);
    }

    private Partitioning partitioning(PartitioningContext clause, TableDefinition table) {
        List<Partitioning.Level> levels = clause.partitionLevel().stream()
                .map(level -> level(level, table.columns()))
                .toList();
        PartitionSpecBinder binder = new PartitionSpecBinder(
                binding, table.withPartitioning(new Partitioning(levels, List.of(), null, List.of(), 0, 0)));
        List<PartitionSpec> specs = partitions(clause, binder);
        Interval interval = null;
        if (clause.value() != null) {
            Interval.Step step = binder.step(clause.value());
            List<Long> tablespaceIds = PhysicalClauses.tablespaceIds(binding, clause.intervalStore);
            interval = Syntax.at(
                    clause.value().start,
                    () -> Steps.after(specs.get(specs.size() - 1).values().get(0), step, tablespaceIds));
        }
        SubpartitionCountContext count = clause.subpartitionCount();
        List<PartitionSpec> template = List.of();
        if (count != null) {
            template = binder.counted(count.NUMBER_LITERAL().getSymbol(), count.storeIn(), 1);
        } else if (levels.size() > 1) {
            template = binder.template(clause.subpartitionTemplate());
        }
        Draft draft = new Draft(
                table.withPartitioning(new Partitioning(levels, List.of(), interval, template, 0, 0)),
                binding.environment.snapshot());
        return Syntax.at(clause.start, () -> draft.create(specs));
    }

    private static List<PartitionSpec> partitions(PartitioningContext clause, PartitionSpecBinder binder) {
        if (clause.partitionList() != null) {
            return binder.specs(clause.partitionList().partitionDefinition(), 0);
        } else if (clause.count != null) {
            return binder.counted(clause.count, clause.hashStore, 0);
        } else if (binder.methodAt(0) != Partitioning.Method.HASH) {
            throw PartitionSpecBinder.invalid(clause, "Range and list partitions must be listed");
        }
        return List.of(PartitionSpec.UNSTATED);
    }

    private static Partitioning.Level level(PartitionLevelContext level, List<Column> columns) {
        Partitioning.Method method =
                Partitioning.Method.valueOf(level.method.getText().toUpperCase(Locale.ROOT));
        List<Column> keys = TableBinder.columnsNamed(level.identifierList(), columns);
        if (keys.stream().anyMatch(key -> key.type().isLob())) {
            throw PartitionSpecBinder.invalid(
                    level.identifierList(), "A CLOB, BLOB or SDO_GEOMETRY cannot be a partition key");
        }
        return new Partitioning.Level(method, keys.stream().map(Column::id).toList());
    }

    private static <T> List<T> present(
            List<TablePropertyContext> properties, Function<TablePropertyContext, @Nullable T> part) {
        return properties.stream()
                .flatMap(property -> Stream.ofNullable(part.apply(property)))
                .toList();
    }
}
