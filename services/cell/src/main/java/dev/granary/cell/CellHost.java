package dev.granary.cell;

import dev.granary.cell.cache.FlashCache;
import dev.granary.cell.segment.CellFolder;
import dev.granary.cell.segment.DiskWatch;
import dev.granary.cell.segment.Loans;
import dev.granary.cell.segment.SegmentStore;
import dev.granary.cell.sweep.Sweeper;
import dev.granary.engine.Engine;
import dev.granary.engine.EngineSettings;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.placement.CellInfo;
import dev.granary.protocol.catalog.CatalogClient;
import dev.granary.protocol.cell.ReplicaClient;
import dev.granary.protocol.cell.TicketDesk;
import dev.granary.protocol.channel.Address;
import dev.granary.protocol.channel.Channels;
import dev.granary.protocol.channel.ServiceSecret;
import dev.granary.protocol.channel.ServiceServer;
import dev.granary.protocol.encryption.OpenKeys;
import dev.granary.protocol.lifecycle.LifecycleClient;
import io.grpc.BindableService;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** The cells of one process. They share an engine, so that whichever is busy may use all of its memory and threads. */
public final class CellHost implements AutoCloseable {
    private static final Duration CATALOG_PATIENCE = Duration.ofMinutes(5);
    private static final int SHUTDOWN_SECONDS = 10;

    private final List<CellInfo> cells = new ArrayList<>();
    private final List<ServiceServer> servers = new ArrayList<>();
    private final List<BiFunction<LifecycleClient, MeterRegistry, Sweeper>> sweepers = new ArrayList<>();
    private final List<BooleanSupplier> conditions = new ArrayList<>();
    /** Latest first. */
    private final Deque<Runnable> closers = new ArrayDeque<>();

    private final Desk desk = new Desk();

    private CellHost() {}

    /** Returns once every cell serves requests and has joined the catalog. */
    public static CellHost start(CellSettings settings, CatalogClient catalog, MeterRegistry meters) {
        return start(settings, catalog, meters, ServiceSecret::fromEnvironment);
    }

    /**
     * Starts cells with a given secret.
     *
     * @param secret what callers must show to a cell on the network
     */
    public static CellHost start(
            CellSettings settings, CatalogClient catalog, MeterRegistry meters, Supplier<ServiceSecret> secret) {
        CellHost host = new CellHost();
        try {
            host.open(settings, catalog, meters, secret);
            return host;
        } catch (RuntimeException failure) {
            host.close();
            throw failure;
        }
    }

    /** Has every cell delete the files that nothing reaches, now and until it is closed. */
    public void collectGarbage(LifecycleClient catalog, MeterRegistry meters) {
        sweepers.forEach(sweeper -> closers.push(sweeper.apply(catalog, meters)::close));
    }

    /**
     * Has coordinators issue tickets for these cells, which the caller is to take to what this returns.
     *
     * @param url where their holders find this process; empty for the coordinator's own port
     */
    public TicketDesk takeTickets(String url) {
        desk.openAt(url);
        return desk;
    }

    public List<CellInfo> cells() {
        return List.copyOf(cells);
    }

    /** Whether the engine answers and every cell's folder is still there. */
    public boolean isReady() {
        return conditions.stream().allMatch(BooleanSupplier::getAsBoolean);
    }

