package dev.granary.coordinator.feed;

import dev.granary.coordinator.kafka.Connection;
import dev.granary.coordinator.kafka.TopicReader;
import dev.granary.coordinator.pipe.Claim;
import dev.granary.coordinator.session.Session;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.Execution;
import dev.granary.model.catalog.Feed;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.redo.Precondition;
import dev.granary.model.redo.ReplacePipe;
import dev.granary.model.redo.SchemaChange;
import dev.granary.model.redo.SchemaPrecondition;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Reads a feed's topic and commits each batch together with its offsets, until something fails. */
public final class FeedRun {
    private static final Duration BATCH_TIME = Duration.ofMillis(500);
    private static final int MAX_RECORDS = 50_000;
    private static final int MAX_VALUES = 500_000;

    private final Claim claim;

    /** As this run's last commit left it. Read afresh, it might hide a commit of the same records that landed late. */
    private Feed feed;

    public FeedRun(Claim claim, Feed feed) {
        this.claim = claim;
        this.feed = feed;
    }

    public void run(Connection connection) {
        try (TopicReader reader = new TopicReader(connection)) {
            Feed.Progress last = feed.progress();
            Map<Integer, Long> start = reader.start(last);
            if (last.seek() != Feed.Seek.NONE) {
                feed = (Feed) claim.save(feed.with(
                        feed.rules(),
                        new Feed.Progress(
                                Feed.Seek.NONE,
                                reader.topicId(),
                                start,
                                0,
                                last.applied(),
                                last.rejected(),
                                last.millis())));
            }
            while (true) {
                TableDefinition table =
                        claim.requireUsable(claim.parts().catalog().current().snapshot());
                take(reader.read(
                        BATCH_TIME,
                        Math.min(MAX_RECORDS, MAX_VALUES / table.columns().size())));
            }
        }
    }

    private void take(TopicReader.Batch batch) {
        List<ConsumerRecord<byte[], byte[]>> left = batch.records();
        while (!left.isEmpty()) {
            List<ConsumerRecord<byte[], byte[]>> records = left;
            left = records.subList(claim.asOwner(execution -> commit(records, batch, execution)), records.size());
            claim.succeeded();
        }
        if (batch.records().isEmpty() && batch.lag() == 0) {
            Feed.Progress progress = feed.progress();
            if (!batch.offsets().equals(progress.offsets())
                    || progress.lag() > 0
                    || !feed.run().error().isEmpty()) {
                feed = (Feed) claim.save(advanced(batch.offsets(), 0, 0, 0));
            }
            claim.succeeded();
        }
    }

    /** Commits the first of some records, which are mostly all of them, and returns how many. */
    private int commit(List<ConsumerRecord<byte[], byte[]>> records, TopicReader.Batch batch, Execution execution) {
        TableDefinition table = claim.requireUsable(execution.state().snapshot());
        Session session = execution.session();
        List<Entry> all = new RecordDecoder(feed, table)
                .decode(records, column -> claim.parts().statements().defaultValue(session, table, column));
        List<Entry> done = new BatchWriter(claim, feed, table, execution).write(all);
        List<Entry> rejected = done.stream().filter(Entry::isRefused).toList();
        new ErrorTable(claim, feed, execution).add(rejected, table);

        Map<Integer, Long> offsets = new HashMap<>(feed.progress().offsets());
        if (done.size() == all.size()) {
            offsets.putAll(batch.offsets());
        } else {
            done.forEach(entry -> offsets.put(entry.record.partition(), entry.record.offset() + 1));
        }
        long lag = Math.max(batch.lag(), 0) + all.size() - done.size();
        ReplacePipe advance = new ReplacePipe(advanced(offsets, lag, done.size() - rejected.size(), rejected.size()));
        Precondition unaltered = new SchemaPrecondition.DefinedAs(SchemaChange.Redefine.as(table));
        session.transaction().add(new Writes(List.of(unaltered), List.of(advance), Map.of()));
        session.transaction().commit();
        feed = (Feed) advance.result();
        return done.size();
    }

    private Feed advanced(Map<Integer, Long> offsets, long lag, long applied, long rejected) {
        Feed.Progress last = feed.progress();
        return feed.with(
                        feed.rules(),
                        new Feed.Progress(
                                Feed.Seek.NONE,
                                last.topicId(),
                                offsets,
                                lag,
                                last.applied() + applied,
                                last.rejected() + rejected,
                                System.currentTimeMillis()))
                .with(feed.run().healthy());
    }
}
