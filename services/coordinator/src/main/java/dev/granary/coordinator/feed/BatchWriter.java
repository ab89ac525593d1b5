package dev.granary.coordinator.feed;

import dev.granary.coordinator.dml.RowScreen;
import dev.granary.coordinator.load.column.BadValue;
import dev.granary.coordinator.load.stage.ListedValues;
import dev.granary.coordinator.pipe.Claim;
import dev.granary.coordinator.query.SuppliedRows;
import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.coordinator.system.ListedRows;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Feed;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import dev.granary.sql.kafka.BatchRows;
import dev.granary.sql.system.Spelling;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Adds what a batch asks of its table to a transaction, and refuses the entries that the table will not take. */
public final class BatchWriter {
    /** The errors that one row can cause. Any other holds the feed up, and rejects nothing. */
    private static final Set<ErrorCode> OF_VALUES = EnumSet.of(
            ErrorCode.NULL_NOT_ALLOWED,
            ErrorCode.UPDATE_TO_NULL,
            ErrorCode.VALUE_TOO_LONG,
            ErrorCode.PRECISION_EXCEEDED,
            ErrorCode.NO_PARTITION_FOR_ROW,
            ErrorCode.ROW_MOVEMENT_DISABLED,
            ErrorCode.UNIQUE_VIOLATED,
            ErrorCode.CHECK_VIOLATED,
            ErrorCode.PARENT_KEY_NOT_FOUND,
            ErrorCode.CHILD_RECORD_FOUND,
            ErrorCode.POLICY_VIOLATED,
            ErrorCode.UNSTABLE_MERGE,
            ErrorCode.LIMIT_EXCEEDED);

    /** How long one commit may spend looking for refused entries by trial. */
    private static final Duration SEARCH_TIME = Duration.ofSeconds(2);

    /** No statement can name it. */
    private static final String SAVEPOINT = "\"batch";

    private final Claim claim;
    private final TableDefinition table;
    private final Execution execution;
    private final Session session;
    private final List<Column> key;
    private final ObjectName rowsName;

    BatchWriter(Claim claim, Feed feed, TableDefinition table, Execution execution) {
        this.claim = claim;
        this.table = table;
        this.execution = execution;
        session = execution.session();
        key = feed.keyIds().stream().map(table::column).toList();
        rowsName = new ObjectName(feed.name().schema(), claim.id());
    }

    public static boolean isOfValues(GranaryException failure) {
        return OF_VALUES.contains(failure.code())
                || EnumSet.range(ErrorCode.DIVISION_BY_ZERO, ErrorCode.CONCATENATION_TOO_LONG)
                        .contains(failure.code());
    }

    public static SuppliedRows supply(BatchRows batch, List<Integer> positions, List<String> names) {
        ListedRows rows = ListedRows.of(
                names,
                positions.stream().map(batch.types()::get).toList(),
                batch.rows().stream()
                        .map(row -> positions.stream().map(row::get).toArray(Datum[]::new))
                        .toList());
        if (!rows.widths().stream().allMatch(Width::fits)) {
            throw new GranaryException(
                    ErrorCode.NUMERIC_OVERFLOW,
                    "A column's numbers need more than " + SqlType.MAX_PRECISION + " digits together");
        }
        return rows;
    }

    /** Appends rows as a load does, to the table as the caller saw it. */
    static void append(Claim claim, Execution execution, TableDefinition table, List<List<Datum>> rows) {
        Session session = execution.session();
        claim.parts()
                .statements()
                .load(session, Spelling.quoted(table.name()), execution.cancellation(), (now, defaults) -> {
                    if (now.id() != table.id() || !now.columns().equals(table.columns())) {
                        throw new GranaryException(
                                ErrorCode.CONCURRENT_CHANGE,
                                "Table " + table.name() + " was altered by another session");
                    }
                    return execution
                            .writer()
                            .insert(
                                    now,
                                    session.transaction().state().placement(),
                                    new ListedValues(rows),
                                    execution.cancellation());
                });
    }

    /** Returns the first entries, which have been written or refused. They are all, unless many had to be tried alone. */
    List<Entry> write(List<Entry> entries) {
        if (attempt(entries).isEmpty()) {
            return entries;
        }
        screen(entries);
        long start = System.nanoTime();
        int done = 0;
        int size = entries.size();
        while (done < entries.size() && (done == 0 || System.nanoTime() - start < SEARCH_TIME.toNanos())) {
            List<Entry> next = entries.subList(done, Math.min(done + size, entries.size()));
            GranaryException failure = attempt(next).orElse(null);
            if (failure == null) {
                done += next.size();
                size = 2 * next.size();
            } else if (next.size() == 1) {
                next.get(0).refuse(new BadValue(failure.code(), failure.getMessage()));
                done++;
            } else {
                size = next.size() / 2;
            }
        }
        return entries.subList(0, done);
    }

