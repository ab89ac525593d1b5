package dev.granary.model.redo;

import dev.granary.model.catalog.Pipe;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import java.util.List;

/**
 * Changes a feed or a capture. It is refused unless nobody else has since its sender read it, which is what keeps two
 * coordinators from both committing the same records.
 *
 * @param pipe as it is to be, with the sequence number that was read
 */
public record ReplacePipe(Pipe pipe) implements Change {
    /** For a warehouse that has become a copy of another, whose topics it must not use unasked. */
    public static List<Change> stoppingAll(Snapshot copy, long millis) {
        String reason = "Stopped when this warehouse was made from another, which may still use the topic";
        return Pipe.all(copy)
                .filter(pipe -> pipe.run().started())
                .<Change>map(pipe ->
                        new ReplacePipe(pipe.with(pipe.run().unclaimed(false).failing(reason, millis))))
                .toList();
    }

    /** The pipe once this has been applied. */
    public Pipe result() {
        return pipe.with(pipe.run().next());
    }

    @Override
    public Snapshot applyTo(Snapshot snapshot) {
        if (Pipe.find(snapshot, pipe.name())
                .map(Pipe::run)
                .filter(run -> run.id() == pipe.run().id()
                        && run.sequence() == pipe.run().sequence())
                .isEmpty()) {
            throw new GranaryException(ErrorCode.CONCURRENT_CHANGE, pipe.name() + " was changed by another session");
        }
        return snapshot.withState(result());
    }
}
