package dev.granary.coordinator.load.stage;

import dev.granary.coordinator.load.column.ValueRules;
import dev.granary.coordinator.session.Writes;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.Placement;
import dev.granary.model.segment.Box;
import dev.granary.model.segment.BoxedColumns;
import dev.granary.model.type.PhysicalType;
import dev.granary.model.type.SqlType;
import dev.granary.model.type.Width;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One statement's or load's rows on their way into a table. Rows wait in a spill until their partition has enough for a
 * large segment, or the input ends. Closing an upload that was not finished discards all that it wrote.
 */
public final class Upload implements AutoCloseable {
    /** Bounds the memory that remembers where blocks lie. */
    private static final int MAX_BLOCKS = 1 << 20;

    private static final int BOXED_SHARE = 128;

    private final Staging staging;
    private final TableDefinition table;
    private final ValueRules rules;
    private final boolean encrypted;
    private final boolean boxed;
    private final Cancellation cancellation;
    private final Destinations destinations;
    private final SegmentSender sender;
    private final Map<Integer, SegmentDraft> drafts = new TreeMap<>();
    private final Width[] widths;
    private Spill spill;
    private int blocks;
    private long rows;
    private boolean finished;

    public Upload(
            Staging staging, TableDefinition table, Placement placement, ValueRules rules, Cancellation cancellation) {
        encrypted = staging.keys().cover(table);
        boxed = !encrypted && BoxedColumns.of(table.columns()) != null;
        this.staging = staging;
        this.table = table;
        this.rules = rules;
        this.cancellation = cancellation;
        destinations = new Destinations(table, staging.intervals());
        sender = new SegmentSender(staging, table, destinations, placement, cancellation);
        widths = table.columns().stream()
                .map(column -> Width.empty(column.type()))
                .toArray(Width[]::new);
        spill = new Spill(staging.tempFolder());
    }

    public TableDefinition table() {
        return table;
    }

    public boolean isEncrypted() {
        return encrypted;
    }

    public RowBuffer newBuffer() {
        return newBuffer(rules);
    }

    /** For a file that writes its values in a way of its own. */
    public RowBuffer newBuffer(ValueRules own) {
        return new RowBuffer(table, destinations, own);
    }

    /** Empties a buffer into the spill. This alone may be called on any thread. */
    public List<StagedBlock> stage(RowBuffer buffer) {
        cancellation.throwIfCancelled();
        return buffer.drainTo(spill);
    }

    /** Takes staged blocks, in the order that their rows must keep. */
    public void add(List<StagedBlock> staged) {
        sender.awaitAllBut(Integer.MAX_VALUE);
        WriteLimits limits = staging.limits();
        for (StagedBlock next : staged) {
            SegmentDraft draft = drafts.get(next.partition);
            if (draft != null
                    && (draft.rows + next.block.rows() > segmentRows(draft)
                            || draft.bytes + next.block.bytes() > limits.segmentBytes())) {
                send(next.partition, draft, false);
                drafts.remove(next.partition);
            }
            drafts.computeIfAbsent(next.partition, position -> new SegmentDraft(table))
                    .add(next);
            rows += next.block.rows();
        }
        blocks += staged.size();
    }

    /** Segments of geometries grow with the upload, so that each stays a small share of it for its box to rule out. */
    private long segmentRows(SegmentDraft draft) {
        long most = staging.limits().segmentRows();
        return boxed && draft.rows >= Box.SEGMENT_ROWS ? Math.min(most, rows / BOXED_SHARE) : most;
    }

    public boolean needsFlush() {
        return blocks > MAX_BLOCKS || spill.size() > staging.limits().spillBytes();
    }

    /** Writes every waiting row and frees the spill. All that was staged must have been added. */
    public void flush() {
        drafts.forEach((position, draft) -> send(position, draft, drafts.size() == 1));
        drafts.clear();
        sender.awaitAllBut(0);
        spill.close();
        spill = new Spill(staging.tempFolder());
        blocks = 0;
    }

    public long rows() {
        return rows;
    }

    /** Writes the last segments. From then on, they are the caller's to commit or discard. */
    public Writes finish() {
        flush();
        cancellation.throwIfCancelled();
        Writes writes = sender.writes();
        finished = true;
        return writes;
    }

    private void send(int position, SegmentDraft draft, boolean alone) {
        for (int i = 0; i < widths.length; i++) {
            widths[i] = widths[i].union(draft.widths.get(i));
            if (!widths[i].fits()) {
                throw new GranaryException(
                        ErrorCode.NUMERIC_OVERFLOW,
                        "The values for column %s of %s need %d digits before the decimal point and %d after it, but a column holds %d in all"
                                .formatted(
                                        table.columns().get(i).name(),
                                        table.name(),
                                        PhysicalType.integerDigits(widths[i].magnitude()),
                                        widths[i].type().scale(),
                                        SqlType.MAX_PRECISION));
            }
        }
        sender.send(position, draft, spill, alone);
    }

    @Override
    public void close() {
        if (!finished) {
            sender.discard();
        }
        spill.close();
    }
}
