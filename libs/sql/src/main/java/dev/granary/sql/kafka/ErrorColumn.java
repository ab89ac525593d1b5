package dev.granary.sql.kafka;

import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.sql.system.Spelling;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The columns of a feed's error table. */
public enum ErrorColumn {
    FEED_NAME("VARCHAR2(257 CHAR)"),
    KAFKA_PARTITION("NUMBER(10)"),
    KAFKA_OFFSET("NUMBER(19)"),
    REJECTED_AT("TIMESTAMP"),
    ERROR_CODE("VARCHAR2(64)"),
    ERROR_MESSAGE("CLOB"),
    RECORD_KEY("CLOB"),
    RECORD_VALUE("CLOB"),
    /** The value as it came, if it is not UTF-8. */
    RECORD_BYTES("BLOB");

    private final String type;

    ErrorColumn(String type) {
        this.type = type;
    }

    public static String createTable(ObjectName name, boolean encrypted) {
        return Stream.of(values())
                .map(column -> column + " " + column.type + (encrypted && column == FEED_NAME ? " ENCRYPT" : ""))
                .collect(Collectors.joining(", ", "CREATE TABLE " + Spelling.quoted(name) + " (", ")"));
    }

    /** Throws unless a table can take the records that another refuses. */
    public static void requireFit(Snapshot snapshot, TableDefinition errors, TableDefinition target) {
        for (ErrorColumn column : values()) {
            if (errors.column(column.name()).isEmpty()) {
                throw new GranaryException(
                        ErrorCode.INVALID_ERROR_LOG,
                        "%s is not a feed's error table: it has no column %s. Name a new one after ERRORS INTO"
                                .formatted(errors.name(), column));
            }
        }
        if (Encryption.wouldExpose(snapshot, target, errors)) {
            throw new GranaryException(
                    ErrorCode.ENCRYPTION_MISMATCH,
                    "%s is encrypted, so the error table %s must be too; ENCRYPT a column of that"
                            .formatted(target.name(), errors.name()));
        }
    }
}
