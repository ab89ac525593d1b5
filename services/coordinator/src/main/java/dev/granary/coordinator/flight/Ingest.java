package dev.granary.coordinator.flight;

import dev.granary.arrow.BatchReader;
import dev.granary.coordinator.load.TableWriter;
import dev.granary.coordinator.load.stage.ArrowRows;
import dev.granary.coordinator.load.stage.ColumnDefault;
import dev.granary.coordinator.load.stage.ColumnMapping;
import dev.granary.coordinator.load.stage.Upload;
import dev.granary.coordinator.rest.StatementMetrics;
import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.statement.Loads;
import dev.granary.coordinator.statement.Results;
import dev.granary.coordinator.statement.ScanStats;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.model.catalog.Column;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.sql.parse.SqlText;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementIngest;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementIngest.TableDefinitionOptions.TableExistsOption;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementIngest.TableDefinitionOptions.TableNotExistOption;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;

/** Loads a stream of batches into a table, all or nothing, matching fields to columns by name as a Parquet file's are. */
final class Ingest {
    private static final String ORIGIN = "The stream";

    private final Calls calls;
    private final Loads loads;
    private final TableWriter writer;
    private final StatementMetrics metrics;
    private final BufferAllocator allocator;

    Ingest(Calls calls, Loads loads, TableWriter writer, StatementMetrics metrics, BufferAllocator allocator) {
        this.metrics = metrics;
        this.calls = calls;
        this.loads = loads;
        this.writer = writer;
        this.allocator = allocator;
    }

    long run(CommandStatementIngest command, FlightStream stream) {
        TableExistsOption ifExists = command.getTableDefinitionOptions().getIfExists();
        if (command.getTemporary()
                || !command.getCatalog().isEmpty()
                || command.getOptionsCount() > 0
                || ifExists == TableExistsOption.TABLE_EXISTS_OPTION_REPLACE) {
            throw new GranaryException(
                    ErrorCode.NOT_SUPPORTED,
                    "An ingest takes no catalog or options, and cannot make a temporary table or replace one; drop or truncate the table first");
        }
        String table =
                (command.getSchema().isEmpty() ? "" : nameOf(command.getSchema()) + ".") + nameOf(command.getTable());
        List<Field> fields = stream.getSchema().getFields();
        String columns = fields.stream()
                .map(field -> nameOf(field.getName()) + " " + ArrowInput.sqlTypeOf(field))
                .collect(Collectors.joining(", ", " (", ")"));
        Cancellation cancellation = Calls.ofThisCall(new Cancellation());
        Client client = Client.current();
        String transaction = client.transactionOr(command.getTransactionId().toStringUtf8());
        long rows = calls.inSession(client, transaction, cancellation, session -> {
            boolean creates = command.getTableDefinitionOptions().getIfNotExist()
                    == TableNotExistOption.TABLE_NOT_EXIST_OPTION_CREATE;
            if (creates && !exists(session, table, cancellation)) {
                create(session, table + columns, cancellation);
            } else if (ifExists == TableExistsOption.TABLE_EXISTS_OPTION_FAIL) {
                loads.target(session, table, cancellation);
                throw new GranaryException(ErrorCode.NAME_IN_USE, "Table " + table + " exists already");
            }
            return calls.track(
                    session,
                    () -> new Results.Done(load(session, table, stream, cancellation), ScanStats.NONE),
                    StatementResult::rowsAffected);
        });
        metrics.loaded(rows);
        return rows;
    }

    private void create(Session session, String definition, Cancellation cancellation) {
        if (session.transaction().hasWrites()) {
            throw new GranaryException(
                    ErrorCode.NOT_SUPPORTED, "Making the table would commit this transaction's writes; make it first");
        }
        calls.run(
                session,
                SqlText.of("CREATE TABLE " + definition),
                List.of(),
                cancellation,
                StatementResult::rowsAffected);
    }

    private long load(Session session, String table, FlightStream stream, Cancellation cancellation) {
        return loads.load(
                session,
                table,
                cancellation,
                (target, defaults) -> writer.insert(
                        target,
                        session.transaction().state().placement(),
                        upload -> feed(stream, defaults, upload),
                        cancellation));
    }

    private void feed(FlightStream stream, Function<Column, ColumnDefault> defaults, Upload upload) {
        ColumnMapping mapping = ColumnMapping.byName(
                upload.table(),
                stream.getSchema().getFields().stream().map(Field::getName).toList(),
                name -> false,
                defaults);
        try (BatchReader rows = new StreamRows(stream, allocator)) {
            ArrowRows.upload(rows, mapping, ORIGIN, upload);
        }
    }

    private boolean exists(Session session, String table, Cancellation cancellation) {
        try {
            loads.target(session, table, cancellation);
            return true;
        } catch (GranaryException failure) {
            if (failure.code() != ErrorCode.TABLE_NOT_FOUND) {
                throw failure;
            }
            return false;
        }
    }

    /** A name in lower case is folded, as it would be in the SQL that will name it. */
    private static String nameOf(String given) {
        if (given.contains("\"")) {
            throw new GranaryException(ErrorCode.INVALID_IDENTIFIER, "A name cannot hold a double quote");
        }
        return '"' + (given.matches("[a-z][a-z0-9_$#]*") ? given.toUpperCase(Locale.ROOT) : given) + '"';
    }
}
