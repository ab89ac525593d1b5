package dev.granary.coordinator.load;

import dev.granary.coordinator.encryption.WarehouseKeys;
import dev.granary.coordinator.load.column.ValueRules;
import dev.granary.coordinator.load.stage.ColumnDefault;
import dev.granary.coordinator.load.stage.IntervalPartitions;
import dev.granary.coordinator.load.stage.RowFeed;
import dev.granary.coordinator.load.stage.Staging;
import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.coordinator.load.stage.Upload;
import dev.granary.coordinator.load.stage.Workers;
import dev.granary.coordinator.load.stage.WriteLimits;
import dev.granary.engine.Engine;
import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.error.Cancellation;
import dev.granary.model.placement.Placement;
import dev.granary.protocol.catalog.Catalog;
import dev.granary.protocol.cell.Cells;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;

/** The one way that rows enter a table. A coordinator has one, which any number of threads may use. */
public final class WritePath implements TableWriter, FileLoader, AutoCloseable {
    private final Staging staging;
    private final Engine engine;

    /**
     * @param engine reads Parquet files, so its data folders must include {@code tempFolder}
     * @param tempFolder this coordinator's alone; it is created if need be, and what a crash left there is deleted
     */
    public WritePath(
            Catalog catalog,
            Cells cells,
            Engine engine,
            BufferAllocator allocator,
            Path tempFolder,
            WarehouseKeys keys) {
        this(catalog, cells, engine, allocator, tempFolder, keys, WriteLimits.STANDARD);
    }

    WritePath(
            Catalog catalog,
            Cells cells,
            Engine engine,
            BufferAllocator allocator,
            Path tempFolder,
            WarehouseKeys keys,
            WriteLimits limits) {
        this.staging = new Staging(
                catalog,
                cells,
                allocator,
                new TempFolder(tempFolder, keys.hasMasterKey()),
                new Workers(limits.largeLoads()),
                limits,
                new IntervalPartitions(catalog),
                keys);
        this.engine = engine;
    }

    @Override
    public Written insert(TableDefinition table, Placement placement, RowFeed rows, Cancellation cancellation) {
        try (Upload upload = new Upload(staging, table, placement, ValueRules.INSERT, cancellation)) {
            rows.feed(upload);
            return new Written(upload.rows(), upload.finish());
        }
    }

    @Override
    public Written load(
            TableDefinition table,
            Placement placement,
            Iterable<Source> files,
            LoadOptions options,
            Function<Column, ColumnDefault> defaults,
            Cancellation cancellation) {
        ValueRules rules = options.rules();
        // All the files get the same SYSDATE.
        Map<Column, ColumnDefault> known = new HashMap<>();
        try (Upload upload = new Upload(staging, table, placement, rules, cancellation)) {
            for (Source file : files) {
                load(file, options, column -> known.computeIfAbsent(column, defaults), upload, cancellation);
            }
            return new Written(upload.rows(), upload.finish());
        }
    }

    private void load(
            Source file,
            LoadOptions options,
            Function<Column, ColumnDefault> defaults,
            Upload upload,
            Cancellation cancellation) {
        try {
            FileContent content = FileContent.of(file.name(), file.content());
            if (content.isParquet()) {
                try (ParquetLoad load =
                        new ParquetLoad(file.name(), staging.tempFolder(), upload.isEncrypted(), cancellation)) {
                    load.receive(content.bytes());
                    load.run(engine, staging.workers(), options::ignores, defaults, upload);
                }
            } else {
                new CsvLoad(file, options, upload).run(content.bytes(), defaults, staging.workers(), cancellation);
            }
        } catch (IOException broken) {
            cancellation.throwIfCancelled();
            throw FileContent.brokenOff(file.name(), broken);
        }
    }

    /** The threads and the temporary folder, which reading external tables shares. */
    public Staging staging() {
        return staging;
    }

    @Override
    public void close() {
        staging.workers().close();
    }
}
