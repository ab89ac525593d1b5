package dev.granary.model.catalog;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** Carries rows between a table and a topic, in the background and with the privileges of its schema's user. */
public sealed interface Pipe extends CatalogObject permits Feed, Capture {
    int MAX_COUNT = 100;

    /**
     * Whether it should run, who runs it, and how that goes.
     *
     * @param id random
     * @param sequence rises with every change to the pipe, so that each can be made to follow one other
     * @param coordinator the serial number of the one that has claimed it, or 0
     * @param claim random for each time that it is claimed, or 0
     * @param error why it cannot go on, or empty
     */
    record Run(long id, long sequence, boolean started, long coordinator, long claim, String error, long errorMillis) {
        public static Run first() {
            return new Run(ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE), 0, true, 0, 0, "", 0);
        }

        public Run next() {
            return new Run(id, sequence + 1, started, coordinator, claim, error, errorMillis);
        }

        public Run unclaimed(boolean start) {
            return new Run(id, sequence, start, 0, 0, "", 0);
        }

        public Run claimedBy(long serial) {
            long token = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
            return new Run(id, sequence, started, serial, token, error, errorMillis);
        }

        public Run failing(String reason, long millis) {
            return new Run(id, sequence, started, coordinator, claim, reason, millis);
        }

        public Run healthy() {
            return failing("", 0);
        }
    }

    /** The pipe is dropped with the table. */
    long tableId();

    String topic();

    /** The columns that tell rows apart; empty for a pipe without a key. */
    List<Integer> keyIds();

    Run run();

    Pipe with(Run changed);

    /** What SQL calls this kind of pipe. */
    default String kind() {
        return this instanceof Feed ? "FEED" : "CAPTURE";
    }

    default Optional<TableDefinition> findTable(Snapshot snapshot) {
        return Optional.ofNullable(snapshot.tables().get(tableId())).map(Table::definition);
    }

    /** Throws if the table, or a column of the key, has been dropped. */
    default TableDefinition tableIn(Snapshot snapshot) {
        TableDefinition table = findTable(snapshot)
                .orElseThrow(() -> new GranaryException(
                        ErrorCode.TABLE_NOT_FOUND, "The table of %s has been dropped".formatted(name())));
        if (!hasKeyIn(table)) {
            throw new GranaryException(
                    ErrorCode.DEFINITION_CHANGED,
                    "A column of the key of %s has been dropped from %s".formatted(name(), table.name()));
        }
        return table;
    }

    default boolean hasKeyIn(TableDefinition table) {
        return table.columns().stream().map(Column::id).toList().containsAll(keyIds());
    }

    @Override
    default Namespace namespace() {
        return Namespace.PIPE;
    }

    static Stream<Pipe> all(Snapshot snapshot) {
        return snapshot.objects(Namespace.PIPE, Pipe.class);
    }

    static Optional<Pipe> find(Snapshot snapshot, ObjectName name) {
        return snapshot.object(Namespace.PIPE, name, Pipe.class);
    }
}
