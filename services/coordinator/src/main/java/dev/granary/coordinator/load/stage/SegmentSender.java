package dev.granary.coordinator.load.stage;

import dev.granary.coordinator.session.Writes;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.partition.Partition;
import dev.granary.model.partition.Partitioning;
import dev.granary.model.placement.Arrival;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.placement.Placement;
import dev.granary.model.placement.Roster;
import dev.granary.model.redo.Change;
import dev.granary.model.redo.Precondition;
import dev.granary.model.schema.Attribute;
import dev.granary.model.segment.BoxedColumns;
import dev.granary.model.segment.Segment;
import dev.granary.protocol.cell.CopyWriter;
import dev.granary.protocol.cell.SegmentSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Places one upload's segments, writes a few at a time, and remembers them for the commit or to discard them. */
final class SegmentSender {
    private record Sending(int destination, CompletableFuture<CopyWriter.Stored> stored) {}

    private final Staging staging;
    private final TableDefinition table;
    private final Destinations destinations;
    private final Roster roster;
    private final Cancellation cancellation;
    /** Fails the rows rather than the call, so that a cell never finishes a segment whose id we do not learn. */
    private final Cancellation abandoned = new Cancellation();

    private final List<Sending> sent = new ArrayList<>();
    private final List<CompletableFuture<?>> running = new ArrayList<>();

    SegmentSender(
            Staging staging,
            TableDefinition table,
            Destinations destinations,
            Placement placement,
            Cancellation cancellation) {
        this.destinations = destinations;
        this.staging = staging;
        this.table = table;
        this.roster = placement.roster();
        this.cancellation = cancellation;
        staging.catalog().standing().requireWritable();
        if (roster.members().isEmpty()) {
            throw new GranaryException(ErrorCode.UNAVAILABLE, "No cell has joined the warehouse yet");
        }
    }

    /** @param alone whether nothing else is left to send, so that another thread would only add delay */
    void send(int destination, SegmentDraft draft, Spill spill, boolean alone) {
        awaitAllBut(staging.workers().threads() - 1);
        cancellation.throwIfCancelled();
        Partitioning partitioning = table.partitioning();
        Partition partition = destinations.leaf(destination);
        long slot = Roster.slotOf(table, partition, sent.size());
        CopyWriter copies = new CopyWriter(staging.cells(), roster, slot, cancellation);
        // The flash cache orders rows by the dimensions' columns too.
        List<Integer> clustering = table.declarations().clustering().stream()
                .takeWhile(attribute -> attribute.path().isEmpty())
                .map(Attribute::columnId)
                .toList();
        SegmentSpec spec = new SegmentSpec(
                table.compressionOf(partition),
                draft.layout(table),
                !clustering.isEmpty()
                        ? clustering
                        : partitioning.levels().stream()
                                .filter(level -> level.method() == Partitioning.Method.RANGE)
                                .flatMap(level -> level.keyColumnIds().stream())
                                .distinct()
                                .toList(),
                !clustering.isEmpty(),
                draft.rows,
                staging.keys().forLeaf(table, partition),
                BoxedColumns.of(table.columns()));
        Supplier<CopyWriter.Stored> write = () -> announce(slot, copies.write(cell -> {
            try (SegmentRows rows =
                    new SegmentRows(draft.blocks, spec.layout(), spill, staging.allocator(), abandoned)) {
                return staging.cells().writeSegment(cell, spec, rows, cancellation);
            }
        }));
        CompletableFuture<CopyWriter.Stored> stored = alone && draft.bytes < Spill.MEMORY_BYTES
                ? CompletableFuture.completedFuture(write.get())
                : staging.workers().send(write);
        sent.add(new Sending(destination, stored));
        running.add(stored);
    }

    private CopyWriter.Stored announce(long slot, CopyWriter.Stored stored) {
        staging.catalog()
                .announce(
                        new Arrival(stored.segment(), slot, false),
                        stored.cells().stream().map(CellInfo::id).toList());
        return stored;
    }

    /** Waits until no more than this many writes are running, and throws the failure of any that has ended. */
    void awaitAllBut(int allowed) {
        while (true) {
            for (Iterator<CompletableFuture<?>> writes = running.iterator(); writes.hasNext(); ) {
                CompletableFuture<?> write = writes.next();
                if (write.isDone()) {
                    Workers.await(write);
                    writes.remove();
                }
            }
            if (running.size() <= allowed) {
                return;
            }
            Workers.outlast(CompletableFuture.anyOf(running.toArray(CompletableFuture[]::new)));
        }
    }

    Writes writes() {
        Destinations.Settled settled =
                destinations.settle(sent.stream().map(Sending::destination).collect(Collectors.toSet()), cancellation);
        Map<Integer, List<Segment>> byLeaf = new TreeMap<>();
        Map<String, List<String>> locations = new HashMap<>();
        for (Sending sending : sent) {
            CopyWriter.Stored stored = Workers.await(sending.stored());
            Segment segment = stored.segment();
            byLeaf.computeIfAbsent(
                            Objects.requireNonNull(settled.leafIds().get(sending.destination())),
                            leaf -> new ArrayList<>())
                    .add(segment);
            locations.put(
                    segment.id(), stored.cells().stream().map(CellInfo::id).toList());
        }
        List<Change> changes = new ArrayList<>(settled.changes());
        byLeaf.forEach((leafId, segments) -> changes.add(new Change.AppendSegments(table.id(), leafId, segments)));
        return new Writes(List.of(new Precondition.DefinitionIs(table.id(), table.version())), changes, locations);
    }

    void discard() {
        abandoned.cancel();
        Map<CellInfo, List<String>> written = new HashMap<>();
        for (Sending sending : sent) {
            Workers.outlast(sending.stored());
            if (!sending.stored().isCompletedExceptionally()) {
                CopyWriter.Stored stored = sending.stored().join();
                for (CellInfo cell : stored.cells()) {
                    written.computeIfAbsent(cell, unused -> new ArrayList<>())
                            .add(stored.segment().id());
                }
            }
        }
        written.forEach(staging.cells()::discard);
    }
}
