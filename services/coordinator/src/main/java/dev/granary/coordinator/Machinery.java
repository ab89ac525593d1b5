package dev.granary.coordinator;

import dev.granary.coordinator.compact.Rewriter;
import dev.granary.coordinator.encryption.SetAsideFiles;
import dev.granary.coordinator.encryption.WarehouseKeys;
import dev.granary.coordinator.load.WritePath;
import dev.granary.coordinator.load.stage.TempFolder;
import dev.granary.coordinator.query.StageRunner;
import dev.granary.coordinator.replica.ReadRouter;
import dev.granary.coordinator.replica.Resumer;
import dev.granary.engine.Engine;
import dev.granary.engine.EngineSettings;
import dev.granary.protocol.catalog.Catalog;
import dev.granary.protocol.cell.CellClient;
import dev.granary.protocol.cell.SegmentFiles;
import dev.granary.protocol.channel.Channels;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;

/** What a coordinator reads and writes rows with: its engine, its way to the cells, and its keys. */
final class Machinery {
    final WarehouseKeys keys;
    final CellClient cells;
    final Engine engine;
    final WritePath writePath;
    final StageRunner stages;
    final ReadRouter router;
    final SetAsideFiles setAside;
    final Rewriter rewriter;
    private final Path folder;
    private final boolean encrypts;

    Machinery(CoordinatorSettings settings, Catalog catalog, Channels channels, BufferAllocator allocator) {
        folder = settings.data().resolve("coordinator");
        keys = new WarehouseKeys(catalog, settings.security().keyFile());
        encrypts = keys.hasMasterKey();
        Path loads = folder.resolve("loads");
        int threads = Runtime.getRuntime().availableProcessors();
        cells = new CellClient(channels, allocator, settings.restartWait());
        engine = new Engine(
                new EngineSettings(settings.engineBytes(), threads, folder.resolve("spill"), List.of(loads), encrypts),
                allocator);
        writePath = new WritePath(catalog, cells, engine, allocator, loads, keys);
        stages = new StageRunner(cells, engine, allocator, tempFolder("broadcasts"));
        router = new ReadRouter(cells.replicas(), new Resumer(engine, allocator, tempFolder("results")));
        setAside = new SetAsideFiles(
                new SegmentFiles(cells.replicas()),
                writePath.staging().tempFolder(),
                engine,
                settings.security().keyFile());
        rewriter = new Rewriter(stages, writePath, router);
    }

    TempFolder tempFolder(String name) {
        return new TempFolder(folder.resolve(name), encrypts);
    }
}
