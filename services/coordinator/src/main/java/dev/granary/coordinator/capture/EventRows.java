package dev.granary.coordinator.capture;

import com.google.common.base.Preconditions;
import dev.granary.coordinator.query.Spool;
import dev.granary.coordinator.system.DatumBatches;
import dev.granary.model.type.Width;
import java.util.List;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Writes each row of the changed segments once for each time that it came or went. */
final class EventRows {
    /** A row's address, and the form of its segment. */
    private static final int TRAILING_COLUMNS = 3;

    private final ChangedSegments segments;
    private final int[] sources;
    private final List<Width> widths;
    private final VectorSchemaRoot out;
    private final Spool spool;
    private int count;

    /** @param sources for each column to write, its place among those that are read followed by the event's own */
    EventRows(ChangedSegments segments, int[] sources, List<Width> widths, VectorSchemaRoot out, Spool spool) {
        this.segments = segments;
        this.sources = sources;
        this.widths = widths;
        this.out = out;
        this.spool = spool;
    }

    void write(VectorSchemaRoot batch) {
        int width = batch.getFieldVectors().size() - TRAILING_COLUMNS;
        for (int i = 0; i < sources.length; i++) {
            // A decimal is copied as its digits, whatever its scale.
            Preconditions.checkState(sources[i] >= width
                    || batch.getVector(sources[i])
                            .getField()
                            .getType()
                            .equals(out.getVector(i).getField().getType()));
        }
        out.allocateNew();
        count = 0;
        for (int row = 0; row < batch.getRowCount(); row++) {
            int from = row;
            segments.find(whole(batch, width, row), (int) whole(batch, width + 2, row))
                    .forEachAt((int) whole(batch, width + 1, row), event -> copy(batch, width, from, event));
        }
        out.setRowCount(count);
        spool.append();
    }

    private void copy(VectorSchemaRoot batch, int width, int row, SegmentEvents.Event event) {
        for (int i = 0; i < sources.length; i++) {
            if (sources[i] < width) {
                out.getVector(i).copyFromSafe(row, count, batch.getVector(sources[i]));
            } else {
                DatumBatches.set(
                        out.getVector(i),
                        widths.get(i).type(),
                        count,
                        event.values().get(sources[i] - width));
            }
        }
        count++;
    }

    private static long whole(VectorSchemaRoot batch, int column, int row) {
        return ((BaseIntVector) batch.getVector(column)).getValueAsLong(row);
    }
}
