package dev.granary.sql.kafka;

import dev.granary.model.catalog.Snapshot;
import dev.granary.model.redo.Change;
import dev.granary.sql.statement.Statement;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Creates or alters a feed or a capture.
 *
 * @param change makes the change from the latest snapshot, since a pipe that runs changes all the time
 * @param needed the statement that creates a feed's error table, if that is missing
 */
public record PipeStatement(
        Function<Snapshot, Change> change, @Nullable String needed) implements Statement {}
