package dev.granary.cell.segment;

import dev.granary.arrow.BatchReader;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.TableRead.FileColumn;
import dev.granary.model.segment.StoredColumn;
import dev.granary.protocol.cell.SegmentSpec;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** Builds a segment's storage index from its rows as they pass, so that it never rests on the file writer's figures. */
final class MeasuredRows extends BatchReader {
    private final ArrowReader rows;
    private final VectorSchemaRoot batch;
    private final List<StatsCollector> collectors;
    private long rowCount;

    MeasuredRows(ArrowReader rows, SegmentSpec spec, BufferAllocator allocator) throws IOException {
        super(allocator);
        List<FileColumn> layout = spec.layout();
        List<Integer> boxed = spec.boxed() == null ? List.of() : spec.boxed().ids();
        this.rows = rows;
        this.batch = rows.getVectorSchemaRoot();
        this.collectors = layout.stream()
                .map(column -> new StatsCollector(column, boxed.contains(column.columnId())))
                .toList();
        if (batch.getFieldVectors().size() != layout.size()) {
            throw new IllegalArgumentException(batch.getSchema() + " does not match " + layout);
        }
    }

    long rowCount() {
        return rowCount;
    }

    List<StoredColumn> columns() {
        return collectors.stream().map(StatsCollector::result).toList();
    }

    @Override
    protected Schema readSchema() {
        return batch.getSchema();
    }

    @Override
    public VectorSchemaRoot getVectorSchemaRoot() {
        return batch;
    }

    @Override
    public boolean loadNextBatch() {
        try {
            if (!rows.loadNextBatch()) {
                return false;
            }
        } catch (IOException failure) {
            throw GranaryException.from(failure);
        }
        for (int column = 0; column < collectors.size(); column++) {
            collectors.get(column).add(batch.getVector(column));
        }
        rowCount += batch.getRowCount();
        return true;
    }

    @Override
    protected void closeReadSource() {
        // The rows are their owner's to close.
    }
}
