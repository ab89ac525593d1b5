package dev.granary.engine;

import dev.granary.arrow.BatchReader;
import dev.granary.engine.schedule.Turns;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.Operator;
import dev.granary.model.fragment.TableRead;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBResultSet;
import org.duckdb.ProfilerPrintFormat;
import org.jspecify.annotations.Nullable;

/** A connection for one piece of work. Opening one costs microseconds, and closing it drops its temporary tables. */
final class EngineSession implements AutoCloseable {
    private static final int BATCH_ROWS = 8192;

    private final DuckDBConnection connection;
    private final BufferAllocator allocator;
    private final Cancellation cancellation;
    private final Cancellation.Registration onCancel;
    private final List<ExportedRows> inputs = new ArrayList<>();

    private @Nullable Map<String, Long> profiledTables;
    private Runnable afterClose = () -> {};
    private boolean hasKeys;
    private Turns turns = Turns.FREE;

    interface RowMapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    EngineSession(DuckDBConnection connection, BufferAllocator allocator, Cancellation cancellation) {
        this.connection = connection;
        this.allocator = allocator;
        this.cancellation = cancellation;
        this.onCancel = cancellation.onCancel(() -> Interrupts.untilClosed(connection));
    }

    DuckDBConnection connection() {
        return connection;
    }

    /** Has its query run in these turns, which end when it is closed. */
    void schedule(Turns given) {
        turns = given;
    }

    /** Has something run once, when its query's memory is free. */
    void afterClose(Runnable action) {
        afterClose = action;
    }

    Turns turns() {
        return turns;
    }

    /** Has its query measured. Tables' holes must be filled by what this returns, so that their scans are known again. */
    Function<TableRead, String> profile(Function<TableRead, String> tables) {
        update("SET SESSION enable_profiling = 'no_output'");
        Map<String, Long> tableOfQuery = new HashMap<>();
        profiledTables = tableOfQuery;
        return read -> {
            String query = tables.apply(read);
            tableOfQuery.put(query, read.tableId());
            return query;
        };
    }

    List<Operator> operators() {
        try {
            return profiledTables == null
                    ? List.of()
                    : QueryProfile.operators(
                            connection.getProfilingInformation(ProfilerPrintFormat.JSON), profiledTables);
        } catch (SQLException failure) {
            throw translate(failure);
        }
    }

    /** Makes rows available for one scan. */
    ExportedRows register(ArrowReader rows) {
        ExportedRows input = ExportedRows.of("stream_" + inputs.size(), rows, allocator);
        inputs.add(input);
        connection.registerArrowStream(input.name(), input.export());
        return input;
    }

    void update(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(notingKeys(sql));
        } catch (SQLException failure) {
            throw translate(failure);
        }
    }

    /** For small results only: the driver's rows end quietly if a long stream fails. */
    <T> List<T> list(String sql, RowMapper<T> mapper) {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(notingKeys(sql))) {
            List<T> mapped = new ArrayList<>();
            while (rows.next()) {
                mapped.add(mapper.map(rows));
            }
            return mapped;
        } catch (SQLException failure) {
            throw translate(failure);
        }
    }

    /** Starts a query, whose reader closes this session. */
    BatchReader stream(String sql) {
        return turns.take(() -> open(sql));
    }

    @SuppressWarnings("StreamResourceLeak") // The connection closes its statements.
    private BatchReader open(String sql) {
        try {
            DuckDBResultSet result =
                    (DuckDBResultSet) connection.createStatement().executeQuery(notingKeys(sql));
            ArrowReader batches = (ArrowReader) result.arrowExportStream(allocator, BATCH_ROWS);
            return new ResultReader(allocator, batches, this, sql);
        } catch (SQLException failure) {
            throw translate(failure);
        }
    }

    private String notingKeys(String sql) {
        hasKeys = hasKeys || EngineKeys.areIn(sql);
        return sql;
    }

    void throwIfCancelled() {
        cancellation.throwIfCancelled();
    }

    /**
     * When a worker thread fails between two fetches, DuckDB reports only that the query was interrupted. Running the
     * query again with its rows thrown away brings out the real error.
     */
    GranaryException translateMidStream(Exception failure, String sql) {
        GranaryException error = translate(failure);
        if (error.code() != ErrorCode.CANCELLED || cancellation.isCancelled()) {
            return error;
        }
        try {
            update("EXPLAIN ANALYZE " + sql);
            return new GranaryException(
                    ErrorCode.UNAVAILABLE, "The query failed after it had begun to return rows; run it again", failure);
        } catch (GranaryException real) {
            return real;
        }
    }

    private GranaryException translate(Exception failure) {
        cancellation.throwIfCancelled();
        inputs.forEach(ExportedRows::throwIfFailed);
        return EngineErrors.translate(hasKeys ? EngineKeys.withheldFrom(failure) : failure);
    }

    @Override
    public void close() {
        onCancel.close();
        try {
            connection.close();
        } catch (SQLException failure) {
            throw EngineErrors.translate(failure);
        } finally {
            afterClose.run();
            afterClose = () -> {};
            turns.close();
            inputs.forEach(ExportedRows::release);
        }
    }
}
