package dev.granary.trino;

import dev.granary.model.catalog.TableDescription;
import io.trino.spi.ErrorType;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.Assignment;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.connector.RelationColumnsMetadata;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.statistics.ColumnStatistics;
import io.trino.spi.statistics.DoubleRange;
import io.trino.spi.statistics.Estimate;
import io.trino.spi.statistics.TableStatistics;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Shows Trino the tables and views of a query's snapshot, and takes what it pushes down. */
final class GranaryMetadata implements ConnectorMetadata {
    private final Snapshots snapshots;

    GranaryMetadata(Snapshots snapshots) {
        this.snapshots = snapshots;
    }

    @Override
    public List<String> listSchemaNames(ConnectorSession session) {
        return listTables(session, Optional.empty()).stream()
                .map(SchemaTableName::getSchemaName)
                .distinct()
                .toList();
    }

    @Override
    public List<SchemaTableName> listTables(ConnectorSession session, Optional<String> schema) {
        return Errors.translating(snapshots.of(session).client()::tables).stream()
                .map(name -> new SchemaTableName(name.schema(), name.name()))
                .filter(name -> schema.map(name.getSchemaName()::equals).orElse(true))
                .distinct()
                .toList();
    }

    @Override
    public @Nullable ConnectorTableHandle getTableHandle(
            ConnectorSession session,
            SchemaTableName name,
            Optional<ConnectorTableVersion> start,
            Optional<ConnectorTableVersion> end) {
        if (start.isPresent() || end.isPresent()) {
            throw new TrinoException(StandardErrorCode.NOT_SUPPORTED, "The granary connector reads no past versions");
        }
        try {
            TableDescription table = describe(session, name);
            return new GranaryTable(
                    table.schema(), table.name(), columnsOf(table), TupleDomain.all(), OptionalLong.empty());
        } catch (TrinoException failure) {
            if (failure.getErrorCode().equals(StandardErrorCode.TABLE_NOT_FOUND.toErrorCode())) {
                return null;
            }
            throw failure;
        }
    }

    @Override
    public ConnectorTableMetadata getTableMetadata(ConnectorSession session, ConnectorTableHandle table) {
        SchemaTableName name = ((GranaryTable) table).trinoName();
        return new ConnectorTableMetadata(name, metadataOf(session, name));
    }

    @Override
    public Map<String, ColumnHandle> getColumnHandles(ConnectorSession session, ConnectorTableHandle table) {
        return columnsOf(describe(session, ((GranaryTable) table).trinoName())).stream()
                .collect(Collectors.toMap(column -> column.metadata().getName(), column -> column));
    }

    @Override
    public ColumnMetadata getColumnMetadata(ConnectorSession session, ConnectorTableHandle table, ColumnHandle column) {
        return ((GranaryColumn) column).metadata();
    }

    @Override
    public Iterator<RelationColumnsMetadata> streamRelationColumns(
            ConnectorSession session, Optional<String> schema, UnaryOperator<Set<SchemaTableName>> filter) {
        List<RelationColumnsMetadata> found = new ArrayList<>();
        for (SchemaTableName name : filter.apply(Set.copyOf(listTables(session, schema)))) {
            try {
                found.add(RelationColumnsMetadata.forTable(name, metadataOf(session, name)));
            } catch (TrinoException failure) {
                // One broken view must not hide all the other columns from a tool.
                if (failure.getErrorCode().getType() != ErrorType.USER_ERROR) {
                    throw failure;
                }
            }
        }
        return found.iterator();
    }

    @Override
    public TableStatistics getTableStatistics(ConnectorSession session, ConnectorTableHandle handle) {
        TableDescription table = describe(session, ((GranaryTable) handle).trinoName());
        Long rows = table.rows();
        if (rows == null) {
            return TableStatistics.empty();
        }
        TableStatistics.Builder statistics = TableStatistics.builder().setRowCount(Estimate.of(rows.doubleValue()));
        for (TableDescription.Field column : table.columns()) {
            TableDescription.Figures figures = Objects.requireNonNull(column.figures());
            Double min = figures.min();
            Double max = figures.max();
            statistics.setColumnStatistics(
                    GranaryColumn.of(column),
                    ColumnStatistics.builder()
                            .setNullsFraction(Estimate.of(figures.nullFraction()))
                            .setDistinctValuesCount(Estimate.of((double) Math.min(figures.distinct(), rows)))
                            .setRange(
                                    min == null || max == null
                                            ? Optional.empty()
                                            : Optional.of(new DoubleRange(min, max)))
                            .build());
        }
        return statistics.build();
    }

    @Override
    public Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(
            ConnectorSession session, ConnectorTableHandle handle, Constraint constraint) {
        GranaryTable table = (GranaryTable) handle;
        GranaryTable filtered = table.where(constraint.getSummary());
        return filtered.equals(table) || table.limit().isPresent()
                ? Optional.empty()
                : Optional.of(new ConstraintApplicationResult<>(
                        filtered, constraint.getSummary(), constraint.getExpression(), false));
    }

    @Override
    public Optional<ProjectionApplicationResult<ConnectorTableHandle>> applyProjection(
            ConnectorSession session,
            ConnectorTableHandle handle,
            List<ConnectorExpression> projections,
            Map<String, ColumnHandle> assignments) {
        GranaryTable table = (GranaryTable) handle;
        List<GranaryColumn> used =
                table.columns().stream().filter(assignments::containsValue).toList();
        List<Assignment> kept = assignments.entrySet().stream()
                .map(entry ->
                        new Assignment(entry.getKey(), entry.getValue(), ((GranaryColumn) entry.getValue()).type()))
                .toList();
        return used.equals(table.columns())
                ? Optional.empty()
                : Optional.of(new ProjectionApplicationResult<>(table.withColumns(used), projections, kept, false));
    }

    @Override
    public Optional<LimitApplicationResult<ConnectorTableHandle>> applyLimit(
            ConnectorSession session, ConnectorTableHandle handle, long limit) {
        GranaryTable table = (GranaryTable) handle;
        // Rows that only the looser conditions keep must not count towards it.
        return !table.predicate().isAll() || limit >= table.limit().orElse(Integer.MAX_VALUE)
                ? Optional.empty()
                : Optional.of(new LimitApplicationResult<>(table.withLimit(limit), false, false));
    }

    @Override
    public void cleanupQuery(ConnectorSession session) {
        snapshots.release(session.getQueryId());
    }

    private TableDescription describe(ConnectorSession session, SchemaTableName name) {
        return Errors.translating(() -> snapshots.of(session).describe(name));
    }

    private List<ColumnMetadata> metadataOf(ConnectorSession session, SchemaTableName name) {
        return columnsOf(describe(session, name)).stream()
                .map(GranaryColumn::metadata)
                .toList();
    }

    private static List<GranaryColumn> columnsOf(TableDescription table) {
        List<GranaryColumn> columns =
                table.columns().stream().map(GranaryColumn::of).toList();
        if (columns.stream()
                        .map(column -> column.metadata().getName())
                        .distinct()
                        .count()
                < columns.size()) {
            throw new TrinoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "Two columns of " + table.name() + " differ only in case; read it through a view");
        }
        return columns;
    }
}
