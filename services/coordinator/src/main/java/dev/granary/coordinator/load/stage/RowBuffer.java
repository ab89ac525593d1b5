package dev.granary.coordinator.load.stage;

import dev.granary.coordinator.load.column.BadValue;
import dev.granary.coordinator.load.column.ColumnBuffer;
import dev.granary.coordinator.load.column.ValueRules;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.partition.PartitionRouter;
import dev.granary.model.segment.Box;
import dev.granary.model.segment.BoxedColumns;
import dev.granary.model.type.Datum;
import dev.granary.model.type.SqlType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A few megabytes of rows that have been checked and routed, in the order they came. One thread uses it at a time. */
public final class RowBuffer {
    private static final int FULL_BYTES = 6 << 20;
    private static final int FULL_ROWS = 1 << 17;
    private static final int MAX_STEP_ROWS = 256;
    private static final int KEY_SLOT_BITS = 14;

    private final TableDefinition table;
    private final Destinations destinations;
    private final ColumnBuffer[] columns;
    private final ColumnBuffer[] keys;
    private final int stepRows;
    private final BlockEncoder encoder;
    private int[] partitionOfRow = new int[0];
    /** By a key's hash, one more than an earlier row that may have the key. It spares the router most rows. */
    private int[] earlierRows = new int[0];

    private int[] order = new int[0];
    private int size;

    RowBuffer(TableDefinition table, Destinations destinations, ValueRules rules) {
        this.table = table;
        this.destinations = destinations;
        encoder = new BlockEncoder(BoxedColumns.of(table.columns()) == null ? Integer.MAX_VALUE : Box.SEGMENT_ROWS);
        columns = table.columns().stream()
                .map(column -> ColumnBuffer.of(column, rules))
                .toArray(ColumnBuffer[]::new);
        keys = table.partitioning().keyColumnIds().stream()
                .map(id -> columns[table.indexOf(id)])
                .toArray(ColumnBuffer[]::new);
        // Padding and defaults can make a row far larger than its source.
        long rowBytes = table.columns().stream()
                .filter(column -> column.type().kind() == SqlType.Kind.CHAR || column.defaultSql() != null)
                .mapToLong(column -> column.type().size())
                .sum();
        stepRows = (int) Math.max(1, Math.min(MAX_STEP_ROWS, FULL_BYTES / (rowBytes + 1)));
    }

    /** The most rows to {@link #append} at once, chosen so that they stay in the processor's cache. */
    public int stepRows() {
        return stepRows;
    }

    public boolean isFull() {
        long bytes = 0;
        for (ColumnBuffer column : columns) {
            bytes += column.bytesUsed();
        }
        return bytes >= FULL_BYTES || size >= FULL_ROWS;
    }

    /** After a failure the buffer is of no further use. */
    public void append(RowSource source, ColumnMapping mapping, int rows) throws BadRow {
        BadRow first = null;
        int goodRows = rows;
        for (int position = 0; position < columns.length && goodRows > 0; position++) {
            ColumnBuffer column = columns[position];
            column.reserve(goodRows);
            int field = mapping.field(position);
            if (field == ColumnMapping.ABSENT) {
                mapping.addDefaults(position, goodRows, column);
                continue;
            }
            try {
                source.copy(field, 0, goodRows, column);
            } catch (BadValue bad) {
                // The other columns may have a fault in an earlier row.
                goodRows = column.size() - size;
                first = new BadRow(goodRows, field, column.column(), bad);
            }
        }
        if (keys.length > 0) {
            route(goodRows);
        }
        if (first != null) {
            throw first;
        }
        size += rows;
    }

    private void route(int rows) throws BadRow {
        if (partitionOfRow.length < size + rows) {
            partitionOfRow = Arrays.copyOf(partitionOfRow, (size + rows) * 2);
        }
        if (earlierRows.length == 0) {
            earlierRows = new int[1 << KEY_SLOT_BITS];
        }
        for (int row = size; row < size + rows; row++) {
            long hash = 0;
            for (ColumnBuffer key : keys) {
                hash = (hash + key.hash(row)) * 0x9e3779b97f4a7c15L;
            }
            int slot = (int) (hash >>> (Long.SIZE - KEY_SLOT_BITS));
            int earlier = earlierRows[slot] - 1;
            if (earlier >= 0 && sameKey(row, earlier)) {
                partitionOfRow[row] = partitionOfRow[earlier];
            } else {
                partitionOfRow[row] = askRouter(row);
                earlierRows[slot] = row + 1;
            }
        }
    }

    private boolean sameKey(int row, int other) {
        for (ColumnBuffer key : keys) {
            if (!key.same(row, other)) {
                return false;
            }
        }
        return true;
    }

    private int askRouter(int row) throws BadRow {
        List<Datum> key = new ArrayList<>(keys.length);
        for (ColumnBuffer column : keys) {
            key.add(column.datum(row));
        }
        int partition = destinations.route(key);
        if (partition != PartitionRouter.NO_PARTITION) {
            return partition;
        }

        throw new BadRow(
                ErrorCode.NO_PARTITION_FOR_ROW,
                row - size,
                "no partition of %s takes %s".formatted(table.name(), Destinations.describe(table, key)));
    }

    /** Moves the rows to the spill, as blocks for each partition that has any. */
    List<StagedBlock> drainTo(Spill spill) {
        int[] ends = sortByPartition();
        List<StagedBlock> blocks = encoder.encode(columns, order, ends, spill);
        clear();
        return blocks;
    }

    /** A stable counting sort into {@link #order}. Returns where each partition's rows end. */
    private int[] sortByPartition() {
        if (order.length < size) {
            order = new int[size + size / 4];
        }
        if (keys.length == 0) {
            for (int row = 0; row < size; row++) {
                order[row] = row;
            }
            return new int[] {size};
        }
        int[] next = new int[destinations.count()];
        for (int row = 0; row < size; row++) {
            next[partitionOfRow[row]]++;
        }
        int start = 0;
        for (int partition = 0; partition < next.length; partition++) {
            int count = next[partition];
            next[partition] = start;
            start += count;
        }
        for (int row = 0; row < size; row++) {
            order[next[partitionOfRow[row]]++] = row;
        }
        return next;
    }

    private void clear() {
        for (ColumnBuffer column : columns) {
            column.clear();
        }
        Arrays.fill(earlierRows, 0);
        size = 0;
    }
}
