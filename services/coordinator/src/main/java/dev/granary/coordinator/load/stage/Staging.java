package dev.granary.coordinator.load.stage;

import dev.granary.coordinator.encryption.WarehouseKeys;
import dev.granary.protocol.catalog.Catalog;
import dev.granary.protocol.cell.Cells;
import org.apache.arrow.memory.BufferAllocator;

/** What all of a coordinator's uploads share. */
public record Staging(
        Catalog catalog,
        Cells cells,
        BufferAllocator allocator,
        TempFolder tempFolder,
        Workers workers,
        WriteLimits limits,
        IntervalPartitions intervals,
        WarehouseKeys keys) {}
