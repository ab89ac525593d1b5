package dev.granary.coordinator.capture;

import dev.granary.coordinator.kafka.Connection;
import dev.granary.coordinator.kafka.TopicWriter;
import dev.granary.coordinator.pipe.Claim;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.model.catalog.Capture;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.schema.TableHistory;
import dev.granary.model.type.Datum;
import dev.granary.protocol.lifecycle.LifecycleClient;
import dev.granary.protocol.wire.ListChangesRequest;
import dev.granary.sql.system.Spelling;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jboss.logging.Logger;

/**
 * Publishes a capture's changes until something fails. Kafka commits each range of SCNs together with a bookmark, and the
 * catalog is told afterwards. The bookmark makes up for a crash between the two.
 */
public final class Publisher {
    private static final Logger LOG = Logger.getLogger(Publisher.class);
    private static final Duration PAUSE = Duration.ofMillis(200);
    private static final long ENOUGH_ROWS = 100_000;

    private final Claim claim;
    private final LifecycleClient history;
    private Capture capture;

    public Publisher(Claim claim, Capture capture) {
        this.claim = claim;
        this.capture = capture;
        history = claim.parts().lifecycle();
    }

    public void run(Connection connection) {
        try (TopicWriter writer = new TopicWriter(connection, claim.id())) {
            // Until a series has sent something, the bookmark may be from before its RESET.
            Capture.Progress known = capture.progress();
            Optional<Mark> last = writer.start()
                    .map(Mark::of)
                    .filter(found -> found.series() == known.series() || known.records() > 0);
            last.ifPresent(this::catchUp);
            while (true) {
                Snapshot now = claim.parts().catalog().current().snapshot();
                TableDefinition table = claim.requireUsable(now);
                if (capture.progress().snapshotDue()) {
                    publishRows(writer, table, now, last.isPresent());
                } else if (capture.isBehind(now)) {
                    publishChanges(writer, table, now, ENOUGH_ROWS);
                } else if (!capture.run().error().isEmpty()) {
                    capture = (Capture) claim.save(capture.with(capture.run().healthy()));
                }
                claim.succeeded();
                if (!capture.isBehind(now)) {
                    claim.rest(PAUSE);
                }
            }
        } catch (GranaryException failure) {
            throw switch (failure.code()) {
                case SNAPSHOT_TOO_OLD ->
                    needsReset(
                            failure.code(),
                            "The changes after SCN " + capture.progress().scn() + " are no longer kept");
                case DEFINITION_CHANGED ->
                    capture.findTable(claim.parts().catalog().known().snapshot())
                                    .filter(capture::hasKeyIn)
                                    .isPresent()
                            ? needsReset(failure.code(), String.valueOf(failure.getMessage()))
                            : failure;
                default -> failure;
            };
        }
    }

    /** A snapshot that is partly in the topic is sent again as of the same SCN, or rows deleted since would stay there. */
    private void publishRows(TopicWriter writer, TableDefinition table, Snapshot now, boolean begun) {
        Capture.Progress from = begun && capture.isBehind(now)
                ? capture.progress()
                : at(now.scn(), TableHistory.stampOf(now.table(table.id())), true, 0);
        String sql = "SELECT 'R', :scn, CAST(NULL AS TIMESTAMP), %s FROM %s AS OF SCN :scn"
                .formatted(names(table.columns()), Spelling.quoted(table.name()));
        long sent = send(sql, List.of(Datum.of(from.scn())), table, writer, bookmark(from, true));
        finish(writer, at(from.scn(), from.stamp(), false, sent));
    }

