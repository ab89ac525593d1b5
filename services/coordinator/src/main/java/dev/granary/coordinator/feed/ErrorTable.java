package dev.granary.coordinator.feed;

import com.google.common.base.Enums;
import com.google.common.base.Utf8;
import dev.granary.coordinator.load.column.BadValue;
import dev.granary.coordinator.pipe.Claim;
import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.Feed;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.Securable;
import dev.granary.model.type.Datum;
import dev.granary.sql.kafka.ErrorColumn;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Adds a batch's refused records to the transaction that has its rows. */
record ErrorTable(Claim claim, Feed feed, Execution execution) {
    void add(List<Entry> rejected, TableDefinition target) {
        if (rejected.isEmpty()) {
            return;
        }
        ObjectName name = feed.rules().errorTable();
        Snapshot snapshot = execution.transaction().state().snapshot();
        TableDefinition errors = snapshot.table(name)
                .map(Table::definition)
                .filter(found -> execution.rights().sees(Securable.of(found)))
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.TABLE_NOT_FOUND,
                        "The error table " + name + " does not exist; ALTER FEED ... START creates it again"));
        ErrorColumn.requireFit(snapshot, errors, target);
        List<Optional<ErrorColumn>> columns = errors.columns().stream()
                .map(column ->
                        Enums.getIfPresent(ErrorColumn.class, column.name()).toJavaUtil())
                .toList();
        Datum now = new Datum.Moment(LocalDateTime.now(ZoneOffset.UTC));
        List<List<Datum>> rows = rejected.stream()
                .map(entry -> columns.stream()
                        .map(known ->
                                known.map(column -> valueOf(column, entry, now)).orElse(Datum.NULL))
                        .toList())
                .toList();
        try {
            BatchWriter.append(claim, execution, errors, rows);
        } catch (GranaryException failure) {
            throw BatchWriter.isOfValues(failure)
                    ? new GranaryException(
                            ErrorCode.INVALID_ERROR_LOG,
                            "The error table " + name + " refuses a record: " + failure.code())
                    : failure;
        }
    }

    private Datum valueOf(ErrorColumn column, Entry entry, Datum now) {
        BadValue refusal = Objects.requireNonNull(entry.refusal);
        byte[] value = entry.record.value();
        return switch (column) {
            case FEED_NAME -> Datum.of(feed.name().toString());
            case KAFKA_PARTITION -> Datum.of(entry.record.partition());
            case KAFKA_OFFSET -> Datum.of(entry.record.offset());
            case REJECTED_AT -> now;
            case ERROR_CODE -> Datum.of(refusal.code().name());
            case ERROR_MESSAGE -> Datum.of(String.valueOf(refusal.getMessage()));
            case RECORD_KEY -> textOf(entry.record.key());
            case RECORD_VALUE -> textOf(value);
            case RECORD_BYTES ->
                value == null || Utf8.isWellFormed(value)
                        ? Datum.NULL
                        : new Datum.Bytes(HexFormat.of().withUpperCase().formatHex(value));
        };
    }

    private static Datum textOf(byte @Nullable [] bytes) {
        return bytes == null ? Datum.NULL : Datum.of(new String(bytes, StandardCharsets.UTF_8));
    }
}
