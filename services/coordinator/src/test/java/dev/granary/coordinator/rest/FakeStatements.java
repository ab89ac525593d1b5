package dev.granary.coordinator.rest;

import dev.granary.arrow.ArrowTypes;
import dev.granary.arrow.BatchReader;
import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.session.Tables;
import dev.granary.coordinator.session.Transaction;
import dev.granary.coordinator.statement.ScanStats;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.coordinator.statement.Statements;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.sql.session.SessionSettings;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import okhttp3.Request;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** A tiny language that writes to table 1, and can fail or wait at any point. */
final class FakeStatements implements Statements {
    static final long TABLE = 1;

    final Semaphore waiting = new Semaphore(0);
    final Semaphore proceed = new Semaphore(0);
    final Semaphore closedQueries = new Semaphore(0);
    final AtomicLong rowsProduced = new AtomicLong();
    volatile List<Datum> parameters = List.of();

    private final BufferAllocator allocator;

    FakeStatements(BufferAllocator allocator) {
        this.allocator = allocator;
    }

    private record Result(List<ResultColumn> columns, Optional<ArrowReader> rows, long rowsAffected, Runnable onClose)
            implements StatementResult {
        @Override
        public ScanStats stats() {
            return new ScanStats(1, 2, 30, 20, 10);
        }

        @Override
        public void close() {
            onClose.run();
        }
    }

    @Override
    public boolean mayRepeat(Session session, Request request) {
        return true;
    }

    @Override
    public StatementResult run(Session session, Request request) {
        String[] words = request.text().sql().split(" ", -1);
        long number = words.length > 1 ? Long.parseLong(words[1]) : 0;
        Transaction transaction = session.transaction();
        parameters = request.parameters();
        switch (words[0]) {
            case "INSERT" -> transaction.add(Tables.insert(TABLE, number));
            case "COMMIT" -> transaction.commit();
            case "DDL" -> {
                transaction.commit();
                transaction.add(Tables.insert(TABLE, number));
                transaction.commit();
            }
            case "ALTER" -> session.settings(SessionSettings.DEFAULT.with("NLS_DATE_FORMAT", "YYYY"));
            case "FORMAT_LENGTH" -> {
                return query(session.settings().dates().dateFormat().length(), 1, false);
            }
            case "COUNT" -> {
                return query(Tables.rows(transaction.state(), TABLE), 1, false);
            }
            case "RANGE" -> {
                return query(0, number, words.length > 2);
            }
            case "WAIT" -> await(request);
            case "BUG" -> throw new IllegalStateException("a detail for the log");
            default -> throw new GranaryException(ErrorCode.SYNTAX_ERROR, "No such statement");
        }
        return new Result(List.of(), Optional.empty(), number, () -> {});
    }

    private void await(Request request) {
        request.cancellation().onCancel(proceed::release);
        waiting.release();
        proceed.acquireUninterruptibly();
        request.cancellation().throwIfCancelled();
    }

    private StatementResult query(long first, long count, boolean failsAtEnd) {
        BatchReader rows = new BatchReader(allocator) {
            private long done;

            @Override
            protected Schema readSchema() {
                return new Schema(List.of(ArrowTypes.field("c0", PhysicalType.INT64)));
            }

            @Override
            public boolean loadNextBatch() {
                int size = (int) Math.min(4096, count - done);
                if (size == 0 && failsAtEnd) {
                    throw new GranaryException(ErrorCode.DIVISION_BY_ZERO, "Division by \"zero\"");
                }
                BigIntVector vector = (BigIntVector) getVectorSchemaRoot().getVector(0);
                for (int row = 0; row < size; row++) {
                    vector.setSafe(row, first + done++);
                }
                getVectorSchemaRoot().setRowCount(size);
                rowsProduced.addAndGet(size);
                return size > 0;
            }

            @Override
            protected void closeReadSource() {
                closedQueries.release();
            }
        };
        rows.getVectorSchemaRoot();
        return new Result(
                List.of(new StatementResult.ResultColumn("N", SqlType.NUMBER)), Optional.of(rows), 0, rows::close);
    }
}
