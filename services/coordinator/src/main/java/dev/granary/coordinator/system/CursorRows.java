package dev.granary.coordinator.system;

import dev.granary.coordinator.query.SuppliedRows;
import dev.granary.model.error.Cancellation;
import dev.granary.model.type.Width;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Supplies rows from a cursor, which is opened for each read. */
public record CursorRows(List<String> names, List<Width> widths, Supplier<DatumBatches.Cursor> cursor)
        implements SuppliedRows {
    @Override
    public ArrowReader open(BufferAllocator allocator, Cancellation cancellation) {
        return new DatumBatches(allocator, names, widths, cursor.get());
    }
}