    private void screen(List<Entry> entries) {
        List<Entry> withRows =
                entries.stream().filter(entry -> entry.row != null).toList();
        if (!withRows.isEmpty()) {
            // If this fails, as where a CHECK divides by zero, trial finds the rows.
            tolerating(() -> RowScreen.refused(table, rowsName, rowsOf(withRows), !key.isEmpty(), execution.refreshed())
                    .forEach((position, reason) -> withRows.get(position).refuse(reason)));
        }
    }

    /** Writes all the entries or none, and returns the error if some row was refused. */
    private Optional<GranaryException> attempt(List<Entry> entries) {
        session.transaction().savepoint(SAVEPOINT);
        Optional<GranaryException> failure = tolerating(() -> {
            if (!key.isEmpty()) {
                upsert(entries);
            } else if (entries.stream().anyMatch(entry -> entry.row != null)) {
                append(claim, execution, table, rowsOf(entries));
            }
        });
        failure.ifPresent(refused -> session.transaction().rollbackTo(SAVEPOINT));
        return failure;
    }

    private void upsert(List<Entry> entries) {
        List<Integer> positions =
                key.stream().map(column -> table.indexOf(column.id())).toList();
        Map<List<Datum>, List<Datum>> rows = new LinkedHashMap<>();
        Set<List<Datum>> deleted = new LinkedHashSet<>();
        for (Entry entry : entries) {
            if (entry.deletedKey != null) {
                rows.remove(entry.deletedKey);
                deleted.add(entry.deletedKey);
            }
            if (entry.row != null) {
                List<Datum> its = positions.stream().map(entry.row::get).toList();
                deleted.remove(its);
                rows.put(its, entry.row);
            }
        }
        String target = Spelling.quoted(table.name()) + " t";
        String source = Spelling.quoted(rowsName) + " s";
        String match = each(key, "t.%1$s = s.%1$s", " AND ");
        if (!deleted.isEmpty()) {
            run(
                    "DELETE FROM %s WHERE EXISTS (SELECT 1 FROM %s WHERE %s)".formatted(target, source, match),
                    key,
                    deleted);
        }
        if (!rows.isEmpty()) {
            List<Column> others = table.columns().stream()
                    .filter(column -> !key.contains(column))
                    .toList();
            String merge = "MERGE INTO %s USING %s ON (%s) %s WHEN NOT MATCHED THEN INSERT (%s) VALUES (%s)"
                    .formatted(
                            target,
                            source,
                            match,
                            others.isEmpty()
                                    ? ""
                                    : "WHEN MATCHED THEN UPDATE SET " + each(others, "t.%1$s = s.%1$s", ", "),
                            each(table.columns(), "%s", ", "),
                            each(table.columns(), "s.%s", ", "));
            // MERGE passes over a row that may be seen but not updated.
            if (run(merge, table.columns(), rows.values()) < rows.size() && !others.isEmpty()) {
                throw new GranaryException(
                        ErrorCode.POLICY_VIOLATED,
                        "A policy on %s does not let %s update the row".formatted(table.name(), session.user()));
            }
        }
    }

    private long run(String sql, List<Column> columns, Collection<List<Datum>> rows) {
        session.batch(new BatchRows(rowsName, columns, List.copyOf(rows)));
        try (StatementResult result = claim.execute(execution, sql, List.of())) {
            return result.rowsAffected();
        } finally {
            session.batch(null);
        }
    }

    private static Optional<GranaryException> tolerating(Runnable work) {
        try {
            work.run();
            return Optional.empty();
        } catch (GranaryException failure) {
            if (!isOfValues(failure)) {
                throw failure;
            }
            return Optional.of(failure);
        }
    }

    private static List<List<Datum>> rowsOf(List<Entry> entries) {
        return entries.stream().flatMap(entry -> Stream.ofNullable(entry.row)).toList();
    }

    private static String each(List<Column> columns, String pattern, String separator) {
        return columns.stream()
                .map(column -> pattern.formatted(Spelling.quoted(column.name())))
                .collect(Collectors.joining(separator));
    }
}
