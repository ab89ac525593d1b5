package dev.granary.sql.system;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.FlashCachePolicy;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.partition.Interval;
import dev.granary.model.partition.PartitionSpec;
import dev.granary.model.partition.Partitioning;
import dev.granary.model.schema.Constraint;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the CREATE TABLE that makes a table again, with its constraints and without its rows. */
record TableDdl(Facts facts, Table table) {
    String sql() {
        TableDefinition definition = table.definition();
        List<TableConstraint> constraints =
                TableConstraint.of(facts, definition).toList();
        Stream<String> columns = definition.columns().stream().map(column -> column(column, constraints));
        Stream<String> rules = constraints.stream()
                .filter(rule -> rule.constraint().kind() != Constraint.Kind.NOT_NULL)
                .map(rule -> rule.clause(true));
        return "CREATE TABLE " + Spelling.quoted(definition.name()) + elements(Stream.concat(columns, rules))
                + properties();
    }

    /** How its rows are stored. */
    String properties() {
        TableDefinition definition = table.definition();
        StringBuilder sql = new StringBuilder();
        if (Part.isPartitioned(table)) {
            sql.append(storage(
                    facts.tablespace(definition.tablespaceId()),
                    definition.compression() == Compression.NONE ? null : definition.compression()));
        } else {
            Part whole = Part.partitionsOf(facts, table).findFirst().orElseThrow();
            sql.append(storage(whole.tablespace(), whole.compression()));
        }
        if (definition.flashCache() != FlashCachePolicy.DEFAULT) {
            sql.append(" STORAGE (CELL_FLASH_CACHE ")
                    .append(definition.flashCache().name())
                    .append(')');
        }
        return sql
                + (Part.isPartitioned(table) ? partitioning() : "")
                + new AttributeText(
                                facts.snapshot(),
                                definition,
                                definition.declarations().clustering())
                        .clustering()
                + (definition.rowMovement() ? "\nENABLE ROW MOVEMENT" : "");
    }

    static String elements(Stream<String> elements) {
        return elements.collect(Collectors.joining(",\n  ", " (\n  ", "\n)"));
    }

    static String column(Column column, List<TableConstraint> constraints) {
        String notNull = constraints.stream()
                .filter(rule -> rule.constraint().kind() == Constraint.Kind.NOT_NULL
                        && rule.constraint().columnIds().contains(column.id()))
                .map(rule -> " " + rule.clause(true))
                .collect(Collectors.joining());
        boolean byKey = constraints.stream()
                .map(TableConstraint::constraint)
                .anyMatch(key -> key.kind() == Constraint.Kind.PRIMARY_KEY
                        && key.columnIds().contains(column.id()));
        return Spelling.quoted(column.name()) + " " + column.type()
                + (column.defaultSql() == null ? "" : " DEFAULT " + column.defaultSql())
                + (column.encryption() == null
                        ? ""
                        : " ENCRYPT USING "
                                + Spelling.string(column.encryption().algorithm()))
                + (notNull.isEmpty() && column.notNull() && !byKey ? " NOT NULL" : notNull);
    }

    private String partitioning() {
        TableDefinition definition = table.definition();
        Partitioning partitioning = definition.partitioning();
        StringBuilder sql = new StringBuilder("\nPARTITION BY " + level(0));
        Interval interval = partitioning.interval();
        if (interval != null) {
            sql.append(" INTERVAL (")
                    .append(Spelling.interval(interval))
                    .append(')')
                    .append(storeIn(interval.tablespaceIds().stream()));
        }
        if (partitioning.isComposite()) {
            sql.append("\nSUBPARTITION BY ").append(level(1)).append(template(partitioning.template()));
        }
        // An interval makes its own partitions again as rows arrive.
        return sql
                + Part.partitionsOf(facts, table)
                        .filter(part -> !part.isStep())
                        .map(this::part)
                        .collect(Collectors.joining(",\n  ", " (\n  ", "\n)"));
    }

    private String level(int depth) {
        Partitioning.Level level = table.definition().partitioning().levels().get(depth);
        return level.method() + " " + Spelling.columns(table.definition(), level.keyColumnIds());
    }

    private String template(List<PartitionSpec> members) {
        Partitioning.Level level = table.definition().partitioning().levels().get(1);
        if (members.isEmpty()) {
            return "";
        } else if (members.get(0).name().isEmpty()) {
            // For a range or list, this is the one subpartition that a table without a template gets.
            return level.method() != Partitioning.Method.HASH
                    ? ""
                    : " SUBPARTITIONS " + members.size()
                            + storeIn(members.stream().flatMap(member -> Stream.ofNullable(member.tablespaceId())));
        }
        return members.stream()
                .map(member -> "SUBPARTITION " + Spelling.quoted(member.name())
                        + values(
                                level.method(),
                                Spelling.highValue(table.definition(), level.keyColumnIds(), member.values()))
                        + storage(
                                member.tablespaceId() == null ? null : facts.tablespace(member.tablespaceId()),
                                member.compression()))
                .collect(Collectors.joining(",\n  ", " SUBPARTITION TEMPLATE (\n  ", "\n)"));
    }

    private String part(Part part) {
        String sql = part.kind() + " " + Spelling.quoted(part.name())
                + values(part.division().method(), part.highValue()) + storage(part.tablespace(), part.compression());
        return part.isComposite()
                ? sql + part.subpartitions().map(this::part).collect(Collectors.joining(",\n    ", " (\n    ", ")"))
                : sql;
    }

    private String storeIn(Stream<Long> tablespaceIds) {
        String names = tablespaceIds
                .flatMap(id -> Stream.ofNullable(facts.tablespace(id)))
                .map(Spelling::quoted)
                .collect(Collectors.joining(", "));
        return names.isEmpty() ? "" : " STORE IN (" + names + ")";
    }

    private static String values(Partitioning.Method method, String highValue) {
        return highValue.isEmpty()
                ? ""
                : (method == Partitioning.Method.RANGE ? " VALUES LESS THAN (" : " VALUES (") + highValue + ")";
    }

    private static String storage(@Nullable String tablespace, @Nullable Compression compression) {
        return (tablespace == null ? "" : " TABLESPACE " + Spelling.quoted(tablespace))
                + (compression == null ? "" : " " + Spelling.compressClause(compression));
    }
}
