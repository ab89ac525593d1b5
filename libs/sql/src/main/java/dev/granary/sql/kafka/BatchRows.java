package dev.granary.sql.kafka;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.sql.algebra.Supplied;
import java.util.List;

/** Rows in memory, which the statements of a feed read under a name. */
public final class BatchRows implements Supplied.Origin {
    private final ObjectName name;
    private final List<Column> columns;
    private final List<List<Datum>> rows;

    public BatchRows(ObjectName name, List<Column> columns, List<List<Datum>> rows) {
        this.name = name;
        this.columns = columns;
        this.rows = rows;
    }

    public ObjectName calledBy() {
        return name;
    }

    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    public List<List<Datum>> rows() {
        return rows;
    }

    @Override
    public List<SqlType> types() {
        return columns.stream().map(Column::type).toList();
    }

    @Override
    public String operation() {
        return "FEED BATCH";
    }

    @Override
    public String name() {
        return name.name();
    }
}