    private void open(
            CellSettings settings, CatalogClient catalog, MeterRegistry meters, Supplier<ServiceSecret> secret) {
        String warehouseId = catalog.awaitWarehouseId(CATALOG_PATIENCE);
        Path root = settings.data().toAbsolutePath().normalize().resolve("cells");
        List<CellFolder> folders = openFolders(root, settings, warehouseId);

        BufferAllocator allocator = new RootAllocator();
        int threads = Runtime.getRuntime().availableProcessors();
        Engine engine = new Engine(
                new EngineSettings(
                        settings.engineBytes(),
                        threads,
                        root.resolve("spill"),
                        List.of(root),
                        settings.keyFile().isSet()),
                allocator);
        closers.push(engine::close);
        conditions.add(engine::isUsable);
        FlashCache cache = new FlashCache(engine, settings.flashCacheBytes(), System::nanoTime, meters);
        closers.push(cache::close);
        ExecutorService workers = Executors.newCachedThreadPool(work -> new Thread(work, "granary-cell"));
        closers.push(() -> stop(workers));
        Cancellation closing = new Cancellation();
        closers.push(closing::cancel);

        Channels channels = new Channels(secret);
        closers.push(channels::close);
        ReplicaClient peers = new ReplicaClient(channels);
        closers.push(peers::close);
        OpenKeys keys = new OpenKeys(settings.keyFile(), catalog::keys);
        // The cells of a process share its disk and its fate.
        String failureGroup = folders.get(0).cellId();
        for (int i = 0; i < folders.size(); i++) {
            CellFolder folder = folders.get(i);
            SegmentStore store = new SegmentStore(folder, engine, keys, allocator);
            Loans loans = new Loans(store, peers::fetch, System::nanoTime);
            cache.restore(loans);
            CellService service = new CellService(new Cell(store, loans, engine, cache), allocator, workers, desk);
            desk.serve(folder.cellId(), service);
            DiskWatch disk = new DiskWatch(folder, workers, System::nanoTime);
            List<BindableService> services = List.of(
                    service,
                    new IndexService(service, store, workers, closing),
                    new WorkService(service, cache, engine, failureGroup),
                    new ReplicaService(service, store, peers, engine, disk));
            ServiceServer server =
                    ServiceServer.start(addressOf(settings.listen().or(settings::network), i), services, secret);
            servers.add(server);
            closers.push(server::close);
            CellInfo info = new CellInfo(
                    folder.cellId(),
                    settings.listen().isEmpty()
                            ? server.address()
                            : addressOf(settings.network(), i).toString());
            if (catalog.join(info, warehouseId, folder.folderId(), failureGroup)) {
                conditions.add(folder::isWritable);
                cells.add(info);
                sweepers.add((lifecycle, registry) -> new Sweeper(loans, cache, lifecycle, registry));
            } else {
                server.close();
            }
        }
        if (cells.isEmpty()) {
            throw new GranaryException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "Cell %s was drained out of the warehouse. To add it again, start it on an empty folder"
                            .formatted(failureGroup));
        }
    }

    /** Goes past the count up to the last folder, since the segments in it may be nowhere else. */
    private List<CellFolder> openFolders(Path root, CellSettings settings, String warehouseId) {
        List<CellFolder> folders = new ArrayList<>();
        int last = IntStream.rangeClosed(1, CellSettings.MAX_COUNT)
                .filter(n -> Files.isDirectory(root.resolve(String.valueOf(n))))
                .reduce(settings.count(), Math::max);
        for (int n = 1; n <= last; n++) {
            CellFolder folder =
                    CellFolder.open(root.resolve(String.valueOf(n)), settings.name() + "-" + n, warehouseId);
            closers.push(folder::close);
            folders.add(folder);
        }
        return folders;
    }

    private static Address addressOf(Optional<Address.Network> network, int index) {
        return network.<Address>map(
                        first -> first.port() == 0 ? first : new Address.Network(first.host(), first.port() + index))
                .orElseGet(() -> new Address.InProcess(UUID.randomUUID().toString()));
    }

    private static void stop(ExecutorService workers) {
        workers.shutdown();
        try {
            workers.awaitTermination(SHUTDOWN_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Takes no more calls, and waits for those under way to end. */
    public void drain(Duration patience) throws InterruptedException {
        long began = System.nanoTime();
        for (ServiceServer server : servers) {
            server.drain(patience.minusNanos(System.nanoTime() - began));
        }
    }

    /** Cancels the calls under way. */
    @Override
    public void close() {
        while (!closers.isEmpty()) {
            closers.pop().run();
        }
    }
}
