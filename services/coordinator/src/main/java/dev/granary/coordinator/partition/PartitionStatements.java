package dev.granary.coordinator.partition;

import dev.granary.coordinator.compact.Rewriter;
import dev.granary.coordinator.load.stage.IntervalPartitions;
import dev.granary.coordinator.statement.Features;
import dev.granary.coordinator.statement.Results;
import dev.granary.model.catalog.KeyRing;
import dev.granary.model.catalog.Snapshot;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.encryption.DataKey;
import dev.granary.model.encryption.Encryption;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.partition.Partition;
import dev.granary.model.partition.edit.Draft;
import dev.granary.model.partition.edit.Reshaping;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.PartitionChange;
import dev.granary.model.segment.Segment;
import dev.granary.sql.statement.PartitionStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Carries out partition maintenance. Each statement is one commit, and is planned again if another overtakes it. */
public final class PartitionStatements {
    private static final int MAX_ATTEMPTS = 20;

    private final Rewriter rewriter;

    private PartitionStatements(Rewriter rewriter) {
        this.rewriter = rewriter;
    }

    public static void addTo(Features features, Rewriter rewriter, IntervalPartitions intervals) {
        features.statement(PartitionStatement.Lock.class, new PartitionLock(intervals)::run);
        PartitionStatements statements = new PartitionStatements(rewriter);
        add(features, PartitionStatement.Reshape.class, statements::reshape);
        add(features, PartitionStatement.Move.class, statements::move);
        add(features, PartitionStatement.Truncate.class, PartitionStatements::truncate);
        add(
                features,
                PartitionStatement.Exchange.class,
                (exchange, work) -> new Swap(rewriter, exchange, work).prepare());
    }

    private static <S extends PartitionStatement> void add(
            Features features, Class<S> kind, BiConsumer<S, Work> prepare) {
        features.statement(kind, (statement, execution) -> {
            for (int attempt = 1; ; attempt++) {
                try (Work work = new Work(execution)) {
                    prepare.accept(statement, work);
                    work.commit();
                    return Results.NOTHING;
                } catch (GranaryException failure) {
                    if (failure.code() != ErrorCode.CONCURRENT_CHANGE || attempt == MAX_ATTEMPTS) {
                        throw failure;
                    }
                }
            }
        });
    }

    /**
     * Locks keep deletes and compaction out of the leaves that hand on rows, while loads go on. Only for the segments
     * that those added meanwhile are the leaves closed, so that a steady stream of loads cannot starve the statement.
     */
    private void reshape(PartitionStatement.Reshape statement, Work work) {
        Reshaping reshaping = plan(statement, work);
        work.lock(
                statement.table(),
                reshaping.goneIds(work.table(statement.table()).definition().partitioning()));
        if (reshaping.transfers().isEmpty()) {
            work.add(new PartitionChange.Repartition(statement.table().id(), reshaping));
        } else {

            Handover handover = new Handover(rewriter, statement.table(), reshaping, work);
            work.refresh();
            handover.catchUp(plan(statement, work));
            work.transaction().locks().closeToLoads();
            work.refresh();
            handover.catchUp(plan(statement, work));
            handover.changes().forEach(work::add);
        }
        statement.alongside().forEach(work::add);
    }

    private void move(PartitionStatement.Move statement, Work work) {
        long tableId = statement.table().id();
        TableDefinition moved = work.state()
                .snapshot()
                .with(statement.reshape().alongside())
                .table(tableId)
                .definition();
        TableDefinition target =
                moved.withPartitioning(plan(statement.reshape(), work).applyTo(moved.partitioning()));
        List<Partition> leaves = statement.moved() == null
                ? target.partitioning().partitions()
                : statement.moved().in(target).leaves();
        List<Partition> due = leaves.stream()
                .filter(leaf -> !stale(work, leaf, target).isEmpty())
                .toList();
        work.lock(target, due.stream().map(Partition::leafId).toList());
        work.refresh();
        List<Change> replacements = new ArrayList<>();
        for (Partition leaf : due) {
            List<Segment> old = stale(work, leaf, target);
            if (!old.isEmpty()) {
                List<Segment> written =
                        work.keep(rewriter.rewrite(work.state(), target, old, work.cancellation())).stream()
                                .flatMap(append -> append.segments().stream())
                                .toList();
                replacements.add(new Change.ReplaceSegments(
                        tableId, leaf.leafId(), old.stream().map(Segment::id).toList(), written));
            }
        }
        work.refresh();
        reshape(statement.reshape(), work);
        replacements.forEach(work::add);
    }

    private static List<Segment> stale(Work work, Partition leaf, TableDefinition target) {
        Snapshot snapshot = work.state().snapshot();
        boolean encrypted = Encryption.covers(snapshot, target, leaf);
        Optional<String> keyId = KeyRing.of(snapshot).current().map(DataKey::id);
        return work.table(target).leaf(leaf.leafId()).segments().stream()
                .filter(segment -> segment.compression() != target.compressionOf(leaf)
                        || segment.liveRows() < segment.rows()
                        || (segment.seal() == null
                                ? encrypted
                                : !encrypted
                                        || !keyId.equals(
                                                Optional.of(segment.seal().keyId()))))
                .toList();
    }

    private static void truncate(PartitionStatement.Truncate statement, Work work) {
        TableDefinition table = work.table(statement.table()).definition();
        List<Integer> leafIds = statement.names().stream()
                .flatMap(name -> name.in(table).leaves().stream())
                .map(Partition::leafId)
                .distinct()
                .toList();
        work.lock(table, leafIds);
        work.add(new PartitionChange.TruncateLeaves(table.id(), leafIds));
    }

    private static Reshaping plan(PartitionStatement.Reshape statement, Work work) {
        Draft draft = new Draft(
                work.table(statement.table()).definition(), work.state().snapshot());
        statement.edit().accept(draft);
        return draft.finish();
    }
}
