package dev.granary.coordinator.statement;

import dev.granary.coordinator.load.TableWriter;
import dev.granary.coordinator.load.stage.ColumnDefault;
import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.workload.Admission;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.Cancellation;
import java.util.function.Function;

/** What a load of a file needs of SQL, in the order in which it asks. */
public interface Loads {
    /** Uploads rows for a table. */
    interface Writer {
        TableWriter.Written write(TableDefinition table, Function<Column, ColumnDefault> defaults);
    }

    /** Adds what the writer uploads to the session's transaction, and counts the rows. */
    default long load(Session session, String name, Cancellation cancellation, Writer writer) {
        TableDefinition table = target(session, name, cancellation).definition();
        try (Admission admission = admission(session, cancellation)) {
            admission.await();
            TableWriter.Written written = writer.write(table, column -> defaultValue(session, table, column));
            add(session, table, written.writes());
            return written.rows();
        }
    }

    /** Begins a load, and finds the table for a name that is written as in SQL. */
    Table target(Session session, String name, Cancellation cancellation);

    /** The place in its consumer group of the load that has begun. */
    Admission admission(Session session, Cancellation cancellation);

    ColumnDefault defaultValue(Session session, TableDefinition table, Column column);

    /** Adds the rows to the session's transaction, or discards them and throws. */
    void add(Session session, TableDefinition table, Writes rows);
}