    private void publishChanges(TopicWriter writer, TableDefinition table, Snapshot now, long enoughRows) {
        TableHistory range = history.changes(ListChangesRequest.newBuilder()
                .setTableId(capture.tableId())
                .setAfterScn(capture.progress().scn())
                .setStamp(capture.progress().stamp())
                .setUpToScn(now.scn())
                .setEnoughRows(enoughRows)
                .build());
        if (range.steps().isEmpty()) {
            save(at(range.upToScn(), range.stamp(), false, 0));
            return;
        }
        List<Column> key = capture.keyIds().stream().map(table::column).toList();
        String sql = """
                SELECT operation$, cscn$, commit_timestamp$, %s FROM %s CHANGES AFTER SCN :1 TO SCN :2 %s
                ORDER BY cscn$, DECODE(operation$, 'D', 0, 'I', 2, 1), %s operation$ DESC""".formatted(
                        names(table.columns()),
                        Spelling.quoted(table.name()),
                        Spelling.key(table, capture.keyIds()),
                        key.isEmpty() ? "" : names(key) + ",");
        List<Datum> scns = List.of(Datum.of(range.afterScn()), Datum.of(range.upToScn()));
        try {
            long sent = send(sql, scns, table, writer, bookmark(capture.progress(), true));
            finish(writer, at(range.upToScn(), range.stamp(), false, sent));
        } catch (GranaryException failure) {
            if (failure.code() != ErrorCode.NUMERIC_OVERFLOW || range.steps().size() == 1 || writer.isInTransaction()) {
                throw failure;
            }
            // Numbers that were never in the table together may be too unlike for one column.
            publishChanges(writer, table, now, 1);
        }
    }

    /** Returns the number of records. */
    private long send(
            String sql, List<Datum> scns, TableDefinition table, TopicWriter writer, TopicWriter.Bookmark unfinished) {
        ChangeRecords records = new ChangeRecords(table, capture.keyIds());
        return claim.asOwner(execution -> {
            long count = 0;
            try (StatementResult result = claim.execute(execution, sql, scns)) {
                // The name must not have passed to another table.
                if (!claim.requireUsable(execution.transaction().committedSnapshot())
                        .name()
                        .equals(table.name())) {
                    throw new GranaryException(ErrorCode.CONCURRENT_CHANGE, table.name() + " was renamed meanwhile");
                }
                ArrowReader rows = result.rows().orElseThrow();
                while (rows.loadNextBatch()) {
                    List<TopicWriter.Message> messages = records.of(rows.getVectorSchemaRoot());
                    writer.send(messages, unfinished);
                    count += messages.size();
                }
            } catch (IOException failure) {
                throw GranaryException.from(failure);
            }
            return count;
        });
    }

    private void finish(TopicWriter writer, Capture.Progress reached) {
        writer.commit(bookmark(reached, false));
        save(reached);
    }

    private void save(Capture.Progress reached) {
        capture = (Capture) claim.save(capture.with(reached).with(capture.run().healthy()));
    }

    private Capture.Progress at(long scn, long stamp, boolean snapshotDue, long moreRecords) {
        Capture.Progress last = capture.progress();
        return new Capture.Progress(
                last.series(), scn, stamp, snapshotDue, last.records() + moreRecords, System.currentTimeMillis());
    }

    private TopicWriter.Bookmark bookmark(Capture.Progress at, boolean cut) {
        return Mark.of(at, cut, history.markAt(at.scn())).stored();
    }

    /** Goes to where the topic ends, if the catalog never heard of the last transaction. */
    private void catchUp(Mark last) {
        Capture.Progress known = capture.progress();
        String own = history.markAt(last.scn());
        boolean comparable =
                last.isPast(known) || !(own.isEmpty() || last.commit().isEmpty());
        if (last.series() != known.series() || (comparable && !own.equals(last.commit()))) {
            throw needsReset(
                    ErrorCode.TOPIC_CHANGED,
                    "The topic has changes that this warehouse lacks, as after a restore or a failover that lost commits");
        } else if (last.cut() && capture.keyIds().isEmpty()) {
            throw needsReset(
                    ErrorCode.TOPIC_CHANGED,
                    "A long send was interrupted, and without a key, sending it again would double rows");
        } else if (last.isPast(known)) {
            LOG.infof("Capture %s resumes from its topic's bookmark, at SCN %d", capture.name(), last.scn());
            save(at(last.scn(), last.stamp(), last.snapshotDue(), last.records() - known.records()));
        }
    }

    private static GranaryException needsReset(ErrorCode code, String reason) {
        return new GranaryException(code, reason + ". To start again from the table as it is, ALTER CAPTURE ... RESET");
    }

    private static String names(List<Column> columns) {
        return columns.stream().map(column -> Spelling.quoted(column.name())).collect(Collectors.joining(", "));
    }
}
