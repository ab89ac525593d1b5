package dev.granary.coordinator.statement;

import dev.granary.model.type.SqlType;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The outcome of a statement. A query is still running while its rows are read, and reading them may throw. */
public interface StatementResult extends AutoCloseable {
    record ResultColumn(String name, SqlType type) {}

    /** Empty unless the statement returns rows. */
    List<ResultColumn> columns();

    /** One vector for each column, in any {@link PhysicalType} of the column's family; the vectors' names mean nothing. */
    Optional<ArrowReader> rows();

    long rowsAffected();

    /** What a load or a training passed over, and the like. */
    default List<String> notes() {
        return List.of();
    }

    /** Complete once the rows have been read to their end. */
    ScanStats stats();

    /** Stops the query if it is still running. */
    @Override
    void close();
}
