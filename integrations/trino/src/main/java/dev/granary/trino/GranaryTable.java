package dev.granary.trino;

import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.OptionalLong;

/** A table or view under its exact name, and what has been pushed down to it. Trino still applies the predicate and the limit itself. */
public record GranaryTable(
        String schema,
        String name,
        List<GranaryColumn> columns,
        TupleDomain<ColumnHandle> predicate,
        OptionalLong limit)
        implements ConnectorTableHandle {
    SchemaTableName trinoName() {
        return new SchemaTableName(schema, name);
    }

    GranaryTable withColumns(List<GranaryColumn> fewer) {
        return new GranaryTable(schema, name, fewer, predicate, limit);
    }

    GranaryTable where(TupleDomain<ColumnHandle> more) {
        return new GranaryTable(
                schema,
                name,
                columns,
                predicate.intersect(more.filter((column, domain) -> ((GranaryColumn) column).comparable())),
                limit);
    }

    GranaryTable withLimit(long rows) {
        return new GranaryTable(schema, name, columns, predicate, OptionalLong.of(rows));
    }

    /** EXPLAIN shows this. */
    @Override
    public String toString() {
        return ScanSql.limited(this);
    }
}
